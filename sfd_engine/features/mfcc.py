"""Mel-frequency cepstra, on the frames of the grid."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID

BANDS = 24
_CEPSTRA = 12
_ROOT = 0.1
_WINDOW = 200
_FFT_SIZE = 256
_BLOCK_FRAMES = 2048
_LOW_HZ = 100.0
_PRE_EMPHASIS = 0.97
# Relative to the speech. It makes digital silence, hiss and a quiet room look the same.
_FLOOR_DB = -52.0


def windows(signal: Array, size: int) -> Iterator[Array]:
    """Blocks of frames × `size` samples, each row centred on a frame of the grid."""
    frame_count = GRID.frame_count(len(signal))
    for first in range(0, frame_count, _BLOCK_FRAMES):
        count = min(_BLOCK_FRAMES, frame_count - first)
        start = first * GRID.hop - (size - GRID.hop) // 2
        padded = np.zeros((count - 1) * GRID.hop + size, np.float32)
        part = signal[max(0, start) : start + len(padded)]
        padded[max(0, -start) :][: len(part)] = part
        yield sliding_window_view(padded, size)[:: GRID.hop]


def _mel_filters() -> Array:
    """Bins × bands triangles, with the pre-emphasis folded in."""
    bins_hz = np.fft.rfftfreq(_FFT_SIZE, 1 / GRID.rate_hz)
    edges_hz = np.geomspace(700 + _LOW_HZ, 700 + GRID.high_hz, BANDS + 2) - 700
    triangles = [np.interp(bins_hz, edges_hz[b : b + 3], [0, 1, 0]) for b in range(BANDS)]
    emphasis = np.abs(1 - _PRE_EMPHASIS * np.exp(2j * np.pi * bins_hz / GRID.rate_hz)) ** 2
    return (np.array(triangles) * emphasis).T.astype(np.float32)


_FILTERS = _mel_filters()
_TAPER = np.hamming(_WINDOW).astype(np.float32)
_FLOOR = (10 ** (_FLOOR_DB / 10) * (_TAPER @ _TAPER) * _FILTERS.sum(axis=0)).astype(np.float32)


def log_mel(signal: Array) -> Array:
    """Frames × bands log energies of a signal at the grid's rate, with a speech RMS of one."""
    blocks = [np.empty((0, BANDS), np.float32)]
    for block in windows(signal, _WINDOW):
        spectra = np.fft.rfft(block * _TAPER, _FFT_SIZE)
        blocks.append(np.log((spectra.real**2 + spectra.imag**2) @ _FILTERS + _FLOOR))
    return np.concatenate(blocks)


def cepstra(bands: Array, count: int) -> Array:
    """The first terms of the orthonormal DCT-II of each frame."""
    basis = np.cos(np.pi * np.outer(np.arange(BANDS) + 0.5, np.arange(count)) / BANDS)
    return bands @ (basis / np.linalg.norm(basis, axis=0)).astype(np.float32)


def deltas(features: Array) -> Array:
    """The slope of each feature, by regression over five frames."""
    if not len(features):
        return features
    padded = np.pad(features, ((2, 2), (0, 0)), mode="edge")
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10


def mfcc(signal: Array) -> Array:
    """Frames × 36: cepstra with their first and second differences.

    A tenth root stands in for the logarithm, which makes too much of the noise in spectral dips.
    """
    static = cepstra(np.expm1(_ROOT * log_mel(signal)) / _ROOT, _CEPSTRA)
    slope = deltas(static)
    return np.hstack([static, slope, deltas(slope)])
