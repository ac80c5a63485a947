"""The time-frequency grid, and every conversion between seconds, frames, hertz and channels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from sfd_engine.basics import Array


def _erb_rate(hz: ArrayLike) -> Array:
    return 21.4 * np.log10(1 + 4.37e-3 * np.asarray(hz))


@dataclass(frozen=True)
class Grid:
    """Coy and Barker's front end (section 4.1). Frame `t` spans `t` to `t + 1` hops."""

    rate_hz: int = 8000
    hop: int = 80
    channels: int = 64
    low_hz: float = 50.0
    high_hz: float = 3850.0
    smoothing_s: float = 0.008

    @property
    def hop_s(self) -> float:
        return self.hop / self.rate_hz

    @cached_property
    def centre_hz(self) -> Array:
        return self.hz(np.arange(self.channels))

    @cached_property
    def bandwidth_hz(self) -> Array:
        """Glasberg and Moore's equivalent rectangular bandwidth of each channel."""
        return 24.7 * (1 + 4.37e-3 * self.centre_hz)

    def hz(self, channel: ArrayLike) -> Array:
        """The frequency at a channel position, which may be fractional or outside the band."""
        low, high = _erb_rate([self.low_hz, self.high_hz])
        erb_rate = low + (high - low) * np.asarray(channel) / (self.channels - 1)
        return (10 ** (erb_rate / 21.4) - 1) / 4.37e-3

    def channel(self, hz: ArrayLike) -> Array:
        """The inverse of `hz`."""
        low, high = _erb_rate([self.low_hz, self.high_hz])
        return (_erb_rate(hz) - low) / (high - low) * (self.channels - 1)

    def frame_count(self, samples: int) -> int:
        return -(-samples // self.hop)

    def frames(self, seconds: float) -> int:
        """The nearest frame boundary to a time, or the number of frames in a duration."""
        return round(seconds / self.hop_s)

    def frame_at(self, seconds: float) -> int:
        """The frame that contains a time."""
        return int(np.floor(seconds / self.hop_s + 1e-9))

    def seconds(self, frames: float) -> float:
        """The start of a frame, or the duration of a number of frames."""
        return float(frames * self.hop / self.rate_hz)

    def times_s(self, frame_count: int) -> Array:
        """The centre of each frame."""
        return (np.arange(frame_count) + 0.5) * self.hop_s

    def samples(self, seconds: float, rate_hz: int | None = None) -> int:
        """The nearest sample to a time, at the grid's rate unless another is given."""
        return round(seconds * (rate_hz or self.rate_hz))


GRID = Grid()
