"""What a user changes in a result: forced fragments, and typed words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.methods.result import FREE, Result, Talker, Word

#: Pairs of a talker's index and a word, oldest first. An empty word erases its stretch.
Typed: TypeAlias = tuple[tuple[int, Word], ...]

_SHORTEST_WORD_S = 0.01


def force_fragment(result: Result, fragment: int, label: int) -> Array:
    """The result's forced labels, with one fragment set to `TARGET`, `BACKGROUND` or `FREE`."""
    return np.where(result.fragments == fragment, np.int8(label), result.forced)


def doubtful_fragments(result: Result) -> Array:
    """The numbers of the fragments that are not yet forced, the one most worth a look first.

    A method that gives no `doubt` is most in doubt where its mask is least sure, and among equals
    where the fragment is largest.
    """
    numbers = result.fragments.ravel()
    free = np.bincount(numbers[result.forced.ravel() == FREE], minlength=numbers.max() + 1)
    doubt = result.doubt
    if doubt is None:
        doubt = np.bincount(numbers, np.minimum(result.soft_mask, 1 - result.soft_mask).ravel())
    unforced = 1 + np.flatnonzero(2 * free[1:] > np.bincount(numbers)[1:])
    return unforced[np.lexsort((-free[unforced], -doubt[unforced]))]


def with_typed(result: Result, typed: Sequence[tuple[int, Word]]) -> Result:
    """A result with the user's words laid over it, marked as typed.

    A typed word replaces the words that it mostly covers or mostly lies in, and shortens those
    that it only touches. Applying the same words again changes nothing.
    """
    if not typed:
        return result
    timelines = [list(result.target.timeline), list(result.other.timeline)]
    for talker, word in typed:
        kept = [left for old in timelines[talker] if (left := _left_of(old, word))]
        if text := " ".join(word.word.split()):
            kept.append(replace(word, word=text, confidence=1.0, typed=True))
        timelines[talker] = sorted(kept, key=lambda item: item.start_s)
    count = 2 if timelines[1] else 1 if timelines[0] else 0
    return replace(result, talkers=tuple(Talker(tuple(words)) for words in timelines[:count]))


def _left_of(old: Word, new: Word) -> Word | None:
    """What a typed word leaves of another."""
    overlap_s = min(old.end_s, new.end_s) - max(old.start_s, new.start_s)
    if overlap_s <= 0:
        return old
    if 2 * overlap_s > min(old.end_s - old.start_s, new.end_s - new.start_s):
        return None
    if old.start_s < new.start_s:
        old = replace(old, end_s=new.start_s)
    else:
        old = replace(old, start_s=new.end_s)
    return old if old.end_s - old.start_s >= _SHORTEST_WORD_S else None
