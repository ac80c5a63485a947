"""Which words differ from one decoding to the next."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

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
    pairs = list(enumerate([(before.target, after.target), (before.other, after.other)]))
    return WordChanges(
        frozenset((t, w) for t, (old, new) in pairs for w in _new(old.timeline, new.timeline)),
        tuple((t, w) for t, (old, new) in pairs for w in _new(new.timeline, old.timeline)),
    )


def _new(old: Sequence[Word], new: Sequence[Word]) -> list[Word]:
    kept = {id(word) for word in old}  # a piece that was not decoded again keeps its very words
    taken = kept.intersection(map(id, new))
    found = []
    for word in new:
        if id(word) not in kept:
            first = bisect_right(old, word.start_s, key=lambda other: other.end_s)
            stop = bisect_left(old, word.end_s, key=lambda other: other.start_s)
            twins = [id(w) for w in old[first:stop] if w.word == word.word and id(w) not in taken]
            if twins:
                taken.add(twins[0])
            else:
                found.append(word)
    return found
