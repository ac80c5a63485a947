from dataclasses import dataclass


@dataclass(frozen=True)
class WeightingSettings:
    pass
