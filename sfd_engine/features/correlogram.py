"""The correlogram: each channel's normalised autocorrelation (Coy and Barker, section 3.1)."""

import numpy as np
from numba import njit

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_engine.features.ratemap import filterbank

#: Lags run from 0 samples to just beyond the period of the lowest pitch, 60 Hz.
LAG_COUNT = 137
#: Channels from here up do not resolve harmonics, and are correlated by their envelopes.
FIRST_ENVELOPE_CHANNEL = int(GRID.channel(1000.0))

_CHANNELS = GRID.channels
_STEP = GRID.hop // 2
# The paper has 25 ms. At long lags the two windows cover that much between them, and a shorter
# one follows changes of talker better.
_WINDOW_STEPS = 3
_SETTLING_FRAMES = 12  # for the narrowest filter to forget that it started from rest
_ENVELOPE_CUTOFF_HZ = 165.0


def correlogram(signal: Array, frames: slice) -> Array:
    """Frames × lags × channels, from -1 to 1, for some frames of a signal at the grid's rate.

    It takes 3.5 MB per second, so ask for a long recording a block at a time.
    """
    start = (frames.start - _SETTLING_FRAMES) * GRID.hop
    stop = (frames.stop + 3) * GRID.hop
    part = signal[max(0, start) : stop]
    before = max(0, -start)
    real, imag = filterbank(np.pad(part, (before, stop - start - before - len(part))))
    decay = np.float32(np.exp(-2 * np.pi * _ENVELOPE_CUTOFF_HZ / GRID.rate_hz))
    _take_envelopes(real, imag, FIRST_ENVELOPE_CHANNEL, decay)
    out = np.empty((frames.stop - frames.start, LAG_COUNT, GRID.channels), np.float32)
    _correlate(real, _SETTLING_FRAMES * GRID.hop - _STEP, out)
    return out


@njit(cache=True, nogil=True, fastmath=True)
def _take_envelopes(real: Array, imag: Array, first: int, decay: np.float32) -> None:
    """Replace the high channels by their envelopes, less the slow changes of level."""
    mean = np.zeros((2, real.shape[1] - first), np.float32)
    for n in range(len(real)):
        re, im = real[n, first:], imag[n, first:]
        for c in range(len(re)):
            value = np.sqrt(re[c] * re[c] + im[c] * im[c])
            mean[0, c] = value + decay * (mean[0, c] - value)
            value -= mean[0, c]
            mean[1, c] = value + decay * (mean[1, c] - value)
            re[c] = value - mean[1, c]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _correlate(x: Array, first_sample: int, out: Array) -> None:
    """Each pair of samples straddles the window, so that every lag describes the same moment."""
    frames, lags = out.shape[:2]
    window = _WINDOW_STEPS * _STEP
    steps = np.empty((_WINDOW_STEPS, lags, _CHANNELS), np.float32)
    scale = np.empty((lags + 1, _CHANNELS), np.float32)
    energy = np.empty(_CHANNELS)
    for step in range(2 * frames + _WINDOW_STEPS - 2):
        for lag in range(lags):
            begin = first_sample + step * _STEP - lag // 2
            early, late = x[begin : begin + _STEP], x[begin + lag : begin + lag + _STEP]
            sums = steps[step % _WINDOW_STEPS, lag]
            for c in range(_CHANNELS):
                sums[c] = 0
            for n in range(0, _STEP, 10):  # every other sample will do: all is well below 2 kHz
                for c in range(_CHANNELS):
                    part = early[n, c] * late[n, c] + early[n + 2, c] * late[n + 2, c]
                    part += early[n + 4, c] * late[n + 4, c] + early[n + 6, c] * late[n + 6, c]
                    sums[c] += part + early[n + 8, c] * late[n + 8, c]
        oldest = step + 1 - _WINDOW_STEPS
        if oldest < 0 or oldest % 2:
            continue
        around = x[first_sample + oldest * _STEP - lags // 2 :]
        for parity in range(2):
            for c in range(_CHANNELS):
                energy[c] = 0
            for n in range(parity, window, 2):
                for c in range(_CHANNELS):
                    energy[c] += around[n, c] * around[n, c]
            for n in range(parity, lags + 1, 2):
                for c in range(_CHANNELS):
                    scale[n, c] = np.float32(1) / np.sqrt(np.float32(abs(energy[c]) + 1e-10))
                    energy[c] += around[n + window, c] * around[n + window, c]
                    energy[c] -= around[n, c] * around[n, c]
        for lag in range(lags):
            shift, row = lags // 2 - lag // 2, out[oldest // 2, lag]
            for c in range(_CHANNELS):
                total = np.float32(0)
                for k in range(_WINDOW_STEPS):
                    total += steps[k, lag, c]
                row[c] = total * scale[shift, c] * scale[shift + lag, c]
