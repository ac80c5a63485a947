"""Giving any result Whisper's words."""

import hashlib
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from sfd_engine.audio.mixing import cut
from sfd_engine.audio.paging import page_out
from sfd_engine.audio.recording import Recording
from sfd_engine.audio.resynthesis import resynthesise
from sfd_engine.basics import Array, Progress, no_progress
from sfd_engine.features.activity import level_db, widened, windowed_mean
from sfd_engine.features.grid import GRID
from sfd_engine.features.ratemap import cell_energy, ratemap
from sfd_engine.features.scene import Scene
from sfd_engine.features.voice import voice_features
from sfd_engine.methods.result import BACKGROUND, TARGET, Result, Talker, Word
from sfd_engine.models.speech import near_speech
from sfd_engine.whisper.recogniser import Recogniser, load_recogniser
from sfd_engine.whisper.store import download

_STRETCH_FRAMES = (1200, 2400)
_PAUSE_FRAMES = 21
_QUIETEST_DB = -28.0  # below the speech of the whole recording
_LEAST_SHARE = 0.1  # of the energy
_RUN_FRAMES = 9
_LEAST_FRAMES = 12
_REACH_FRAMES = 20
_ECHO_SHARE = 0.25
_REMEMBERED = 8  # transcripts for each stretch, so that undoing a click costs nothing


@dataclass(frozen=True)
class _Heard:
    """`share` is the talker's part of the energy while the word lasts."""

    word: Word
    share: float


class Transcriber:
    """Whisper on one recording. Keep it between clicks: it re-runs only where a mask changed.

    The words are a pure function of the result. Use a transcriber from one thread at a time.
    """

    def __init__(self, recording: Recording | Scene, model: str) -> None:
        self._scene = recording if isinstance(recording, Scene) else Scene(recording)
        self._model = model
        self._level_db = level_db(self._scene.signal)
        self._speech = near_speech(voice_features(self._scene.signal))
        self._stretches = _stretches(self._level_db)
        self._known: list[dict[bytes, list[_Heard]]] = [{} for _ in self._stretches]

    def transcribe(self, result: Result, progress: Progress = no_progress) -> Result:
        """The result with each talker's words replaced. The model is downloaded if need be."""
        recogniser = load_recogniser(download(self._model, progress))
        tracks = (
            (result.target, result.soft_mask, TARGET),
            (result.other, result.other_mask, BACKGROUND),
        )
        timelines: tuple[list[Word], list[Word]] = ([], [])
        for index, (frames, known) in enumerate(zip(self._stretches, self._known, strict=True)):
            heard = []
            for turn, (talker, mask, label) in enumerate(tracks):
                found = bool(talker.timeline or (result.forced[frames] == label).any())
                key = hashlib.sha256(mask[frames].tobytes() + bytes([found])).digest()
                if key not in known:
                    progress("Whisper", (index + turn / 2) / len(self._stretches))
                    known[key] = self._hear(recogniser, frames, mask[frames], found)
                known[key] = known.pop(key)
                heard.append(known[key])
            for key in list(known)[:-_REMEMBERED]:
                del known[key]
            for words, own, other in zip(timelines, heard, heard[::-1], strict=True):
                words.extend(one.word for one in own if not _is_echo(one, other))
        count = 2 if timelines[1] else 1 if timelines[0] else 0
        return replace(
            result,
            settings=replace(result.settings, whisper=self._model),
            talkers=tuple(Talker(tuple(words)) for words in timelines[:count]),
        )

    def _hear(
        self, recogniser: Recogniser, frames: slice, mask: Array, found: bool
    ) -> list[_Heard]:
        """Unless the method or the user `found` this talker, a faint track is only leftovers."""
        if not (mask > 0.5).any():
            return []
        signal = self._scene.signal[frames.start * GRID.hop : frames.stop * GRID.hop]
        energy = cell_energy(ratemap(signal))
        total = energy.sum(axis=1) + 1e-12
        own = np.sum(energy * mask, axis=1, where=mask > 0.5)
        speaks = self._speech[frames] & _speaking(own, total, self._level_db[frames])
        if speaks.sum() < _LEAST_FRAMES or not (found or own.sum() > _LEAST_SHARE * total.sum()):
            return []
        near = widened(speaks, _REACH_FRAMES)
        first, last = np.flatnonzero(near)[[0, -1]]
        part = slice(int(first), int(last) + 1)
        gains = mask[part] * near[part, None]  # Whisper hears even a faint voice in a pause
        start_s, end_s = (GRID.seconds(frames.start + at) for at in (part.start, part.stop))
        audio = cut(replace(self._scene.recording, sources=()), start_s, end_s)
        samples, heard = resynthesise(audio, gains), []
        page_out(self._scene.recording.samples)
        for word in recogniser.words(samples, audio.rate_hz):
            if span := _spoken_part(word, speaks[part]):
                from_s, to_s = (
                    round(start_s + GRID.seconds(at), 6) for at in (span.start, span.stop)
                )
                share = own[part][span].sum() / total[part][span].sum()
                heard.append(_Heard(Word(word.word, from_s, to_s, word.confidence), float(share)))
        return heard


def _stretches(level: Array) -> list[slice]:
    """Stretches that Whisper takes at once, cut at the quietest moments, whatever the masks."""
    shortest, longest = _STRETCH_FRAMES
    smooth, edges = windowed_mean(level, _PAUSE_FRAMES), [0]
    while len(level) - edges[-1] > longest:
        latest = min(edges[-1] + longest, len(level) - shortest // 2)
        edges.append(edges[-1] + shortest + int(smooth[edges[-1] + shortest : latest].argmin()))
    return [slice(*pair) for pair in pairwise([*edges, len(level)])]


def _speaking(own: Array, total: Array, level: Array) -> Array:
    """The frames in which a talker's cells are audible, and more than crumbs of another voice."""
    audible = level + 10 * np.log10(own / total + 1e-12) > _QUIETEST_DB
    share = windowed_mean(own, _RUN_FRAMES) / windowed_mean(total, _RUN_FRAMES).clip(1e-12)
    return audible & (share > _LEAST_SHARE)


def _spoken_part(word: Word, speaks: Array) -> slice | None:
    """Whisper stretches a word over the pause before it, and invents some in silence."""
    start, stop = GRID.frames(word.start_s), min(GRID.frames(word.end_s), len(speaks))
    if stop <= start or not speaks[max(0, start - _REACH_FRAMES) : stop + _REACH_FRAMES].any():
        return None
    inside = np.flatnonzero(widened(speaks, 3)[start:stop])
    return slice(start + inside[0], start + inside[-1] + 1) if len(inside) else slice(start, stop)


def _is_echo(heard: _Heard, others: list[_Heard]) -> bool:
    """Whether a word is only what is left of the other talker's same word."""

    def plain(word: Word) -> str:
        return "".join(filter(str.isalnum, word.word.casefold()))

    # Short words, such as `the`, do fall together by chance.
    return len(plain(heard.word)) > 3 and any(
        heard.share < _ECHO_SHARE * other.share
        and plain(other.word) == plain(heard.word)
        and other.word.start_s < heard.word.end_s
        and heard.word.start_s < other.word.end_s
        for other in others
    )
