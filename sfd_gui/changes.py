"""Which words differ from one decoding to the next."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from sfd_engine.methods.result import Result, Word
from sfd_gui.state import Spoken


@dataclass(frozen=True)
class WordChanges:
    added: frozenset[Spoken] = frozenset()
    removed: tuple[Spoken, ...] = ()

    def phrase(self, talker: int, most: int = 4) -> str:
        """Such as "six → five", or nothing if the talker's words are the same."""
        added = sorted((w for t, w in self.added if t == talker), key=lambda word: word.start_s)
        removed = [word for owner, word in self.removed if owner == talker]
        if max(len(added), len(removed)) > most:
            return f"{max(len(added), len(removed))} words"
        if not added and not removed:
            return ""
        return " → ".join(" ".join(w.word for w in side) or "nothing" for side in (removed, added))


def word_changes(before: Result, after: Result) -> WordChanges:
    """A word that only moved a little, or is surer than it was, has not changed."""
    added: list[Spoken] = []
    removed: list[Spoken] = []
    for talker, sides in enumerate([(before.target, after.target), (before.other, after.other)]):
        old, new = (side.timeline for side in sides)
        head = _alike(old, new)
        tail = _alike(old[head:][::-1], new[head:][::-1])
        old, new = old[head : len(old) - tail], new[head : len(new) - tail]
        added += [(talker, word) for word in _new(old, new)]
        removed += [(talker, word) for word in _new(new, old)]
    return WordChanges(frozenset(added), tuple(removed))


def _alike(old: Sequence[Word], new: Sequence[Word]) -> int:
    """How many words two timelines begin with in common."""
    unlike = (i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a is not b and a != b)
    return next(unlike, min(len(old), len(new)))


def _new(old: Sequence[Word], new: Sequence[Word]) -> list[Word]:
    """The words that have no twin of their own at the same time."""
    taken: set[int] = set()
    found = []
    for word in new:
        first = bisect_right(old, word.start_s, key=attrgetter("end_s"))
        stop = bisect_left(old, word.end_s, key=attrgetter("start_s"))
        twins = [i for i in range(first, stop) if old[i].word == word.word and i not in taken]
        if twins:
            taken.add(twins[0])
        else:
            found.append(word)
    return found
