"""The narrow-band spectrum that the networks read beside the ratemap."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID

FFT_SIZE = 512
BIN_HZ = np.fft.rfftfreq(FFT_SIZE, 1 / GRID.rate_hz)
#: The networks take one step for this many frames.
FRAMES_PER_STEP = 2
#: Channels × bins: interpolates a mask to the bins.
TO_BINS = np.maximum(
    0,
    1
    - np.abs(
        np.clip(GRID.channel(BIN_HZ), 0, GRID.channels - 1) - np.arange(GRID.channels)[:, None]
    ),
).astype(np.float32)
PITCHES_HZ = np.geomspace(70, 400, 60)
#: Bins × pitches: turns the resolved harmonics into an autocorrelation.
PITCH_COMBS = (np.cos(2 * np.pi * BIN_HZ[:, None] / PITCHES_HZ) * (BIN_HZ < 1200)[:, None]).astype(
    np.float32
)

_WINDOW = (np.hanning(384) / 96).astype(np.float32)  # 48 ms resolves the harmonics of a low voice
_CENTRE = 40  # samples into a step; early, since the ratemap's filters delay it


def steps_of(frames: slice) -> slice:
    """The steps of a piece whose frames are paired from its start."""
    first = frames.start // FRAMES_PER_STEP
    return slice(first, first - (frames.start - frames.stop) // FRAMES_PER_STEP)


def spectrum(signal: Array) -> Array:
    """Magnitudes, steps × bins, of a signal at the grid's rate."""
    hop = FRAMES_PER_STEP * GRID.hop
    steps = -(-len(signal) // hop)
    padded = np.pad(signal, (len(_WINDOW) // 2 - _CENTRE, len(_WINDOW)))
    windows = sliding_window_view(padded, len(_WINDOW))[::hop][:steps]
    return np.abs(np.fft.rfft(windows * _WINDOW, FFT_SIZE)).astype(np.float32, copy=False)
