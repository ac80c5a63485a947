"""Cutting a long recording into overlapping pieces."""

from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Span:
    """A piece reads `frames` and answers for `core`. The cores tile the recording."""

    frames: slice
    core: slice

    @property
    def inner(self) -> slice:
        """The core, counted from the start of the piece."""
        return slice(self.core.start - self.frames.start, self.core.stop - self.frames.start)


def spans(stop: int, core: int, margin: int, start: int = 0) -> list[Span]:
    """Pieces with about `core` frames of their own, and `margin` more on each side."""
    frame_count = stop - start
    count = 1 if frame_count <= core + 2 * margin else -(-frame_count // core)
    # Even edges keep the frame pairs that the networks read in step across pieces.
    edges = [start + frame_count * i // count // 2 * 2 for i in range(count)] + [stop]
    return [
        Span(slice(max(start, first - margin), min(stop, last + margin)), slice(first, last))
        for first, last in pairwise(edges)
    ]
