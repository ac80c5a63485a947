"""Kaldi data directories."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from sfd_engine.basics import SfdError
from sfd_engine.corpus.transcripts import parse_words, same_word, table_lines
from sfd_engine.corpus.utterance import Utterance

_Timed: TypeAlias = tuple[float, float, str]
_SILENCES = ("<sil>", "<eps>", "<s>", "</s>")


def read_kaldi(folder: Path) -> list[Utterance]:
    """`wav.scp` and `text`, with `segments`, `utt2spk`, `spk2gender` and `words.ctm` if present."""
    paths = {key: _audio_path(folder, *line) for key, line in _table(folder / "wav.scp").items()}
    segments = _table(folder / "segments", optional=True)
    speakers = _table(folder / "utt2spk", optional=True)
    genders = read_genders(folder / "spk2gender")
    timed = _read_ctm(folder / "words.ctm")
    utterances = []
    for key, (place, text) in _table(folder / "text").items():
        audio, start_s, end_s = _segment(*segments[key]) if key in segments else (key, 0.0, None)
        if audio not in paths:
            raise SfdError(f"{place}: {key} has no audio: add it to wav.scp or segments")
        rows = timed.get(key, [])
        if end_s is not None and not rows:  # a CTM may go by recording instead
            rows = [
                (max(0.0, start - start_s), end - start_s, word)
                for start, end, word in timed.get(audio, [])
                if start_s <= (start + end) / 2 < end_s
            ]
        words, times_s = _with_times(parse_words(text), rows)
        speaker = speakers[key][1] if key in speakers else audio
        utterances.append(
            Utterance(
                key, paths[audio], words, speaker, genders.get(speaker), times_s, start_s, end_s
            )
        )
    return utterances


def read_genders(path: Path) -> dict[str, str]:
    """A `spk2gender` file, which need not exist."""
    genders = {}
    for speaker, (place, gender) in _table(path, optional=True).items():
        if gender.lower() not in ("f", "m", "female", "male"):
            raise SfdError(f"{place}: the gender is '{gender}': write f or m, or drop the line")
        genders[speaker] = gender[0].lower()
    return genders


def _table(path: Path, optional: bool = False) -> dict[str, tuple[str, str]]:
    """Each key's place and value."""
    table: dict[str, tuple[str, str]] = {}
    if path.exists() or not optional:
        for place, key, value in table_lines(path):
            if table.setdefault(key, (place, value))[1] != value:
                raise SfdError(f"{place}: {key} is listed twice, differently: keep one line")
    return table


def _audio_path(folder: Path, place: str, value: str) -> Path:
    if value.endswith("|") or value.startswith("|"):
        raise SfdError(
            f"{place} is a shell pipe, which SFD never runs: convert the audio and list the file"
        )
    # Kaldi's own recipes count from the folder in which they run, above the data directory.
    bases = (folder, Path.cwd(), *folder.absolute().parents)
    return next((base / value for base in bases if (base / value).is_file()), folder / value)


def _seconds(place: str, fields: Sequence[str], form: str) -> tuple[float, float]:
    try:
        first, second = map(float, fields)
    except ValueError:
        first = second = math.nan
    if not (math.isfinite(first) and math.isfinite(second)):
        raise SfdError(f"{place} is not '{form}' with times in seconds, as 1.25: correct the line")
    return first, second


def _segment(place: str, value: str) -> tuple[str, float, float | None]:
    fields = value.split()
    start_s, end_s = _seconds(place, fields[1:3], "utterance recording start end")
    return fields[0], start_s, None if end_s < 0 else end_s


def _read_ctm(path: Path) -> dict[str, list[_Timed]]:
    timed = defaultdict(list)
    for place, key, value in table_lines(path) if path.exists() else ():
        if key.startswith(";;"):
            continue
        fields = value.split()
        times = fields[1:3] if len(fields) > 3 else ()
        start_s, duration_s = _seconds(place, times, "utterance channel start duration word")
        if fields[3].lower() not in _SILENCES:
            for word in parse_words(fields[3]):
                timed[key].append((start_s, round(start_s + duration_s, 6), word))
    return {key: sorted(rows, key=lambda row: row[0]) for key, rows in timed.items()}


def _with_times(
    words: tuple[str, ...], rows: list[_Timed]
) -> tuple[tuple[str, ...], tuple[tuple[float, float], ...]]:
    """Times are used only if they are the times of the transcript's words."""
    if len(rows) != len(words):
        return words, ()
    spoken = []
    for word, (_, _, aligned) in zip(words, rows, strict=True):
        if not (same_word(word, aligned) or same_word(aligned, word)):
            return words, ()
        spoken.append(aligned if same_word(word, aligned) else word)
    return tuple(spoken), tuple((start, end) for start, end, _ in rows)
