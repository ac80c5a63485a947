"""Simulated rooms and noise, at the grid's rate."""

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID


def room_response(rng: np.random.Generator, rt60_s: float, direct_db: float = 0.0) -> Array:
    """A direct path and a tail of decaying noise (Polack's model), with unit energy.

    `direct_db` is the ratio of direct to reverberant energy.
    """
    time_s = np.arange(GRID.samples(rt60_s)) / GRID.rate_hz
    response = rng.standard_normal(len(time_s)) * 10 ** (-3 * time_s / rt60_s) * (time_s > 0.003)
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    return (response / np.linalg.norm(response)).astype(np.float32)


def coloured_noise(rng: np.random.Generator, samples: int, exponent: float = 1.0) -> Array:
    """Noise with an RMS of one whose power falls as 1 / f^exponent above 50 Hz: pink by default."""
    hz = np.maximum(np.fft.rfftfreq(samples, 1 / GRID.rate_hz), GRID.low_hz)
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(samples)) * hz ** (-exponent / 2), samples)
    return (noise / noise.std()).astype(np.float32)


def in_room(signal: Array, response: Array) -> Array:
    """The signal through a response, at its own length. scipy.signal is too slow to import."""
    size = 1 << (len(signal) + len(response)).bit_length()
    return np.fft.irfft(np.fft.rfft(signal, size) * np.fft.rfft(response, size))[: len(signal)]
