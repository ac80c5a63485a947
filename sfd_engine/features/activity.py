"""Which frames hold a sound, by energy alone."""

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.mfcc import windows

_WINDOW = 240
_QUIETEST_DB = -28.0  # relative to the speech
_ABOVE_FLOOR_DB = 4.0
_FLOOR_PERCENTILE = 5


def level_db(signal: Array) -> Array:
    """The level of each frame of a signal at the grid's rate."""
    power = [np.einsum("ij,ij->i", block, block) for block in windows(signal, _WINDOW)]
    return 10 * np.log10(np.concatenate(power) / _WINDOW + 1e-10)


def active_frames(level: Array) -> Array:
    """The frames that stand out from the noise floor, given their levels relative to the speech."""
    floor = np.percentile(level, _FLOOR_PERCENTILE)
    return level > max(_QUIETEST_DB, floor + _ABOVE_FLOOR_DB)


def windowed_mean(values: Array, frames: int) -> Array:
    """The mean over a window centred on each frame, cut short at the ends."""
    sums = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
    start = np.maximum(np.arange(len(values)) - frames // 2, 0)
    stop = np.minimum(np.arange(len(values)) + (frames + 1) // 2, len(values))
    return (sums[stop] - sums[start]) / (stop - start)


def widened(chosen: Array, margin: int) -> Array:
    """Some frames, and those within a margin of them."""
    return windowed_mean(chosen, 2 * margin + 1) > 0
