"""Inharmonic fragments: watershed regions, grouped by common onset (section 3.2)."""

import numpy as np
from scipy import ndimage
from skimage.morphology import local_maxima, reconstruction
from skimage.segmentation import watershed

from sfd_engine.basics import Array, Progress, no_progress
from sfd_engine.features.pieces import spans
from sfd_engine.features.ratemap import cell_level_db
from sfd_engine.fragments.numbering import renumbered
from sfd_engine.search.missing_data import extents

_QUIETEST_DB = -35.0
_SMOOTHING = 1.0  # frames and channels
_SMALLEST_CELLS = 30
_BLOCK_FRAMES = 1000
_NEIGHBOURS = ndimage.generate_binary_structure(2, 1)


def watershed_fragments(
    ratemap: Array, region: Array, depth_db: float, progress: Progress = no_progress
) -> Array:
    """Number the peaks of energy in a region, with the slopes around each.

    A trough less than `depth_db` below a peak does not divide it from a higher one. Near silence
    and islands of a few cells get no number.
    """
    numbers, count = np.zeros(ratemap.shape, np.int32), 0
    for span in spans(len(ratemap), _BLOCK_FRAMES, 0):
        progress("Finding fragments", span.core.start / len(ratemap))
        level_db = cell_level_db(ratemap[span.core])
        inside = region[span.core] & (level_db > _QUIETEST_DB)
        if inside.any():
            block = _flood(ndimage.gaussian_filter(level_db, _SMOOTHING), inside, depth_db)
            numbers[span.core] = np.where(block > 0, block + count, 0)
            count += block.max()
    return numbers


def group_onsets(numbers: Array) -> Array:
    """Join the fragments that start in the same frame."""
    starts = extents(numbers - 1)[0]
    return renumbered(np.append(0, starts + 1))[numbers]


def _flood(level_db: Array, region: Array, depth_db: float) -> Array:
    floor_db = level_db.min() - depth_db - 1
    level_db = np.where(region, level_db, floor_db)
    domes = reconstruction(
        np.maximum(level_db - depth_db, floor_db), level_db, footprint=_NEIGHBOURS
    )
    peaks = ndimage.label(local_maxima(domes, footprint=_NEIGHBOURS) & region)[0]
    numbers = watershed(-level_db, peaks, mask=region)
    large = np.bincount(numbers.ravel())[numbers] >= _SMALLEST_CELLS
    return renumbered(watershed(-level_db, numbers * large, mask=region))
