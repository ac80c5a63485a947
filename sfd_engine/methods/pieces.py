"""Cutting a long recording into overlapping pieces, and joining their words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sfd_engine.methods.result import Word

_BOUNDARY_TOLERANCE_S = 0.035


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
        for start, stop in zip(edges, edges[1:], strict=False)
    ]


def shifted(words: Sequence[Word], by_s: float) -> list[Word]:
    return [
        replace(word, start_s=round(word.start_s + by_s, 6), end_s=round(word.end_s + by_s, 6))
        for word in words
    ]


def splice(words: list[Word], later: Sequence[Word], seam_s: float, reach_s: float) -> None:
    """Continue `words` with those of the next piece, which overlaps them around the seam.

    The cut is the time nearest to the seam at which neither piece is inside a word, so that a word
    which both pieces heard is kept exactly once.
    """
    tail: list[Word] = []
    while words and words[-1].end_s > seam_s - reach_s:
        tail.insert(0, words.pop())
    both = [*tail, *(word for word in later if word.start_s < seam_s + reach_s)]
    edges = [t for word in both for t in (word.start_s, word.end_s) if abs(t - seam_s) < reach_s]

    def cost(time_s: float) -> tuple[float, float]:
        depth_s = max((min(time_s - w.start_s, w.end_s - time_s) for w in both), default=0.0)
        return max(depth_s, _BOUNDARY_TOLERANCE_S), abs(time_s - seam_s)

    cut_s = min([seam_s, *edges], key=cost)
    words.extend(word for word in tail if word.start_s + word.end_s < 2 * cut_s)
    for word in later:
        if word.start_s + word.end_s >= 2 * cut_s:
            overlaps = words and words[-1].end_s > word.start_s
            words.append(replace(word, start_s=words[-1].end_s) if overlaps else word)
