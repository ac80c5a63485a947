from dataclasses import dataclass


@dataclass(frozen=True)
class FragmentSettings:
    pass
