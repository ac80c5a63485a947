"""Pitch candidates: peaks of the summary autocorrelation, and each channel's fit to them.

The paper sums the low channels as they are. Here every channel counts, by its level and by a
sharpened correlation that favours short lags, which keeps subharmonics down. Half of the
candidates are sought after cancelling what the strongest one explains.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from sfd_engine.basics import Array, Progress, no_progress
from sfd_engine.features.correlogram import FIRST_ENVELOPE_CHANNEL, LAG_COUNT, correlogram
from sfd_engine.features.grid import GRID
from sfd_engine.features.pieces import spans

CANDIDATE_COUNT = 8
#: A periodicity of 1 is stored as this, to keep an hour of them small.
FULL_PERIODICITY = 127
IS_ENVELOPE = np.arange(GRID.channels) >= FIRST_ENVELOPE_CHANNEL

_SHORTEST_LAG = 20  # 400 Hz
_MATCH = 0.05
_STEEPNESS = np.where(IS_ENVELOPE, 0.5, 1.0).astype(np.float32)
_LAG_BIAS = (60 / np.arange(LAG_COUNT, dtype=np.float32).clip(1)) ** 0.27
_CHANNEL_GAIN = np.where(IS_ENVELOPE, 1.4, (GRID.centre_hz / 80).clip(0, 1) ** 2).astype(np.float32)
_BLOCK_FRAMES = 300
_F = np.float32


@dataclass(frozen=True, eq=False)
class Candidates:
    """`pitch_hz` is frames × candidates, and NaN where a frame has fewer.

    `periodicity` (that × channels, int8) is each channel's correlation at the candidate's period.
    It is negated if the channel has no peak within 5% of that period.
    `explained[t, i, j]` is how much of the frame's `weight` two candidates account for together;
    the last index stands for no pitch.
    """

    pitch_hz: Array
    periodicity: Array
    explained: Array
    weight: Array


def pitch_candidates(
    signal: Array, ratemap: Array, progress: Progress = no_progress, given_hz: Array | None = None
) -> Candidates:
    """Find the candidates of every frame, or take the `given_hz` (frames × any) as them."""
    frame_count = len(ratemap)
    lags = np.full((frame_count, CANDIDATE_COUNT), np.nan, _F)
    if given_hz is not None:
        lags = np.clip(GRID.rate_hz / given_hz, _SHORTEST_LAG, LAG_COUNT - 2).astype(_F)
    count = lags.shape[1]
    periodicity = np.zeros((frame_count, count, GRID.channels), np.int8)
    explained = np.empty((frame_count, count + 1, count + 1), _F)
    for span in spans(frame_count, _BLOCK_FRAMES, 0):
        block = span.core
        progress("Finding pitches", block.start / frame_count)
        acf, weights = correlogram(signal, block), ratemap[block] * _CHANNEL_GAIN
        if given_hz is None:
            _pick_peaks(acf, weights, _STEEPNESS, _LAG_BIAS, lags[block])
        periodicity[block], explained[block] = _fit_channels(acf, weights, lags[block])
    return Candidates(GRID.rate_hz / lags, periodicity, explained, ratemap @ _CHANNEL_GAIN)


def _fit_channels(acf: Array, weights: Array, lags: Array) -> tuple[Array, Array]:
    found = ~np.isnan(lags)
    nearest = np.rint(np.where(found, lags, 0)).astype(int).clip(_SHORTEST_LAG, LAG_COUNT - 2)
    offset = np.where(found, lags - nearest, 0).astype(_F)[..., None]
    frame = np.arange(len(acf))[:, None]
    left, middle, right = (acf[frame, nearest + step] for step in (-1, 0, 1))
    fit = middle + offset / 2 * (right - left + offset * (right + left - 2 * middle))
    fit = np.clip(fit, 0, 1) * found[..., None]
    reach = np.maximum(1, np.rint(_MATCH * nearest).astype(int))
    early, late = nearest - reach, np.minimum(nearest + reach, LAG_COUNT - 2)
    rises = acf[frame, early] >= acf[frame, early - 1]
    falls = acf[frame, late] >= acf[frame, late + 1]
    sharp = np.square(np.square(1 - (1 - fit) * _STEEPNESS))
    evidence = weights[:, None] * (_LAG_BIAS[nearest] * found)[..., None] * sharp
    evidence = np.pad(evidence, ((0, 0), (0, 1), (0, 0)))
    explained = np.maximum(evidence[:, :, None], evidence[:, None]) @ np.ones(GRID.channels, _F)
    return np.rint(FULL_PERIODICITY * np.where(rises & falls, fit, -fit)), explained


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _pick_peaks(acf: Array, weights: Array, steepness: Array, bias: Array, lags: Array) -> None:
    frames, lag_count, channels = acf.shape
    evidence = np.zeros((lag_count, channels), _F)  # row 0 stays empty
    summary = np.zeros(lag_count, _F)
    taken = np.zeros(lag_count, _F)
    for t in range(frames):
        for lag in range(_SHORTEST_LAG - 1, lag_count):
            taken[lag], scale, row = 0, bias[lag], evidence[lag]
            for c in range(channels):
                x = max(_F(0), _F(1) - (_F(1) - acf[t, lag, c]) * steepness[c])
                row[c] = weights[t, c] * scale * (x * x) * (x * x)
        strongest = 0
        for k in range(CANDIDATE_COUNT):
            if k % (CANDIDATE_COUNT // 2) == 0:
                for lag in range(_SHORTEST_LAG - 1, lag_count):
                    total = _F(0)
                    for c in range(channels):
                        own, cancelled = evidence[lag, c], evidence[strongest, c]
                        total += own if own > cancelled else cancelled
                    summary[lag] = total
            best = 0
            for lag in range(_SHORTEST_LAG, lag_count - 1):
                is_peak = summary[lag - 1] < summary[lag] >= summary[lag + 1]
                if is_peak and summary[lag] > summary[best] and not taken[lag]:
                    best = lag
            if best:
                taken[best - 1] = taken[best] = taken[best + 1] = 1
                rise, fall = summary[best] - summary[best - 1], summary[best] - summary[best + 1]
                lags[t, k] = best + 0.5 * (rise - fall) / (abs(rise) + abs(fall) + 1e-9)
                strongest = strongest if k else best
