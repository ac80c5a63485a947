"""Fragments large enough to click, from the grouping network's masks."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from skimage.segmentation import watershed

from sfd_engine.basics import Array, Progress
from sfd_engine.features.spectrum import FRAMES_PER_STEP
from sfd_engine.fragments.hearing import BOND_SIZE, audibility
from sfd_engine.fragments.streams import Streams

_PEAK_SPACING = (9, 11)  # frames, channels
_SMALLEST_CELLS = 24
_GROUPS_PER_BLOCK = 24


@dataclass(frozen=True, eq=False)
class LearnedFragments:
    """`numbers` gives each cell's fragment, from 1. The other arrays are indexed by that number.

    `masses` is each fragment's audibility, `shares` (2 × fragments) each stream's part of it,
    `frames` its centre in time, and `purities` the length of its mean bond, which is 1 if it is
    all one talker's.
    """

    numbers: Array
    masses: Array
    shares: Array
    frames: Array
    purities: Array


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
    small = (np.bincount(numbers.ravel())[numbers] < _SMALLEST_CELLS) & (owners >= 0)
    shores = ndimage.binary_dilation(small) & (owners >= 0)
    numbers = np.where(small, watershed(depth, np.where(small, 0, numbers), mask=shores), numbers)
    return np.unique(numbers[owners[:, 0] >= 0], return_inverse=True)[1].reshape(ratemap.shape)


def find_fragments(
    streams: Streams, ratemap: Array, edges: Array, progress: Progress
) -> LearnedFragments:
    """Divide all cells into fragments, each of one owner and inside one group."""
    numbers = np.empty(ratemap.shape, np.int32)
    tables, count = [np.zeros((4 + BOND_SIZE, 1))], 1
    for first in range(0, len(edges) - 1, _GROUPS_PER_BLOCK):
        start, *cuts, stop = edges[first : first + _GROUPS_PER_BLOCK + 1]
        progress("Finding fragments", start / len(ratemap))
        block, frames = slice(start, stop), np.arange(start, stop)
        masks, bonds = streams.masks[:, block], streams.bonds[frames // FRAMES_PER_STEP]
        local = _segment(masks, ratemap[block], np.array(cuts, int) - start)
        numbers[block] = local + count
        weights = audibility(ratemap[block]) + 1e-6
        factors = (1, *masks, frames[:, None], *np.moveaxis(bonds, 2, 0))
        tables.append(
            np.array([np.bincount(local.ravel(), (weights * f).ravel()) for f in factors])
        )
        count += tables[-1].shape[1]
    table = np.hstack(tables)
    means = table[1:] / np.maximum(table[0], 1e-12)
    purities = np.linalg.norm(means[3:], axis=0)
    return LearnedFragments(numbers, table[0], means[:2], means[2].round().astype(int), purities)
