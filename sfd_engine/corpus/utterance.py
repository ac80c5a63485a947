"""One utterance of a corpus."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Utterance:
    """`times_s` has a start and an end for each word, counted from `start_s`, or is empty.

    `gender` is "f", "m" or None. `start_s` and `end_s` pick a part of the file.
    """

    id: str
    path: Path
    words: tuple[str, ...]
    speaker: str
    gender: str | None = None
    times_s: tuple[tuple[float, float], ...] = ()
    start_s: float = 0.0
    end_s: float | None = None
