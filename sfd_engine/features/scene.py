"""A recording as the decoders see it: at the grid's rate, and at a fixed level of speech."""

from functools import cached_property

import numpy as np
import soxr

from sfd_engine.audio.paging import page_out
from sfd_engine.audio.recording import Recording
from sfd_engine.basics import Array, SfdError
from sfd_engine.features.grid import GRID
from sfd_engine.features.ratemap import ratemap

_ACTIVE_MARGIN_DB = 16.0  # as in ITU-T P.56
_SILENT_RMS = 1e-9
_SILENT_POWER = 1e-5  # 50 dB below the speech
_FEWEST_FRAMES = 20
_BLOCK = 1 << 20


def to_grid_rate(samples: Array, rate_hz: int) -> Array:
    """A copy at the grid's rate, without its DC offset."""
    offset = np.float32(np.mean(samples, dtype=np.float64))
    if rate_hz == GRID.rate_hz:
        return np.asarray(samples, np.float32) - offset
    # In blocks, since an hour at a high rate is too large to copy.
    stream = soxr.ResampleStream(rate_hz, GRID.rate_hz, 1)
    blocks = np.array_split(samples, len(samples) // _BLOCK + 1)
    return np.concatenate(
        [stream.resample_chunk((b - offset).astype(np.float32), b is blocks[-1]) for b in blocks]
    )


def _frame_power(signal: Array) -> Array:
    frames = signal[: len(signal) // GRID.hop * GRID.hop].reshape(-1, GRID.hop)
    return np.einsum("ij,ij->i", frames, frames, dtype=np.float64) / GRID.hop


def speech_rms(signal: Array) -> float:
    """The RMS of the frames that hold speech, which silence around them does not change."""
    power = _frame_power(signal)
    if not len(power):
        return 0.0
    level = power.mean()
    for _ in range(20):
        level = power[power >= level * 10 ** (-_ACTIVE_MARGIN_DB / 10)].mean()
    return float(np.sqrt(level))


def level_gain(signal: Array) -> float:
    """The factor that brings the speech in a signal to an RMS of one; zero for silence."""
    rms = speech_rms(signal)
    return 1 / rms if rms > _SILENT_RMS else 0.0


class Scene:
    """The front end's view of one recording. Each part is computed when first asked for."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.signal = to_grid_rate(recording.samples, recording.rate_hz)
        page_out(recording.samples)
        self.gain = level_gain(self.signal)
        self.signal *= self.gain
        self.frame_count = GRID.frame_count(len(self.signal))

    @cached_property
    def ratemap(self) -> Array:
        return ratemap(self.signal)

    @cached_property
    def sounding(self) -> slice:
        """The frames from the first sound to the last. Silence around them changes nothing."""
        heard = np.flatnonzero(_frame_power(self.signal) > _SILENT_POWER)
        if not len(heard) or heard[-1] - heard[0] < _FEWEST_FRAMES:
            return slice(0, self.frame_count)
        stop = int(heard[-1]) + 1
        return slice(int(heard[0]), self.frame_count if stop + 1 >= self.frame_count else stop)

    @cached_property
    def source_signals(self) -> tuple[Array, ...]:
        """The two clean sources, scaled with the mixture. Only a priori modes may read them."""
        recording = self.recording
        if len(recording.sources) != 2:
            raise SfdError(f"{recording.name}: a priori information needs both clean sources")
        return tuple(to_grid_rate(s, recording.rate_hz) * self.gain for s in recording.sources)

    @cached_property
    def source_ratemaps(self) -> tuple[Array, ...]:
        return tuple(ratemap(signal) for signal in self.source_signals)

    def a_priori_mask(self, source: int = 0, criterion_db: float = 0.0) -> Array:
        """The cells where one source exceeds the other by the local criterion."""
        own, other = self.source_ratemaps[source], self.source_ratemaps[1 - source]
        return own > other * 10 ** (criterion_db / 60)
