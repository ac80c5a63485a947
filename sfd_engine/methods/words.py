"""From the search's segments to timed words."""

from collections.abc import Sequence

from sfd_engine.features.grid import GRID
from sfd_engine.methods.result import Word
from sfd_engine.search.viterbi import Path


def timeline(path: Path, confidences: Sequence[float]) -> tuple[Word, ...]:
    return tuple(
        Word(segment.label, GRID.seconds(segment.start), GRID.seconds(segment.stop), confidence)
        for segment, confidence in zip(path.segments, confidences, strict=True)
    )
