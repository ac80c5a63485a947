"""Harmonic regions: the cells that follow one pitch or the other (sections 3.1 and 5)."""

import numpy as np
from scipy import ndimage

from sfd_engine.basics import Array
from sfd_engine.features.pieces import spans
from sfd_engine.fragments.numbering import joined
from sfd_engine.fragments.pitch_candidates import FULL_PERIODICITY, IS_ENVELOPE
from sfd_engine.fragments.pitch_tracks import Tracks

_DOMINANT = np.where(IS_ENVELOPE, 0.4, 0.7)
# A logistic regression on training mixtures gave these, for low and for envelope channels.
_FIT_WEIGHT = np.where(IS_ENVELOPE, 1.9, 1.0).astype(np.float32)
_PEAK_WEIGHT = np.where(IS_ENVELOPE, 0.35, 1.15).astype(np.float32)
_VOICING_WEIGHT = np.where(IS_ENVELOPE, 1.0, 1.4)
_SMOOTHING = 1.25  # frames and channels
_SMALLEST_CELLS = 8
_LONGEST_GLIDE = 0.06  # octaves per frame
_CROSSING = 0.06  # octaves
_BLOCK_FRAMES, _MARGIN_FRAMES = 3000, 10


def harmonic_regions(tracks: Tracks) -> Array:
    """1 or 2 where a channel has a dominant peak within 5% of that pitch, and otherwise 0.

    A channel that matches both pitches goes to the higher peak. Specks and holes of a few cells
    join what surrounds them, so that every piece is large enough to click.
    """
    first, second = tracks.periodicity[:, 0], tracks.periodicity[:, 1]
    dominant = np.maximum(first, second) > (_DOMINANT * FULL_PERIODICITY).astype(np.int8)
    regions = dominant * np.where(first > second, np.int8(1), np.int8(2))
    voiced = np.pad(tracks.voiced, ((0, 0), (1, 0)), constant_values=True)
    for span in spans(len(regions), _BLOCK_FRAMES, 0):
        filled = _without_specks(regions[span.core])
        regions[span.core] = filled * np.take_along_axis(voiced[span.core], filled, axis=1)
    return regions


def _without_specks(regions: Array) -> Array:
    pieces = joined(connected_pieces(regions), ndimage.label(regions == 0)[0])
    specks = np.bincount(pieces.ravel())[pieces] < _SMALLEST_CELLS
    if specks.all():
        return regions
    nearest = ndimage.distance_transform_edt(specks, return_distances=False, return_indices=True)
    return regions[tuple(nearest)]


def connected_pieces(regions: Array) -> Array:
    """A number for each connected piece of the two regions."""
    return joined(*(ndimage.label(regions == voice)[0] for voice in (1, 2)))


def harmonic_odds(tracks: Tracks, ratemap: Array) -> Array:
    """The log-odds that a cell is the first voice's and not the second's, as float16.

    A cell's neighbours have a say, by their level. The odds never favour an unvoiced talker.
    """
    odds, all_voiced = np.empty(ratemap.shape, np.float16), tracks.voiced
    for span in spans(len(ratemap), _BLOCK_FRAMES, _MARGIN_FRAMES):
        periodicity, voiced = tracks.periodicity[span.frames], all_voiced[span.frames]
        fit = -np.log(1.02 - np.abs(periodicity) / np.float32(FULL_PERIODICITY))
        level = ratemap[span.frames] ** 3 + np.float32(1e-6)
        near = ndimage.gaussian_filter((fit[:, 0] - fit[:, 1]) * level, _SMOOTHING)
        near /= ndimage.gaussian_filter(level, _SMOOTHING)
        peaks = (periodicity[:, 0] > 0).astype(np.float32) - (periodicity[:, 1] > 0)
        voicing = ndimage.gaussian_filter1d(voiced @ np.array([1.0, -1.0]), 2)[:, None]
        value = _FIT_WEIGHT * near + _PEAK_WEIGHT * peaks - _VOICING_WEIGHT * voicing
        odds[span.core] = (value * np.where(value > 0, voiced[:, :1], voiced[:, 1:]))[span.inner]
    return odds


def probability(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(np.asarray(log_odds, np.float32) / 2)


def continues(pitch_hz: Array) -> Array:
    """Whether each voice goes on from the frame before: no gap, no jump, and no crossing."""
    octaves = np.log2(pitch_hz)
    smooth = np.abs(np.diff(octaves, axis=0, prepend=np.nan)) < _LONGEST_GLIDE
    close = np.abs(octaves[:, 0] - octaves[:, 1]) < _CROSSING
    meets = np.diff(close.astype(int), prepend=0) > 0
    return smooth & ~meets[:, None]


def track_stretches(pitch_hz: Array) -> Array:
    """Frames × 2: a number for each unbroken stretch of a track, and 0 where it is unvoiced."""
    voiced = ~np.isnan(pitch_hz)
    starts = voiced & ~continues(pitch_hz)
    return np.cumsum(starts.T, dtype=np.int32).reshape(2, -1).T * voiced
