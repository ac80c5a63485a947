"""The sets of cells that a gesture can mean."""

from dataclasses import dataclass

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_engine.methods.result import FREE

_CHUNK_FRAMES = 4096


@dataclass(frozen=True, eq=False)
class Region:
    """`cells` covers `frames` only. `fragment` is the number of the fragment it lies in, or 0."""

    frames: slice
    cells: Array
    fragment: int = 0

    @classmethod
    def of_frames(cls, frames: slice) -> "Region":
        return cls(frames, np.ones((frames.stop - frames.start, GRID.channels), bool))

    @classmethod
    def trimmed(cls, start: int, cells: Array, fragment: int = 0) -> "Region | None":
        used = np.flatnonzero(cells.any(axis=1))
        if not len(used):
            return None
        first, stop = int(used[0]), int(used[-1]) + 1
        return cls(slice(start + first, start + stop), cells[first:stop], fragment)

    @property
    def span_s(self) -> tuple[float, float]:
        return GRID.seconds(self.frames.start), GRID.seconds(self.frames.stop)

    def values(self, array: Array) -> Array:
        return array[self.frames][self.cells]

    def same_as(self, other: "Region | None") -> bool:
        same_frames = other is not None and self.frames == other.frames
        return same_frames and other is not None and np.array_equal(self.cells, other.cells)

    def labelled(self, forced: Array, label: int) -> Array:
        """Forced labels with this region's set."""
        changed = forced.copy()
        changed[self.frames][self.cells] = label
        return changed


class FragmentIndex:
    """Where each fragment starts and stops, so that finding one never scans the recording."""

    def __init__(self, fragments: Array) -> None:
        self.fragments = fragments
        self.count = int(fragments.max(initial=0))
        self._first = np.full(self.count + 1, len(fragments))
        self._last = np.full(self.count + 1, -1)
        for start in range(0, len(fragments), _CHUNK_FRAMES):
            chunk = fragments[start : start + _CHUNK_FRAMES]
            frames = np.repeat(np.arange(start, start + len(chunk)), GRID.channels)
            np.minimum.at(self._first, chunk.ravel(), frames)
            np.maximum.at(self._last, chunk.ravel(), frames)

    def part(self, fragment: int, forced: Array, label: int = FREE) -> Region | None:
        """The cells of a fragment that carry one forced label. A lasso cuts it into such parts."""
        frames = slice(int(self._first[fragment]), int(self._last[fragment]) + 1)
        cells = (self.fragments[frames] == fragment) & (forced[frames] == label)
        return Region.trimmed(frames.start, cells, fragment)

    def at(self, frame: int, channel: int, forced: Array) -> Region | None:
        """What a click on a cell means: its part of a fragment, or the forced stretch it is in."""
        label, fragment = int(forced[frame, channel]), int(self.fragments[frame, channel])
        if fragment:
            return self.part(fragment, forced, label)
        if label == FREE:
            return None
        breaks = np.flatnonzero(forced[:, channel] != label)
        after = int(np.searchsorted(breaks, frame))
        start = int(breaks[after - 1]) + 1 if after else 0
        stop = int(breaks[after]) if after < len(breaks) else len(forced)
        cells = (forced[start:stop] == label) & (self.fragments[start:stop] == 0)
        return Region(slice(start, stop), cells)

    def owned(self, frames: slice, share: Array) -> Region | None:
        """The fragments that reach into some frames and mostly belong to one talker there."""
        numbers = np.unique(self.fragments[frames][share[frames] > 0.5])
        numbers = numbers[numbers > 0]
        if not len(numbers):
            return None
        reach = slice(int(self._first[numbers].min()), int(self._last[numbers].max()) + 1)
        cells = np.isin(self.fragments[reach], numbers) & (share[reach] > 0.5)
        return Region.trimmed(reach.start, cells)


def lassoed(points: Array, frame_count: int) -> Region | None:
    """The cells whose centres lie inside a polygon of (seconds, channel) points, by even-odd."""
    start = max(0, GRID.frame_at(points[:, 0].min()))
    stop = min(frame_count, GRID.frame_at(points[:, 0].max()) + 1)
    if stop <= start:
        return None
    times_s = GRID.seconds(start) + GRID.times_s(stop - start)
    (t0, c0), (t1, c1) = points.T, np.roll(points, 1, axis=0).T
    cells = np.zeros((stop - start, GRID.channels), bool)
    for channel in range(GRID.channels):
        cut = (c0 <= channel) != (c1 <= channel)
        crossings = t0[cut] + (channel - c0[cut]) / (c1 - c0)[cut] * (t1 - t0)[cut]
        cells[:, channel] = np.searchsorted(np.sort(crossings), times_s) % 2
    return Region.trimmed(start, cells)


def patches(cells: Array) -> tuple[Array, int]:
    """The connected patches of some cells, numbered from 1, and how many there are."""
    from scipy.ndimage import label

    numbered, count = label(cells, np.ones((3, 3)))
    return numbered, count
