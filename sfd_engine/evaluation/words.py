"""Word errors."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

from rapidfuzz.distance import Levenshtein

from sfd_engine.corpus.transcripts import EITHER_ZERO, parse_words, same_word
from sfd_engine.methods.result import UNKNOWN


@dataclass(frozen=True)
class WordErrors:
    """Counts against a reference of `words` words. They pool by addition."""

    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0
    words: int = 0

    def __add__(self, other: "WordErrors") -> "WordErrors":
        return WordErrors(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def wer(self) -> float:
        """The word error rate in percent."""
        return 100 * self.errors / max(self.words, 1)

    @property
    def accuracy(self) -> float:
        """In percent. Insertions can take it below zero."""
        return 100 - self.wer


@dataclass(frozen=True)
class Alignment:
    """`correct` has an entry for each word heard. `missed` are the reference's deleted words."""

    errors: WordErrors
    correct: tuple[bool, ...]
    missed: tuple[str, ...]


def align(reference: Sequence[str], heard: Sequence[str]) -> Alignment:
    """Align by least edits, whatever the letter case, punctuation and spelling of digits.

    A stretch of unknown speech is not a word: it is neither an insertion nor ever correct.
    """
    expected = parse_words(" ".join(reference))
    parts = [() if word == UNKNOWN else parse_words(word) for word in heard]
    found = [token for part in parts for token in part]
    owners = [index for index, part in enumerate(parts) for _ in part]
    either = EITHER_ZERO in expected or EITHER_ZERO in found
    folded = dict.fromkeys(("zero", "oh"), EITHER_ZERO) if either else {}
    correct = [word != UNKNOWN for word in heard]
    missed: list[str] = []
    substitutions = insertions = 0
    for edit in Levenshtein.opcodes(*([folded.get(w, w) for w in s] for s in (expected, found))):
        said = expected[edit.src_start : edit.src_end]
        if edit.tag == "delete":
            missed.extend(said)
        for offset, index in enumerate(range(edit.dest_start, edit.dest_end)):
            if edit.tag == "insert":
                insertions += 1
            elif same_word(said[offset], found[index]) or same_word(found[index], said[offset]):
                continue
            else:
                substitutions += 1
            correct[owners[index]] = False
    errors = WordErrors(substitutions, len(missed), insertions, len(expected))
    return Alignment(errors, tuple(correct), tuple(missed))


def word_errors(reference: Sequence[str], heard: Sequence[str]) -> WordErrors:
    return align(reference, heard).errors


def best_pairing(
    references: Sequence[Sequence[str]], heard: Sequence[Sequence[str]]
) -> tuple[int, tuple[WordErrors, WordErrors]]:
    """The better pairing of up to two transcripts with up to two references, as in cpWER.

    Returns the reference that goes with the first transcript, and the errors of each reference.
    """
    said, found = (*references, (), ())[:2], (*heard, (), ())[:2]
    pairings = [
        (first, (word_errors(said[0], found[first]), word_errors(said[1], found[1 - first])))
        for first in (0, 1)
    ]
    return min(pairings, key=lambda pairing: sum(errors.errors for errors in pairing[1]))
