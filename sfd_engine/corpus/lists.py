"""Mixture lists: reading them, and making them as in Coy and Barker's section 4.1."""

import csv
import glob
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sfd_engine.basics import Progress, SfdError, no_progress
from sfd_engine.corpus.reading import read_corpus, read_enrolment, read_speech
from sfd_engine.corpus.utterance import Utterance
from sfd_engine.storage import read_text, write_text

COLUMNS = ("target", "masker", "tir_db")
_ENROLMENT_UTTERANCES = 12


@dataclass(frozen=True)
class Pair:
    """A row of a list: the description of a mixture."""

    target: Utterance
    masker: Utterance
    tir_db: float

    @property
    def name(self) -> str:
        return f"{self.target.id}+{self.masker.id}"


@dataclass(frozen=True, eq=False)
class MixtureList:
    """`speakers` has, for each speaker of the corpus, the utterances to enrol from."""

    path: Path
    pairs: tuple[Pair, ...]
    speakers: dict[str, list[Utterance]]

    def enrolment(self, speaker: str, pair: Pair) -> tuple[Utterance, ...]:
        """What to enrol a speaker from, for one row. It is never an utterance of that row."""
        return tuple(u for u in self.speakers[speaker] if u not in (pair.target, pair.masker))


def read_list(path: Path | str, corpus: Path | str | None = None) -> MixtureList:
    """Read a list. Its corpus is by default the nearest one in or above its folder."""
    path = Path(path)
    rows = _rows(path)
    folder = Path(corpus) if corpus else _corpus_above(path, rows[0][1])
    utterances = {utterance.id: utterance for utterance in read_corpus(folder)}
    folded = {key.casefold(): utterance for key, utterance in utterances.items()}

    def find(place: str, key: str) -> Utterance:
        if utterance := utterances.get(key) or folded.get(key.casefold()):
            return utterance
        raise SfdError(f"{place}: '{key}' is not in {folder}: correct it, or give --corpus")

    pairs = tuple(
        Pair(find(place, target), find(place, masker), _decibels(place, tir_db))
        for place, target, masker, tir_db in rows
    )
    return MixtureList(path, pairs, _enrolment(folder, utterances, pairs))


def _rows(path: Path) -> list[tuple[str, ...]]:
    """The place and the three cells of each row below the header."""
    rows, columns, delimiter = [], None, "\t"
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip(' \t,;"') or line.startswith("#"):
            continue
        if columns is None:
            delimiter = next((mark for mark in "\t;," if mark in line), " ")
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        cells = [cell.strip() for cell in cells]
        names = [re.sub(r"\W+", "_", cell.lower()).strip("_") for cell in cells]
        place = f"{path}, line {number}"
        if set(COLUMNS) <= set(names):
            columns = [names.index(name) for name in COLUMNS]
        elif columns and len(cells) <= max(columns):
            raise SfdError(f"{place} lacks a cell: give the target, the masker and the ratio")
        elif columns:
            rows.append((place, *(cells[column] for column in columns)))
    if not rows:
        raise SfdError(
            f"{path} lists no mixtures: it needs a header of {', '.join(COLUMNS)}, and rows below"
        )
    return rows


def _decibels(place: str, cell: str) -> float:
    try:
        value = float(cell.lower().removesuffix("db").replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise SfdError(f"{place}: the ratio is '{cell}': write a number of dB, such as 0 or -2.5")
    return value


def _corpus_above(path: Path, key: str) -> Path:
    """The nearest folder that is a Kaldi directory, or a tree in which an id is a file's path."""
    for folder in path.resolve().parents:
        named = folder / key
        if (folder / "wav.scp").exists() or any(named.parent.glob(f"{glob.escape(named.name)}.*")):
            return folder
    raise SfdError(f"{path} has no corpus in or above its folder: name one with --corpus")


def _enrolment(
    folder: Path, utterances: dict[str, Utterance], pairs: Sequence[Pair]
) -> dict[str, list[Utterance]]:
    """The corpus's own choice, or else a speaker's longest utterances, unlisted ones first."""
    listed = {utterance.id for pair in pairs for utterance in (pair.target, pair.masker)}
    speakers: dict[str, list[Utterance]] = {}
    for utterance in sorted(utterances.values(), key=lambda u: (u.id in listed, -len(u.words))):
        chosen = speakers.setdefault(utterance.speaker, [])
        if len(chosen) < _ENROLMENT_UTTERANCES:
            chosen.append(utterance)
    if (folder / "enrolment").is_file():
        speakers |= read_enrolment(folder / "enrolment", utterances)
    return speakers


def make_pairs(
    utterances: Sequence[Utterance],
    pairing: str = "cross",
    tir_db: float = 0.0,
    neighbours: int = 1,
    progress: Progress = no_progress,
) -> list[Pair]:
    """Order the end-pointed utterances by length, and pair each with the next `neighbours`.

    Only pairs of different speakers, whose genders fit `pairing`, are kept. Each is listed twice,
    once with each talker as the target.
    """
    if pairing != "any" and not any(utterance.gender for utterance in utterances):
        raise SfdError("the corpus gives no genders: add a spk2gender file, or use --pairs any")
    durations_s = {}
    for index, utterance in enumerate(utterances):
        progress("End-pointing", index / len(utterances))
        durations_s[utterance.id] = read_speech(utterance).duration_s
    ordered = sorted(utterances, key=lambda u: (durations_s[u.id], u.id))
    pairs = []
    for index, first in enumerate(ordered):
        for second in ordered[index + 1 : index + 1 + neighbours]:
            if first.speaker != second.speaker and pairing in (
                "any",
                gender_pairing(first, second),
            ):
                pairs += [Pair(first, second, tir_db), Pair(second, first, tir_db)]
    if not pairs:
        raise SfdError(f"no neighbours in length make a '{pairing}' pair: raise --neighbours")
    return pairs


def gender_pairing(one: Utterance, other: Utterance) -> str | None:
    """Either "cross" or "same", or None if a gender is not known."""
    if not (one.gender and other.gender):
        return None
    return "same" if one.gender == other.gender else "cross"


def write_list(path: Path | str, pairs: Sequence[Pair]) -> None:
    text = io.StringIO()
    rows = ((pair.target.id, pair.masker.id, f"{pair.tir_db:g}") for pair in pairs)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows([COLUMNS, *rows])
    write_text(path, text.getvalue())
