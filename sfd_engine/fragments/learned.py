"""Fragments large enough to click, from the grouping network's masks."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from skimage.segmentation import watershed

from sfd_engine.basics import Array, Progress
from sfd_engine.fragments.streams import audibility

_PEAK_SPACING = (15, 17)  # frames, channels
_SMALLEST_CELLS = 24
_GROUPS_PER_BLOCK = 24


@dataclass(frozen=True, eq=False)
class LearnedFragments:
    """`numbers` gives each cell's fragment, from 1. The other arrays are indexed by that number.

    `masses` is each fragment's audibility, `shares` (2 × fragments) each stream's part of it,
    and `frames` its centre in time.
    """

    numbers: Array
    masses: Array
    shares: Array
    frames: Array


def _segment(masks: Array, ratemap: Array, cuts: Array) -> Array:
    """Flood each owner's cells from their peaks. No fragment crosses a cut."""
    shares = ndimage.gaussian_filter(np.stack([*masks, 1 - masks.sum(0)]), (0, 1, 1))
    depth = -ndimage.gaussian_filter(ratemap, 1.5) * shares.max(0)
    # An empty frame at each cut dams the water.
    owners = np.insert(shares.argmax(0), cuts, -1, axis=0)
    depth = np.insert(depth, cuts, 0, axis=0)
    numbers = np.zeros(depth.shape, np.int32)
    for owner in range(3):
        region = owners == owner
        lowest = ndimage.minimum_filter(np.where(region, depth, np.inf), _PEAK_SPACING)
        markers = ndimage.label(region & (depth == lowest))[0]
        flooded = watershed(depth, markers, mask=region)
        islands = ndimage.label(region & (flooded == 0))[0]
        flooded = np.where(islands > 0, islands + flooded.max(), flooded)
        numbers = np.where(region, flooded + numbers.max(), numbers)
    large = np.bincount(numbers.ravel())[numbers] >= _SMALLEST_CELLS
    numbers = watershed(depth, np.where(large, numbers, 0), mask=owners >= 0)
    return np.unique(numbers[owners[:, 0] >= 0], return_inverse=True)[1].reshape(ratemap.shape)


def find_fragments(
    masks: Array, ratemap: Array, edges: Array, progress: Progress
) -> LearnedFragments:
    """Divide all cells into fragments, each of one owner and inside one group."""
    numbers = np.empty(ratemap.shape, np.int32)
    tables, count = [np.zeros((4, 1))], 1
    for first in range(0, len(edges) - 1, _GROUPS_PER_BLOCK):
        start, *cuts, stop = edges[first : first + _GROUPS_PER_BLOCK + 1]
        progress("Finding fragments", start / len(ratemap))
        block = slice(start, stop)
        local = _segment(masks[:, block], ratemap[block], np.array(cuts, int) - start)
        numbers[block] = local + count
        weights = audibility(ratemap[block]) + 1e-6
        factors = (1, *masks[:, block], np.arange(start, stop)[:, None])
        tables.append(
            np.array([np.bincount(local.ravel(), (weights * f).ravel()) for f in factors])
        )
        count += tables[-1].shape[1]
    table = np.hstack(tables)
    means = table[1:] / np.maximum(table[0], 1e-12)
    return LearnedFragments(numbers, table[0], means[:2], means[2].round().astype(int))
