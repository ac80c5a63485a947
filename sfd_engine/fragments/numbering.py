"""Arrays that number regions from 1, with 0 for none."""

import math

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.pieces import spans

_BLOCK_FRAMES = 10_000


def renumbered(numbers: Array) -> Array:
    """The same regions in the same order, with no number unused."""
    used = np.zeros(numbers.max(initial=0) + 1, bool)
    used[numbers] = used[0] = True
    return (np.cumsum(used, dtype=np.int32) - 1)[numbers]


def joined(first: Array, second: Array) -> Array:
    """The regions of one array, and then those of another, which does not overlap it."""
    numbers = first.astype(np.int32)
    return np.add(second, first.max(initial=0), out=numbers, where=second > 0)


def region_sums(numbers: Array, *factors: Array) -> Array:
    """The sum over each region of a product of arrays with frames first, indexed by its number."""
    sums = np.zeros(numbers.max(initial=0) + 1)
    for span in spans(len(numbers), _BLOCK_FRAMES, 0):
        product = math.prod(factor[span.core] for factor in factors) * np.ones(numbers.shape[1])
        sums += np.bincount(numbers[span.core].ravel(), product.ravel(), len(sums))
    return sums
