"""Missing-data scores of Gaussian mixtures, for every labelling of the fragments.

For one Gaussian f and a cell of value y, a present cell scores f(y), and a masked one
α/y · ∫₀ʸ f(x) dx: bounded marginalisation, averaged so that labellings compare fairly.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numba import njit

from sfd_engine.basics import Array
from sfd_engine.models.gaussians import Gaussians, log_sum_components
from sfd_engine.search.lattice import Lattice

#: Ratemap values are raised to this, about 80 dB below the speech.
CELL_FLOOR = 0.05
IGNORED = -1.0
_MOST_DOUBTFUL_PRESENCE = 0.999  # short of certainty; keeps a product over channels in range
_BLOCK_FRAMES = 8
_F = np.float32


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
    """The log likelihood of each row of the cells' lattice [× each state].

    Log scores add across fragments for each Gaussian, so each cell meets each Gaussian once, and
    the mixtures are summed afresh for every labelling.
    """
    lattice, frame_count = cells.lattice, len(cells.values)
    table, log_weights = _table(gaussians)
    values = np.maximum(cells.values, CELL_FLOOR, dtype=_F, order="C")
    present = np.array([cells.if_background, cells.if_target], _F, order="C")
    present[(present > _MOST_DOUBTFUL_PRESENCE) & (present < 1)] = _MOST_DOUBTFUL_PRESENCE
    # A frame has a part for its fixed cells and one for each fragment, under either label.
    parts = np.concatenate([[0], np.cumsum(1 + (lattice.alive >= 0).sum(axis=1))])
    bits = np.zeros(values.shape, np.int64)
    for bit, alive in enumerate(lattice.alive.T):
        bits[(cells.fragments == alive[:, None]) & (cells.fragments >= 0)] = bit + 1
    scores = np.empty((lattice.offsets[-1], *gaussians.weights.shape[:-1]), _F)
    for start in range(0, frame_count, _BLOCK_FRAMES):
        block = slice(start, min(start + _BLOCK_FRAMES, frame_count))
        first = parts[start : block.stop + 1] - parts[start]
        exponents = np.zeros((2, first[-1], table.shape[2]), _F)
        factors = np.ones(exponents.shape)
        off, on = present[0, block], present[1, block]
        _cell_parts(values[block], bits[block], off, on, first, table, alpha, exponents, factors)
        exponents += np.log(factors, out=factors)
        exponents[0, first[:-1]] += log_weights
        rows = slice(lattice.offsets[start], lattice.offsets[block.stop])
        sums = np.empty((rows.stop - rows.start, table.shape[2]), _F)
        _sum_parts(exponents, first, sums)
        scores[rows] = log_sum_components(sums.reshape(-1, *gaussians.weights.shape[::-1]))
    return scores


def _table(gaussians: Gaussians) -> tuple[Array, Array]:
    """Channels × (mean, 1/σ, scaled tail below 0, tail below 0) × Gaussians, and log weights."""
    channels = gaussians.means.shape[-1]
    table = np.empty((channels, 4, gaussians.weights.size), _F)
    table[:, 0] = np.maximum(gaussians.means.T.reshape(channels, -1), 0)
    table[:, 1] = 1 / np.sqrt(gaussians.variances.T.reshape(channels, -1))
    depth = table[:, 0] * table[:, 1]
    table[:, 2] = _scaled_tail.py_func(depth)
    table[:, 3] = table[:, 2] * np.exp(-0.5 * np.minimum(depth, 10) ** 2)
    return table, np.log(gaussians.weights.T.ravel())


@njit(inline="always", fastmath=True, error_model="numpy")
def _scaled_tail(x: Array) -> Array:
    """exp(x²/2) times the normal distribution's mass above x ≥ 0, to one part in 80,000."""
    t = _F(1) / (_F(1) + _F(0.28) * x)
    p = _F(0.01986506) + t * (_F(0.11025749) - t * _F(0.05193857))
    p = _F(0.10138095) + t * (_F(0.09693727) + t * p)
    return t * (_F(0.11170251) + t * (_F(0.1117893) + t * p))


@njit(inline="always", fastmath=True)
def _decay(u: np.float32) -> np.float32:
    """exp(-u) for u ≥ 0. Unlike the library's, it vectorises."""
    x = min(u, _F(32)) * _F(-1 / 32)
    p = _F(1 / 24) + x * (_F(1 / 120) + x * _F(1 / 720))
    p = _F(1) + x * (_F(1) + x * (_F(1 / 2) + x * (_F(1 / 6) + x * p)))
    p *= p
    p *= p
    p *= p
    p *= p
    return p * p


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _cell_parts(
    values: Array,
    bits: Array,
    if_background: Array,
    if_target: Array,
    first: Array,
    table: Array,
    alpha: float,
    exponents: Array,
    factors: Array,
) -> None:
    """Each score is kept as factor · exp(exponent), so that the loop needs no logarithm."""
    count = table.shape[2]
    work = np.empty((4, count), _F)
    squares, shared, present, masked = work[0], work[1], work[2], work[3]
    for c in range(values.shape[1]):
        mean, precision, scaled_tail, tail = table[c, 0], table[c, 1], table[c, 2], table[c, 3]
        for t in range(values.shape[0]):
            if if_background[t, c] == IGNORED:
                continue
            y = values[t, c]
            scale = _F(alpha) / y
            for g in range(count):
                z, z_zero = (y - mean[g]) * precision[g], mean[g] * precision[g]
                square, below = _F(0.5) * z * z, z < 0
                decay = _decay(_F(0.5) * z_zero * z_zero - square if below else square)
                beyond, peak = _scaled_tail(abs(z)), _F(0.39894228) * precision[g]
                # Below the mean, both scores are in units of exp(-z²/2).
                low, high = beyond - scaled_tail[g] * decay, _F(1) - tail[g] - beyond * decay
                squares[g], shared[g] = square, square if below else _F(0)
                present[g] = peak if below else peak * decay
                masked[g] = scale * max(low if below else high, _F(1e-6))
            for label in range(2 if bits[t, c] else 1):
                p = if_target[t, c] if label else if_background[t, c]
                part = first[t] + bits[t, c]
                factor, exponent = factors[label, part], exponents[label, part]
                if p == 1:
                    for g in range(count):
                        factor[g] *= _F(0.39894228) * precision[g]
                        exponent[g] -= squares[g]
                else:
                    for g in range(count):
                        factor[g] *= p * present[g] + (_F(1) - p) * masked[g]
                        exponent[g] -= shared[g]


@njit(cache=True, nogil=True)
def _sum_parts(parts: Array, first: Array, sums: Array) -> None:
    row = 0
    for t in range(len(first) - 1):
        out = sums[row]
        for g in range(len(out)):
            out[g] = 0
        for part in range(first[t], first[t + 1]):
            off = parts[0, part]
            for g in range(len(out)):
                out[g] += off[g]
        count = 1
        for part in range(first[t] + 1, first[t + 1]):
            off, on = parts[0, part], parts[1, part]
            for labelling in range(row, row + count):
                twin, out = sums[labelling], sums[labelling + count]
                for g in range(len(out)):
                    out[g] = twin[g] + (on[g] - off[g])
            count *= 2
        row += count
