"""The arithmetic of missing-data scores.

For one Gaussian f and a cell of value y, a present cell scores f(y), and a masked one
α/y · ∫₀ʸ f(x) dx: bounded marginalisation, averaged so that labellings compare fairly.
"""

from functools import lru_cache

import numpy as np
from numba import njit

from sfd_engine.basics import Array
from sfd_engine.models.gaussians import Gaussians, log_sum_components

#: In place of a cell's probability of being present: the cell scores 1.
IGNORED = -1.0
_BLOCK_FRAMES = 8
_F = np.float32
_PEAK = _F(1 / np.sqrt(2 * np.pi))


def score_frames(gaussians: Gaussians, frames: Array, counts: Array, alpha: float) -> Array:
    """Score frames in which `counts` fragments are alive.

    `frames` stacks the cells' values, their presence under either label, and their fragment's bit
    plus one. Log scores add across fragments for each Gaussian, so each cell meets each Gaussian
    once, and the mixtures are summed afresh for every labelling.
    """
    table, log_weights = _table(gaussians)
    values, off, on, bits = *frames[:3], frames[3].astype(np.int64)
    # A frame has a part for its fixed cells, and two for each fragment: one under either label.
    parts, offsets = (np.append(0, np.cumsum(sizes)) for sizes in (1 + 2 * counts, 1 << counts))
    scores = np.empty((offsets[-1], *gaussians.weights.shape[:-1]), _F)
    for start in range(0, len(counts), _BLOCK_FRAMES):
        block = slice(start, min(start + _BLOCK_FRAMES, len(counts)))
        first = parts[start : block.stop + 1] - parts[start]
        exponents = np.empty((first[-1], table.shape[2]), _F)
        factors = np.empty(exponents.shape)
        cells = values[block], bits[block], off[block], on[block]
        _cell_parts(*cells, first, table, float(alpha), exponents, factors)
        rows = slice(offsets[start], offsets[block.stop])
        sums = np.empty((rows.stop - rows.start, table.shape[2]), _F)
        _sum_parts(exponents, np.log(factors, out=factors), log_weights, first, sums)
        scores[rows] = log_sum_components(sums.reshape(-1, *gaussians.weights.shape[::-1]))
    return scores


@lru_cache(maxsize=8)
def _table(gaussians: Gaussians) -> tuple[Array, Array]:
    """Channels × (mean, 1/σ, scaled tail below 0, tail below 0) × Gaussians, and log weights."""
    channels = gaussians.means.shape[-1]
    table = np.empty((channels, 4, gaussians.weights.size), _F)
    table[:, 0] = np.maximum(gaussians.means.T.reshape(channels, -1), 0)
    table[:, 1] = 1 / np.sqrt(gaussians.variances.T.reshape(channels, -1))
    depth = table[:, 0] * table[:, 1]
    table[:, 2] = _scaled_tail.py_func(depth)
    table[:, 3] = table[:, 2] * np.exp(-0.5 * np.minimum(depth, 10) ** 2)
    return table, np.log(gaussians.weights.T.ravel(), dtype=_F)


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
    work = np.empty((3, count), _F)
    shared, present, masked = work[0], work[1], work[2]
    for part in range(len(factors)):
        for g in range(count):
            factors[part, g], exponents[part, g] = 1, 0
    for c in range(values.shape[1]):
        mean, precision, scaled_tail, tail = table[c, 0], table[c, 1], table[c, 2], table[c, 3]
        for t in range(values.shape[0]):
            y, off, bit = values[t, c], if_background[t, c], bits[t, c]
            if off == IGNORED:
                continue
            scale = _F(alpha) / y
            for g in range(count if bit or off < 1 else 0):
                z, z_zero = (y - mean[g]) * precision[g], mean[g] * precision[g]
                square, below = _F(0.5) * z * z, z < 0
                decay = _decay(_F(0.5) * z_zero * z_zero - square if below else square)
                beyond, peak = _scaled_tail(abs(z)), _PEAK * precision[g]
                # Below the mean, both scores are in units of exp(-z²/2).
                low, high = beyond - scaled_tail[g] * decay, _F(1) - tail[g] - beyond * decay
                shared[g] = square if below else _F(0)
                present[g] = peak if below else peak * decay
                masked[g] = scale * max(low if below else high, _F(1e-6))
            for label in range(2 if bit else 1):
                p = if_target[t, c] if label else off
                part = first[t] + (2 * bit - 1 + label if bit else 0)
                factor, exponent = factors[part], exponents[part]
                if p == 1:
                    for g in range(count):
                        z = (y - mean[g]) * precision[g]
                        factor[g] *= _PEAK * precision[g]
                        exponent[g] -= _F(0.5) * z * z
                else:
                    for g in range(count):
                        factor[g] *= p * present[g] + (_F(1) - p) * masked[g]
                        exponent[g] -= shared[g]


@njit(cache=True, nogil=True)
def _sum_parts(parts: Array, logs: Array, log_weights: Array, first: Array, sums: Array) -> None:
    """Each Gaussian's weighted log score in each row. A part's is `parts` plus `logs`."""
    row, count = 0, sums.shape[1]
    for part in range(len(parts)):
        own, log = parts[part], logs[part]
        for g in range(count):
            own[g] += log[g]
    for t in range(len(first) - 1):
        out, fixed = sums[row], parts[first[t]]
        for g in range(count):
            out[g] = log_weights[g] + fixed[g]
        for part in range(first[t] + 1, first[t + 1], 2):
            off = parts[part]
            for g in range(count):
                out[g] += off[g]
        rows = 1
        for part in range(first[t] + 1, first[t + 1], 2):
            off, on = parts[part], parts[part + 1]
            for labelling in range(row, row + rows):
                twin, out = sums[labelling], sums[labelling + rows]
                for g in range(count):
                    out[g] = twin[g] + (on[g] - off[g])
            rows *= 2
        row += rows
