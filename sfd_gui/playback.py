"""Listening: the mixture, either talker or one fragment, all at one gain."""

from collections.abc import Callable, Iterator
from time import monotonic

import numpy as np
from PyQt6.QtCore import QObject, QTimer, pyqtSignal

from sfd_engine.audio.resynthesis import resynthesise
from sfd_engine.basics import Array, SfdError
from sfd_engine.features.grid import GRID
from sfd_gui.document import Document
from sfd_gui.jobs import Job, describe
from sfd_gui.regions import Region
from sfd_gui.sound import Sound
from sfd_gui.workspace import Notice, Workspace

TRACKS = ("mixture", "target", "other")
_BLOCK_FRAMES = 10
_FADE_S = 0.005
_TAIL_S = 0.2  # some drivers swallow the end of a sound
_LATENCY_S = 0.15
_REGION_MARGIN_S = 0.05
_CURSOR_MS = 25


def _device_rate_hz(job: Job) -> int:
    try:
        import sounddevice
    except OSError as error:
        raise SfdError("PortAudio is not installed (Debian: libportaudio2)") from error
    try:
        return round(sounddevice.query_devices(kind="output")["default_samplerate"])
    except (sounddevice.PortAudioError, ValueError) as error:
        raise SfdError("no sound device was found") from error


class Player(QObject):
    """`unavailable` says why nothing can be played, and is empty if something can."""

    changed = pyqtSignal()
    advanced = pyqtSignal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._worker = workspace, workspace.jobs.playing
        self.unavailable = ""
        self.track = TRACKS[0]
        self.playing: str | None = None  # a track, or "region"
        self.looping = False
        self.position_s: float | None = None
        self._mask: Array | None = None  # read by the worker for each block, so a click is heard
        self._span_s = (0.0, 0.0)
        self._started_at = 0.0
        self._timer = QTimer(self)
        self._timer.setInterval(_CURSOR_MS)
        self._timer.timeout.connect(self._advance)
        workspace.switched.connect(self.stop)
        workspace.changed.connect(self._follow_result)

    def look_for_device(self) -> None:
        def failed(error: Exception) -> None:
            self.unavailable = describe(error)
            self.changed.emit()

        self._workspace.jobs.autosaving.submit("", _device_rate_hz, lambda rate_hz: None, failed)

    def toggle(self) -> None:
        """Stop, or play the fragment in focus, or else the last track."""
        document = self._workspace.document
        if self.playing:
            self.stop()
        elif document is not None and document.focus is not None:
            self.play_region(document.focus)
        else:
            self.play(self.track)

    def play(self, track: str) -> None:
        """The selection, or else from the left edge. Another track takes over where this one is."""
        document = self._workspace.document
        if document is None:
            return
        if self.playing == track:
            self.stop()
        elif self.playing in TRACKS:
            self.track = self.playing = track
            self._follow_result()
            self.changed.emit()
        else:
            self.track = track
            start_s, end_s = document.view_s
            span_s = (start_s, end_s if self.looping else document.duration_s)
            self._start(document, track, document.selection_s or span_s)

    def play_region(self, region: Region) -> None:
        document = self._workspace.document
        if document is not None:
            start_s, end_s = region.span_s
            span_s = (start_s - _REGION_MARGIN_S, end_s + _REGION_MARGIN_S)
            self._mask = region.labelled(np.zeros(document.edits.forced.shape, bool), True)
            self._start(document, "region", span_s)

    def set_looping(self, looping: bool) -> None:
        self.looping = looping
        self.changed.emit()

    def stop(self) -> None:
        self._worker.cancel()
        self._timer.stop()
        self.playing = self.position_s = None
        self.changed.emit()
        self.advanced.emit()

    def _follow_result(self) -> None:
        document = self._workspace.document
        if self.playing in TRACKS and document is not None:
            result = document.result
            masks = {"target": result.soft_mask, "other": result.other_mask} if result else {}
            self._mask = masks.get(self.playing)

    def _start(self, document: Document, playing: str, span_s: tuple[float, float]) -> None:
        if self.unavailable:
            self._workspace.notify(Notice(f"Nothing can be played: {self.unavailable}.", "warning"))
            return
        frames = document.frames(*span_s)
        self.playing, self.position_s = playing, None
        self._span_s = (GRID.seconds(frames.start), GRID.seconds(frames.stop))
        self._timer.stop()
        self._follow_result()

        def failed(error: Exception) -> None:
            self.stop()
            self._workspace.notify(Notice(f"Playback failed: {describe(error)}.", "error"))

        def work(job: Job) -> None:
            _stream(job, self._blocks(document, frames), document.recording.rate_hz, self._begin)

        self._worker.replace("", work, lambda _: self.stop(), failed)
        self.changed.emit()

    def _blocks(self, document: Document, frames: slice) -> Iterator[Array]:
        """On the worker, which only reads values that are replaced whole."""
        while True:
            for start in range(frames.start, frames.stop, _BLOCK_FRAMES):
                part = slice(start, min(frames.stop, start + _BLOCK_FRAMES))
                block = _render(document.sound, self._mask, part)
                fade = GRID.samples(_FADE_S, document.recording.rate_hz)
                if part.start == frames.start:
                    _fade_in(block, fade)
                if part.stop == frames.stop:
                    _fade_in(block[::-1], fade)
                yield block
            if not self.looping:
                return

    def _begin(self, heard_at: float) -> None:
        self._started_at = heard_at
        self._timer.start()

    def _advance(self) -> None:
        start_s, end_s = self._span_s
        elapsed_s, length_s = max(0.0, monotonic() - self._started_at), end_s - start_s
        if self.looping and elapsed_s > length_s:
            self._started_at += length_s
            elapsed_s -= length_s
        self.position_s = start_s + min(elapsed_s, length_s)
        self.advanced.emit()


def _render(sound: Sound, mask: Array | None, frames: slice) -> Array:
    recording = sound.scene.recording
    if mask is None:
        edges = (GRID.seconds(frames.start), GRID.seconds(frames.stop))
        samples = recording.samples[slice(*(GRID.samples(t, recording.rate_hz) for t in edges))]
    else:
        samples = resynthesise(recording, mask, frames)
    return np.float32(0.8 / sound.peak) * samples


def _fade_in(samples: Array, length: int) -> None:
    head = samples[:length]
    head *= np.linspace(0, 1, len(head), dtype=np.float32)


def _stream(
    job: Job, blocks: Iterator[Array], rate_hz: int, begin: Callable[[float], None]
) -> None:
    import soxr

    device_hz = _device_rate_hz(job)
    import sounddevice

    resampler = soxr.ResampleStream(rate_hz, device_hz, 1)
    tail = np.zeros(GRID.samples(_TAIL_S, rate_hz), np.float32)
    try:
        with sounddevice.OutputStream(
            samplerate=device_hz, channels=1, dtype="float32", latency=_LATENCY_S
        ) as stream:
            job.post(begin, monotonic() + stream.latency)
            for block in blocks:
                stopping = job.cancelled
                if stopping:
                    block = block[: GRID.samples(_FADE_S, rate_hz)]
                    _fade_in(block[::-1], len(block))
                    tail = tail[:0]
                stream.write(resampler.resample_chunk(block).clip(-1, 1))
                if stopping:
                    break
            stream.write(resampler.resample_chunk(tail, last=True).clip(-1, 1))
    except sounddevice.PortAudioError as error:
        raise SfdError(str(error)) from error
