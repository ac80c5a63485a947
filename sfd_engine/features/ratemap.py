"""The gammatone filterbank and the ratemap."""

import numpy as np
from numba import njit

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID

_ORDER = 4
_CHANNELS = GRID.channels
_RADIUS = np.exp(-2 * np.pi * 1.019 * GRID.bandwidth_hz / GRID.rate_hz)
_POLE = _RADIUS * np.exp(2j * np.pi * GRID.centre_hz / GRID.rate_hz)
# The gain makes the envelope of a tone at a channel's centre equal to the tone's amplitude.
_COEFFICIENTS = np.array([_POLE.real, _POLE.imag, 2 * (1 - _RADIUS) ** _ORDER], np.float32).ravel()
_DENORMAL_GUARD = np.float32(1e-9)


@njit(cache=True, nogil=True, fastmath=True)
def _filter(signal: Array, coefficients: Array, state: Array, real: Array, imag: Array) -> None:
    """Four complex one-pole filters in cascade, channels innermost so that they vectorise."""
    # Local copies of a constant size tell the compiler that nothing aliases.
    taps = coefficients.copy()
    old = state.copy()
    for n in range(len(signal)):
        sample = signal[n] + _DENORMAL_GUARD
        for c in range(_CHANNELS):
            pole_re, pole_im = taps[c], taps[_CHANNELS + c]
            re, im = taps[2 * _CHANNELS + c] * sample, np.float32(0)
            for stage in range(_ORDER):
                at = 2 * stage * _CHANNELS + c
                old_re, old_im = old[at], old[at + _CHANNELS]
                re += pole_re * old_re - pole_im * old_im
                im += pole_re * old_im + pole_im * old_re
                old[at], old[at + _CHANNELS] = re, im
        for c in range(_CHANNELS):
            real[n, c] = old[(2 * _ORDER - 2) * _CHANNELS + c]
            imag[n, c] = old[(2 * _ORDER - 1) * _CHANNELS + c]
    for i in range(len(old)):
        state[i] = old[i]


@njit(cache=True, nogil=True, fastmath=True)
def _smoothed_envelopes(signal: Array, coefficients: Array, hop: int, decay: np.float32) -> Array:
    channels = _CHANNELS
    state = np.zeros(2 * _ORDER * channels, np.float32)
    real = np.empty((hop, channels), np.float32)
    imag = np.empty((hop, channels), np.float32)
    level = np.zeros(channels, np.float32)
    out = np.empty((len(signal) // hop, channels), np.float32)
    for t in range(len(out)):
        _filter(signal[t * hop : (t + 1) * hop], coefficients, state, real, imag)
        for n in range(hop):
            for c in range(channels):
                envelope = np.sqrt(real[n, c] * real[n, c] + imag[n, c] * imag[n, c])
                level[c] = envelope + decay * (level[c] - envelope)
        for c in range(channels):
            out[t, c] = level[c]
    return out


def filterbank(signal: Array) -> tuple[Array, Array]:
    """Each channel's output and its Hilbert transform, both samples × channels."""
    real = np.empty((len(signal), GRID.channels), np.float32)
    imag = np.empty_like(real)
    state = np.zeros(2 * _ORDER * _CHANNELS, np.float32)
    _filter(np.array(signal, np.float32), _COEFFICIENTS, state, real, imag)
    return real, imag


def ratemap(signal: Array) -> Array:
    """Cube roots of the smoothed Hilbert envelopes of a signal at the grid's rate.

    Returns frames × channels (Coy and Barker, section 4.1).
    """
    padded = np.zeros(GRID.frame_count(len(signal)) * GRID.hop, np.float32)
    padded[: len(signal)] = signal
    decay = np.float32(np.exp(-1 / (GRID.smoothing_s * GRID.rate_hz)))
    envelopes = _smoothed_envelopes(padded, _COEFFICIENTS, GRID.hop, decay)
    return np.cbrt(envelopes, out=envelopes)


def cell_energy(cells: Array) -> Array:
    """The energy of ratemap cells."""
    return np.square(cells * cells * cells)


def cell_level_db(cells: Array) -> Array:
    """The level of ratemap cells, relative to the level of the speech."""
    return 60 * np.log10(np.maximum(cells, 1e-3))
