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


def spans(frame_count: int, core: int, margin: int) -> list[Span]:
    """Pieces with about `core` frames of their own, and `margin` more on each side."""
    count = 1 if frame_count <= core + 2 * margin else -(-frame_count // core)
    # Even edges keep the frame pairs that the networks read in step across pieces.
    edges = [frame_count * i // count // 2 * 2 for i in range(count)] + [frame_count]
    return [
        Span(slice(max(0, start - margin), min(frame_count, stop + margin)), slice(start, stop))
        for start, stop in pairwise(edges)
    ]
