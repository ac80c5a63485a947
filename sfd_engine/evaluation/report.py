"""The rows of an evaluation, and the figures pooled over them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sfd_engine.evaluation.items import Item, MixtureItem
from sfd_engine.evaluation.masks import MaskScores
from sfd_engine.evaluation.scores import Scores
from sfd_engine.evaluation.words import WordErrors
from sfd_engine.methods.result import Choice
from sfd_engine.methods.settings import Settings

TARGET, FEMALE, MALE = "Target", "Female targets", "Male targets"
OTHER, LOUDER, QUIETER, BOTH = "Other talker", "Louder talker", "Quieter talker", "Both talkers"
_GROUPS = (TARGET, FEMALE, MALE, OTHER, LOUDER, QUIETER, BOTH)
_RESAMPLINGS = 2000


@dataclass(frozen=True)
class Row:
    """One decoded item, or the `error` that stopped it. `unaided` is from before any clicks.

    `item.load(settings)` gives its recording and settings again.
    """

    item: Item
    error: str | None = None
    transcripts: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    scores: Scores = field(default_factory=Scores)
    unaided: Scores | None = None
    choice: Choice | None = None
    duration_s: float = 0.0
    cpu_s: float = 0.0

    @property
    def name(self) -> str:
        return self.item.name


@dataclass(frozen=True)
class Figure:
    """Pooled errors, with the 95% interval of the accuracy if there are speakers to resample."""

    errors: WordErrors
    interval: tuple[float, float] | None

    @property
    def accuracy(self) -> float:
        return self.errors.accuracy


@dataclass(frozen=True)
class Report:
    """`str` of a report is the text that `sfd evaluate` prints."""

    settings: Settings
    rows: tuple[Row, ...]

    @cached_property
    def decoded(self) -> tuple[Row, ...]:
        return tuple(row for row in self.rows if not row.error)

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """By group of talkers, such as "Target" or "Both talkers", where the rows have any."""
        return self._figures((row, row.scores) for row in self.decoded)

    @cached_property
    def unaided_figures(self) -> dict[str, Figure]:
        """The same from before a simulated user's clicks."""
        return self._figures((row, row.unaided) for row in self.decoded if row.unaided)

    @cached_property
    def masks(self) -> MaskScores | None:
        scores = [row.scores.masks for row in self.decoded if row.scores.masks and _present(row)]
        return sum(scores, MaskScores()) if scores else None

    @property
    def cues(self) -> Counter[str]:
        """How many rows had their target named in each way."""
        target = self.settings.target
        given = target if isinstance(target, str) else "profile"
        return Counter(
            row.item.cue if isinstance(row.item, MixtureItem) else given
            for row in self.rows
            if self.settings.method != "plain"
        )

    @property
    def no_matches(self) -> int:
        return sum(bool(row.choice and row.choice.no_match) for row in self.decoded)

    @property
    def second_talkers(self) -> int:
        """The number of rows in which a second talker was found."""
        return sum(len(row.transcripts) > 1 for row in self.decoded)

    def __str__(self) -> str:
        from sfd_engine.evaluation.printing import report_text

        return report_text(self)

    def _figures(self, scored: Iterable[tuple[Row, Scores]]) -> dict[str, Figure]:
        groups: dict[str, dict[str, WordErrors]] = defaultdict(lambda: defaultdict(WordErrors))
        for row, scores in scored:
            for group, speaker, errors in _entries(row, scores, self.second_talkers > 0):
                if errors and _present(row):
                    groups[group][speaker] += errors
        return {group: _figure(groups[group]) for group in _GROUPS if group in groups}


def _present(row: Row) -> bool:
    """Whether the talker who was asked for is in the mixture, so that there are words to score."""
    return not (isinstance(row.item, MixtureItem) and row.item.cue == "absent")


def _entries(row: Row, scores: Scores, two: bool) -> Iterator[tuple[str, str, WordErrors | None]]:
    """Each group that a row counts in, the speaker, and the errors. A file is its own speaker."""
    if isinstance(row.item, MixtureItem):
        pair = row.item.pair
        speakers, tir_db = (pair.target.speaker, pair.masker.speaker), pair.tir_db
        if pair.target.gender:
            yield FEMALE if pair.target.gender == "f" else MALE, speakers[0], scores.target
    else:
        speakers, tir_db = (str(row.item.path),) * 2, 0.0
    yield TARGET, speakers[0], scores.target
    if two and scores.pairing:
        yield from zip((BOTH, BOTH), speakers, scores.pairing, strict=True)
        if tir_db:
            groups = (LOUDER, QUIETER) if tir_db > 0 else (QUIETER, LOUDER)
            yield from zip(groups, speakers, (scores.target, scores.other), strict=True)
        else:
            yield OTHER, speakers[1], scores.other


def _figure(by_speaker: dict[str, WordErrors]) -> Figure:
    total = sum(by_speaker.values(), WordErrors())
    if len(by_speaker) < 2:
        return Figure(total, None)
    counts = np.array([(errors.errors, errors.words) for _, errors in sorted(by_speaker.items())])
    shares = np.full(len(counts), 1 / len(counts))
    errors, words = (
        np.random.default_rng(0).multinomial(len(counts), shares, _RESAMPLINGS) @ counts
    ).T
    low, high = np.percentile(100 - 100 * errors / np.maximum(words, 1), [2.5, 97.5])
    return Figure(total, (float(low), float(high)))
