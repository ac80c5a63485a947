"""Joining the words of overlapping pieces."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf

from sfd_engine.methods.result import Word

_BOUNDARY_TOLERANCE_S = 0.035


def shifted(words: Sequence[Word], by_s: float) -> list[Word]:
    return [
        replace(word, start_s=round(word.start_s + by_s, 6), end_s=round(word.end_s + by_s, 6))
        for word in words
    ]


def best_cut(
    earlier: Sequence[Word], later: Sequence[Word], seam_s: float, reach_s: float
) -> float:
    """The time nearest to a seam at which neither of two overlapping pieces is inside a word.

    Cut there, a word that both pieces heard is kept exactly once.
    """
    near = [w for w in (*earlier, *later) if w.start_s - reach_s < seam_s < w.end_s + reach_s]
    edges = [t for word in near for t in (word.start_s, word.end_s) if abs(t - seam_s) < reach_s]

    def cost(time_s: float) -> tuple[float, float]:
        depth_s = max((min(time_s - w.start_s, w.end_s - time_s) for w in near), default=0.0)
        return max(depth_s, _BOUNDARY_TOLERANCE_S), abs(time_s - seam_s)

    return min([seam_s, *edges], key=cost)


def joined(pieces: Sequence[Sequence[Word]], cuts_s: Sequence[float]) -> tuple[Word, ...]:
    """Each piece's words whose middles lie between its cuts."""
    words: list[Word] = []
    for piece, (start_s, end_s) in zip(pieces, pairwise([-inf, *cuts_s, inf]), strict=True):
        kept = [word for word in piece if 2 * start_s <= word.start_s + word.end_s < 2 * end_s]
        if words and kept and words[-1].end_s > kept[0].start_s:
            words[-1], kept[0] = (
                replace(words[-1], end_s=start_s),
                replace(kept[0], start_s=start_s),
            )
        words += kept
    return tuple(words)
