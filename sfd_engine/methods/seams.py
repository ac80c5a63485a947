"""Joining the words of overlapping pieces."""

from collections.abc import Sequence
from dataclasses import replace

from sfd_engine.methods.result import Word

_BOUNDARY_TOLERANCE_S = 0.035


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
