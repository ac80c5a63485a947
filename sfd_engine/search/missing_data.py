"""Missing-data scores of Gaussian mixtures, for every labelling of the fragments."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.models.gaussians import Gaussians
from sfd_engine.search.cell_scores import IGNORED, score_frames
from sfd_engine.search.lattice import Lattice

#: Ratemap values are raised to this, about 80 dB below the speech.
CELL_FLOOR = 0.05
_MOST_DOUBTFUL_PRESENCE = 0.999  # short of certainty; keeps a product over channels in range


@dataclass(frozen=True, eq=False)
class Cells:
    """What is known of each cell. All arrays are frames × channels.

    `fragments` numbers the fragments from 0 with none missing, and is -1 outside them.
    `if_target` and `if_background` are the probability that the cell is present, given its
    fragment's label. Outside fragments `if_background` holds, and may be `IGNORED`.
    """

    values: Array
    fragments: Array
    if_target: Array
    if_background: Array

    @classmethod
    def of_mask(cls, values: Array, present: Array) -> "Cells":
        return cls(values, np.full(values.shape, -1), present, present)

    @cached_property
    def lattice(self) -> Lattice:
        return Lattice.of(len(self.values), *extents(self.fragments))

    def presence(self, labels: Array) -> Array:
        """The probability that each cell is present, given each fragment's label."""
        return np.where(
            np.append(labels, False)[self.fragments], self.if_target, self.if_background
        )

    def complement(self) -> "Cells":
        """The same labellings, as the background sees them."""
        if_target, if_background = (
            np.where(p == IGNORED, p, 1 - p) for p in (self.if_target, self.if_background)
        )
        return replace(self, if_target=if_target, if_background=if_background)


def extents(fragments: Array) -> tuple[Array, Array]:
    """The first frame of each fragment, and the frame after its last. Negative cells are none."""
    frames, channels = np.nonzero(fragments >= 0)
    numbers = fragments[frames, channels]
    starts, stops = np.zeros((2, fragments.max(initial=-1) + 1), np.int64)
    starts[numbers[::-1]], stops[numbers] = frames[::-1], frames + 1
    return starts, stops


def labelling_scores(gaussians: Gaussians, cells: Cells, alpha: float = 1.0) -> Array:
    """The log likelihood of each row of the cells' lattice [× each state]."""
    return Scorer(gaussians, alpha)(cells)


class Scorer:
    """`labelling_scores`, which works out again only the frames that differ from its last call."""

    def __init__(self, gaussians: Gaussians, alpha: float) -> None:
        self._gaussians, self._alpha = gaussians, alpha
        self._last: tuple[Array, Array, Array] | None = None

    def __call__(self, cells: Cells) -> Array:
        lattice = cells.lattice
        counts = (lattice.alive >= 0).sum(axis=1)
        frames = np.zeros((4, *cells.values.shape), np.float32)
        frames[:3] = np.maximum(cells.values, CELL_FLOOR), cells.if_background, cells.if_target
        present = frames[1:3]
        present[(present > _MOST_DOUBTFUL_PRESENCE) & (present < 1)] = _MOST_DOUBTFUL_PRESENCE
        for bit, alive in enumerate(lattice.alive.T):
            frames[3, (cells.fragments == alive[:, None]) & (cells.fragments >= 0)] = bit + 1
        scores = np.empty((lattice.offsets[-1], *self._gaussians.weights.shape[:-1]), np.float32)
        same = np.zeros(len(counts), bool)
        if self._last and self._last[0].shape == frames.shape:
            old_frames, old_counts, old_scores = self._last
            same = (frames == old_frames).all(axis=(0, 2)) & (counts == old_counts)
            scores[np.repeat(same, 1 << counts)] = old_scores[np.repeat(same, 1 << old_counts)]
        changed = np.ascontiguousarray(frames[:, ~same])
        scores[np.repeat(~same, 1 << counts)] = score_frames(
            self._gaussians, changed, counts[~same], self._alpha
        )
        self._last = frames, counts, scores
        return scores
