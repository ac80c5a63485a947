"""The formats that hold words and times. All times are on the clock of the input file."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sfd_engine.audio.recording import Recording
from sfd_engine.corpus.transcripts import parse_words
from sfd_engine.export.record import provenance
from sfd_engine.forced import TALKERS
from sfd_engine.methods.result import Result, Word

_STM_PAUSE_S = 1.0
_RTTM_PAUSE_S = 0.3
_SHORTEST_S = 0.001


@dataclass(frozen=True)
class Transcript:
    """Each talker's words by the talker's name, in order and without overlaps."""

    id: str
    talkers: dict[str, list[Word]]
    start_s: float
    end_s: float
    note: str

    @classmethod
    def of(cls, recording: Recording, result: Result, name: str) -> "Transcript":
        start_s, end_s = recording.start_s, recording.start_s + recording.duration_s
        talkers = {
            talker: list(_tidy(found.timeline, start_s, end_s))
            for talker, found in zip(TALKERS, result.talkers or [result.target], strict=False)
        }
        return cls(safe_id(name), talkers, start_s, end_s, provenance(result))


def _tidy(words: Sequence[Word], start_s: float, end_s: float) -> Iterator[Word]:
    at_s = start_s
    for index, word in enumerate(words):
        latest_s = end_s - (len(words) - index) * _SHORTEST_S  # leaves room for the rest
        begin_s = min(max(at_s, round(start_s + word.start_s, 4)), latest_s)
        at_s = min(
            max(round(start_s + word.end_s, 4), begin_s + _SHORTEST_S), latest_s + _SHORTEST_S
        )
        yield replace(
            word, word=" ".join(word.word.split()), start_s=begin_s, end_s=min(at_s, end_s)
        )


def safe_id(name: str) -> str:
    """A name in the letters that sclite allows. One that had to change gets a mark of its own."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    safe = re.sub(r"[^A-Za-z0-9_-]+", "_", plain).strip("_")
    if safe == name:
        return name
    return f"{safe or 'file'}_{zlib.crc32(name.encode(errors='replace')):08x}"


def _lines(lines: Iterable[str], note: str, comment: str) -> str:
    return "".join(f"{line}\n" for line in [*([f"{comment} {note}"] if note else []), *lines])


def _tokens(words: Iterable[Word]) -> list[str]:
    """Words as scoring tools take them, for which braces and `@` have meanings."""
    return list(parse_words(re.sub("[{}@]", " ", " ".join(word.word for word in words))))


def _segments(words: Sequence[Word], pause_s: float) -> list[list[Word]]:
    segments: list[list[Word]] = []
    for word in words:
        if not segments or word.start_s - segments[-1][-1].end_s > pause_s:
            segments.append([])
        segments[-1].append(word)
    return segments


def txt(transcript: Transcript) -> str:
    lines = (
        " ".join([f"{talker}:", *(word.word for word in words)])
        for talker, words in transcript.talkers.items()
    )
    return _lines(lines, transcript.note, "#")


def ctm(transcript: Transcript) -> str:
    """The target is channel 1, and the other talker channel 2."""
    lines = []
    for channel, words in enumerate(transcript.talkers.values(), 1):
        for word in words:
            tokens = _tokens([word])
            for index, token in enumerate(tokens):
                each_s = (word.end_s - word.start_s) / len(tokens)
                times = f"{word.start_s + index * each_s:.3f} {each_s:.3f}"
                lines.append(f"{transcript.id} {channel} {times} {token} {word.confidence:.3f}")
    return _lines(lines, transcript.note, ";;")


def trn(transcript: Transcript) -> str:
    lines = (
        " ".join([*_tokens(words), f"({talker}_{transcript.id})"])
        for talker, words in transcript.talkers.items()
    )
    return _lines(lines, transcript.note, ";;")


def stm(transcript: Transcript) -> str:
    lines = []
    for channel, (talker, words) in enumerate(transcript.talkers.items(), 1):
        for segment in _segments(words, _STM_PAUSE_S) or [[]]:
            start_s = segment[0].start_s if segment else transcript.start_s
            end_s = segment[-1].end_s if segment else transcript.end_s
            head = f"{transcript.id} {channel} {talker} {start_s:.3f} {end_s:.3f}"
            lines.append(" ".join([head, *_tokens(segment)]))
    return _lines(lines, transcript.note, ";;")


def rttm(transcript: Transcript) -> str:
    turns = sorted(
        (segment[0].start_s, segment[-1].end_s, talker)
        for talker, words in transcript.talkers.items()
        for segment in _segments(words, _RTTM_PAUSE_S)
    )
    lines = (
        f"SPEAKER {transcript.id} 1 {start:.3f} {end - start:.3f} <NA> <NA> {talker} <NA> <NA>"
        for start, end, talker in turns
    )
    return _lines(lines, transcript.note, ";;")


def audacity(transcript: Transcript) -> str:
    labels = sorted(
        (word.start_s, word.end_s, f"{talker}: {word.word}")
        for talker, words in transcript.talkers.items()
        for word in words
    )
    if transcript.note:
        labels.insert(0, (transcript.start_s, transcript.start_s, transcript.note))
    return "".join(f"{start:.6f}\t{end:.6f}\t{text}\n" for start, end, text in labels)


def write_textgrid(transcript: Transcript, path: Path) -> None:
    from praatio.textgrid import IntervalTier, Textgrid

    span_s = transcript.start_s, transcript.end_s
    tiers = {
        talker: [(word.start_s, word.end_s, word.word) for word in words]
        for talker, words in transcript.talkers.items()
    }
    if transcript.note:
        tiers["note"] = [(*span_s, transcript.note)]
    grid = Textgrid(*span_s)
    for name, entries in tiers.items():
        grid.addTier(IntervalTier(name, entries, *span_s))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)


TEXT_FORMATS = {"txt": txt, "ctm": ctm, "trn": trn, "stm": stm, "rttm": rttm, "audacity": audacity}
