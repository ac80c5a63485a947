"""The settings of Coy and Barker's decoder."""

from dataclasses import dataclass, fields

from sfd_engine.basics import SfdError
from sfd_engine.methods.controls import control


@dataclass(frozen=True)
class FragmentSettings:
    """Used by the `fragment` and `tracked` methods."""

    alpha: float = control(
        0.9,
        "Masking weight α",
        "Scales the score of every masked cell. Lower values give more fragments to the target.",
        low=0.1,
        high=3.0,
        step=0.05,
    )
    pitch_threshold: float = control(
        0.08,
        "Pitch threshold",
        "The least height of a peak in the summary autocorrelation that counts as a pitch.",
        low=0.0,
        high=1.0,
        step=0.01,
    )
    watershed_depth_db: float = control(
        6.0,
        "Watershed depth",
        "A trough shallower than this does not divide two inharmonic fragments.",
        low=0.0,
        high=30.0,
        step=0.5,
        unit="dB",
    )
    onset_grouping: bool = control(
        True, "Onset grouping", "Join the inharmonic fragments that start in the same frame."
    )
    harmonic_only: bool = control(
        False, "Harmonic regions only", "Ignore the inharmonic cells, as the paper's baseline does."
    )

    def __post_init__(self) -> None:
        for item in fields(self):
            value, limits = getattr(self, item.name), item.metadata
            if "low" in limits and not limits["low"] <= value <= limits["high"]:
                raise SfdError(
                    f"{item.name} is {value}: use a value from {limits['low']} to {limits['high']}"
                )
