"""A speaker profile."""

from dataclasses import dataclass
from pathlib import Path

from sfd_engine.basics import Array


@dataclass(frozen=True, eq=False)
class Profile:
    """An enrolled voice, kept as its speech: float32 at the grid's rate, with a speech RMS of one.

    Each method derives its own speaker model from the speech when it first needs one, so a
    profile outlives every change of bundled model.
    """

    name: str
    signal: Array
    path: Path | None = None
