"""The ordinary spectrogram, on the ratemap's frequency scale and up to the file's own limit."""

from weakref import WeakKeyDictionary

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_gui.sound import Sound
from sfd_gui.views.shading import shades

_WINDOW_S = 0.032
_TOP_HZ = 24000
_ROWS_PER_CHANNEL = 3
_spectra: "WeakKeyDictionary[Sound, _Spectrum]" = WeakKeyDictionary()


def top_channel(sound: Sound) -> float:
    """The position on the channel scale at which the picture ends."""
    nyquist_hz = min(sound.scene.recording.rate_hz / 2, _TOP_HZ)
    return max(GRID.channels - 0.5, float(GRID.channel(nyquist_hz)))


def spectrogram(sound: Sound, frames: Array) -> Array:
    """Shades, frames × rows, from the lowest channel to `top_channel`."""
    if sound not in _spectra:
        _spectra[sound] = _Spectrum(sound)
    return _spectra[sound].at(frames)


class _Spectrum:
    """Each frame is transformed when it first comes into view."""

    def __init__(self, sound: Sound) -> None:
        recording, top = sound.scene.recording, top_channel(sound)
        self._samples, self._rate_hz = recording.samples, recording.rate_hz
        window = np.hanning(GRID.samples(_WINDOW_S, self._rate_hz))
        self._window = (window * 2 * sound.scene.gain / window.sum()).astype(np.float32)
        self._size = 1 << (len(window) - 1).bit_length()
        edges = np.linspace(-0.5, top, round((top + 0.5) * _ROWS_PER_CHANNEL) + 1)
        bins = GRID.hz(edges[:-1]) * self._size / self._rate_hz
        self._bins = np.minimum(bins.round().astype(int), self._size // 2)
        self._shades = np.zeros((sound.scene.frame_count, len(bins)), np.uint8)
        self._known = np.zeros(sound.scene.frame_count, bool)

    def at(self, frames: Array) -> Array:
        new = frames[~self._known[frames]]
        if len(new):
            length = len(self._window)
            samples = self._samples
            if len(samples) < length:
                samples = np.pad(samples, (0, length))
            starts = ((new + 0.5) * GRID.hop_s * self._rate_hz).astype(int) - length // 2
            windows = np.lib.stride_tricks.sliding_window_view(samples, length)
            pieces = windows[np.clip(starts, 0, len(windows) - 1)] * self._window
            peaks = np.maximum.reduceat(np.abs(np.fft.rfft(pieces, self._size)), self._bins, axis=1)
            self._shades[new] = shades(20 * np.log10(peaks + 1e-9))
            self._known[new] = True
        return self._shades[frames]
