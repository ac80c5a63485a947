"""The settings of `plain` and `speaker-weighted`."""

import math
from dataclasses import dataclass

from sfd_engine.basics import SfdError
from sfd_engine.methods.controls import control

MODES = ("weight", "remove", "cut")


@dataclass(frozen=True)
class WeightingSettings:
    """Heck and Mao's D, θ and b (equations 4 and 6), and the grammar terms of their equation 3."""

    window_ms: float = control(
        70.0,
        "Window D",
        "The speaker score is the mean log-likelihood ratio over this window.",
        low=10.0,
        high=1000.0,
        step=20.0,
        unit="ms",
    )
    threshold: float = control(
        -0.25,
        "Threshold θ",
        "Frames whose speaker score is below this are discounted.",
        low=-10.0,
        high=10.0,
        step=0.25,
        unit="nats",
    )
    slope: float = control(
        1.5,
        "Slope b",
        "The steepness of the sigmoid that turns a speaker score into a weight.",
        low=0.25,
        high=20.0,
        step=0.25,
        unit="per nat",
    )
    step: bool = control(False, "Step (b = ∞)", "Weight each frame by 0 or 1, as the paper does.")
    mode: str = control(
        "weight",
        "Discounted frames",
        "Weight them in the search, remove their features, or cut them from the waveform.",
        choices=MODES,
    )
    level_bound: float = control(
        3.0,
        "Level bound",
        "How strongly a discounted frame says that the target was quieter. The paper has 0.",
        low=0.0,
        high=10.0,
        step=0.5,
        unit="",
    )
    grammar_scale: float = control(
        1.0,
        "Language-model scale β",
        "The factor on the log probability of each word.",
        low=0.0,
        high=100.0,
        step=1.0,
        unit="",
    )
    word_penalty: float = control(
        25.0,
        "Word penalty",
        "The cost of each word. More of it gives fewer insertions.",
        low=-100.0,
        high=300.0,
        step=5.0,
        unit="nats",
    )

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise SfdError(f"unknown mode '{self.mode}': use one of {', '.join(MODES)}")
        if not 0 < self.window_ms < math.inf:
            raise SfdError(f"the window D must be above 0 ms, not {self.window_ms}")
        if not self.slope > 0:
            raise SfdError(f"the slope b must be above 0, not {self.slope}")
        if math.isinf(self.slope):  # JSON has no infinity, so it is stored as the step
            object.__setattr__(self, "step", True)
            object.__setattr__(self, "slope", WeightingSettings.slope)
        for name in ("threshold", "level_bound", "grammar_scale", "word_penalty"):
            if not math.isfinite(getattr(self, name)):
                raise SfdError(f"the {name.replace('_', ' ')} must be a finite number")
