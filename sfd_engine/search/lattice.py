"""The labellings of the fragments that are alive in each frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sfd_engine.basics import Array


@dataclass(frozen=True, eq=False)
class Lattice:
    """Frame `t` has one row for each labelling of its fragments, from row `offsets[t]` on.

    `alive[t, b]` is the fragment that bit `b` of a labelling gives to the target, or -1. Older
    fragments have lower bits. `kept[t]` marks the bits of frame `t - 1` that live on in frame `t`.
    """

    starts: Array
    stops: Array
    alive: Array
    kept: Array
    offsets: Array

    @classmethod
    def of(cls, frame_count: int, starts: Array, stops: Array) -> "Lattice":
        """Fragment `f` lives from frame `starts[f]` up to, but not in, `stops[f]`."""
        counts = np.zeros(frame_count, np.int64)
        alive = np.full((frame_count, alive_counts(frame_count, starts, stops).max(initial=0)), -1)
        kept = np.zeros(frame_count, np.int64)
        for fragment in np.argsort(starts, kind="stable"):
            frames = np.arange(starts[fragment], stops[fragment])
            alive[frames, counts[frames]] = fragment
            kept[frames[1:]] |= 1 << counts[frames[:-1]]
            counts[frames] += 1
        return cls(starts, stops, alive, kept, np.concatenate([[0], np.cumsum(1 << counts)]))

    @classmethod
    def without_fragments(cls, frame_count: int) -> "Lattice":
        return cls.of(frame_count, np.zeros(0, np.int64), np.zeros(0, np.int64))

    @cached_property
    def row_frames(self) -> Array:
        return np.repeat(np.arange(len(self.kept)), np.diff(self.offsets))

    @cached_property
    def row_bits(self) -> Array:
        """Rows × bits: 1 where a row gives that fragment of its frame to the target."""
        labellings = np.arange(self.offsets[-1]) - self.offsets[self.row_frames]
        return labellings[:, None] >> np.arange(self.alive.shape[1]) & 1

    def labels(self, rows: Array) -> Array:
        """Whether each fragment belongs to the target, given one row for each frame."""
        labels = np.zeros(len(self.starts), bool)
        labels[self.alive[self.row_bits[rows] == 1]] = True
        return labels


def alive_counts(frame_count: int, starts: Array, stops: Array) -> Array:
    """The number of fragments alive in each frame."""
    born, gone = (np.bincount(edge, minlength=frame_count + 1) for edge in (starts, stops))
    return np.cumsum(born - gone)[:frame_count]
