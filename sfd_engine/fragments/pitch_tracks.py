"""Up to two pitches in each frame, chosen among the candidates so that both run smoothly."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from sfd_engine.basics import Array, Progress, no_progress
from sfd_engine.features.pieces import spans
from sfd_engine.features.scene import Scene
from sfd_engine.fragments.pitch_candidates import FULL_PERIODICITY, Candidates, pitch_candidates

# Costs are in shares of a typical frame's weight, and distances in octaves.
_TYPICAL_WEIGHT = 30.0
_LEVELLING = 0.675  # 1 would give quiet frames as much say as loud ones
_SECOND_THRESHOLD = 0.5  # of the first pitch's
_FREE_GLIDE = 0.0135
_GLIDE_COST = 0.9
_ONSET_COST = 0.08
_UNISON = 0.03
_OCTAVE_COST = 0.04  # a second pitch one octave from the first is usually its ghost
_STRAY_COST = 0.176  # per squared octave from the voice's centre, up to one
_DEEP_HZ, _DEEP_COST = 90.0, 0.3  # a deep pitch is often a subharmonic that two voices share
_RULED_OUT = 1e3
_CLEAN_THRESHOLD = 0.14
_CLEAR_FIT, _CLEAR_MISS, _CLEAR_WEIGHT = 0.8, 0.5, 1.2
_LEAST_OVERLAP, _LEAST_OVERLAP_FRAMES = 0.045, 6  # a share of the voiced frames, and a number
_LEAST_TURN, _LEAST_TURN_FRAMES = 0.05, 60
_FAR_APART = 0.65
_BLOCK_FRAMES, _MARGIN_FRAMES = 3000, 100


@dataclass(frozen=True, eq=False)
class Tracks:
    """`pitch_hz` is frames × 2 voices, NaN where unvoiced. `periodicity` is as in `Candidates`."""

    pitch_hz: Array
    periodicity: Array

    @property
    def voiced(self) -> Array:
        return ~np.isnan(self.pitch_hz)

    @property
    def centres_hz(self) -> Array:
        """Each voice's median pitch, or NaN if it has none."""
        own = (hz[~np.isnan(hz)] for hz in self.pitch_hz.T)
        return np.array([np.median(hz) if len(hz) else np.nan for hz in own])

    def exchanged(self, where: Array | bool) -> "Tracks":
        """The voices change places in some frames, or in all."""
        swap = np.broadcast_to(where, len(self.pitch_hz))[:, None]
        return Tracks(
            np.where(swap, self.pitch_hz[:, ::-1], self.pitch_hz),
            np.where(swap[..., None], self.periodicity[:, ::-1], self.periodicity),
        )

    def only(self, frames: Array) -> "Tracks":
        """Unvoiced outside some frames."""
        pitch_hz = np.where(frames[:, None], self.pitch_hz, np.float32(np.nan))
        return Tracks(pitch_hz, self.periodicity * frames[:, None, None])


def estimated_tracks(scene: Scene, threshold: float, progress: Progress = no_progress) -> Tracks:
    """The low and the high pitch cluster. A lone talker is the first voice.

    A first pass finds the two clusters, and a second keeps each voice near its own.
    """
    candidates = pitch_candidates(scene.signal, scene.ratemap, progress)
    rough = _track(candidates, threshold)
    clear_hz = np.where(_clear(rough, scene.ratemap), rough.pitch_hz, np.nan)
    centres_hz = _two_centres(clear_hz)
    if centres_hz is None:
        return _lone_track(candidates, threshold, clear_hz)
    return _track(candidates, threshold, centres_hz)


def clean_pitch(signal: Array, ratemap: Array) -> Array:
    """The pitch of one talker in each frame, or NaN."""
    candidates = pitch_candidates(signal, ratemap)
    rough = _track(candidates, _CLEAN_THRESHOLD, alone=True)
    return _lone_track(candidates, _CLEAN_THRESHOLD, rough.pitch_hz).pitch_hz[:, 0]


def a_priori_tracks(scene: Scene, progress: Progress = no_progress) -> Tracks:
    """The pitches of the clean sources, and how the mixture's channels fit them (section 4.2)."""
    pitch_hz = np.stack(list(map(clean_pitch, scene.source_signals, scene.source_ratemaps)), 1)
    fit = pitch_candidates(scene.signal, scene.ratemap, progress, pitch_hz)
    return Tracks(pitch_hz, fit.periodicity)


def _clear(tracks: Tracks, ratemap: Array) -> Array:
    """Frames × 2: where a pitch alone explains some strong cells, as a chance peak never does."""
    fits = tracks.periodicity > _CLEAR_FIT * FULL_PERIODICITY
    misses = np.abs(tracks.periodicity) < _CLEAR_MISS * FULL_PERIODICITY
    own = [ratemap.sum(axis=1, where=fits[:, i] & misses[:, 1 - i]) for i in range(2)]
    return np.stack(own, axis=1) > _CLEAR_WEIGHT


def _two_centres(pitch_hz: Array) -> Array | None:
    """None for one talker: two would either overlap or take turns at very different pitches."""
    octaves = np.sort(np.log2(pitch_hz), axis=1)
    every, both = octaves[~np.isnan(octaves)], octaves[~np.isnan(octaves[:, 1])]
    if len(every) < _LEAST_TURN_FRAMES:
        return None
    overlap = max(_LEAST_OVERLAP_FRAMES, _LEAST_OVERLAP * (len(every) - len(both)))
    overlapping = len(both) >= overlap
    centres = np.median(both, axis=0) if overlapping else np.percentile(every, [10, 90])
    for _ in range(3):
        high = every > centres.mean()
        if high.any() and not high.all():
            centres = np.array([np.median(every[~high]), np.median(every[high])])
    turn = min(high.sum(), (~high).sum())
    in_turns = np.ptp(centres) > _FAR_APART and turn > _LEAST_TURN_FRAMES + _LEAST_TURN * len(every)
    return 2**centres if overlapping or in_turns else None


def _lone_track(candidates: Candidates, threshold: float, rough_hz: Array) -> Tracks:
    heard_hz = rough_hz[~np.isnan(rough_hz)]
    centres_hz = np.full(2, np.median(heard_hz)) if len(heard_hz) else None
    return _track(candidates, threshold, centres_hz, alone=True)


def _track(
    candidates: Candidates, threshold: float, centres_hz: Array | None = None, alone: bool = False
) -> Tracks:
    frame_count, count = candidates.pitch_hz.shape
    chosen = np.empty((frame_count, 2), np.int64)
    for span in spans(frame_count, _BLOCK_FRAMES, _MARGIN_FRAMES):
        octaves = np.nan_to_num(np.log2(candidates.pitch_hz[span.frames]))
        scores = _pair_scores(candidates, span.frames, octaves, threshold)
        costs = np.zeros((2, len(octaves), count + 1), np.float32)
        depth = np.maximum(np.log2(_DEEP_HZ) - octaves, 0)
        costs[:, :, :count] = np.where(octaves == 0, _RULED_OUT, _DEEP_COST * depth)
        costs[1, :, :count] += _RULED_OUT * alone
        if centres_hz is not None:
            stray = np.minimum((octaves - np.log2(centres_hz)[:, None, None]) ** 2, 1)
            costs[:, :, :count] += _STRAY_COST * stray
        scores -= costs[0, :, :, None] + costs[1, :, None]
        back = np.empty((len(scores), 2, count + 1, count + 1), np.int8)
        pairs = np.empty((len(scores), 2), np.int64)
        _best_pairs(scores, _move_costs(octaves), np.zeros(back.shape[1:]), back, pairs)
        chosen[span.core] = pairs[span.inner]
    voiced, picked = chosen < count, (np.arange(frame_count)[:, None], chosen % count)
    return Tracks(
        np.where(voiced, candidates.pitch_hz[picked], np.float32(np.nan)),
        candidates.periodicity[picked] * voiced[..., None],
    )


def _pair_scores(candidates: Candidates, frames: slice, octaves: Array, threshold: float) -> Array:
    weight = candidates.weight[frames, None, None] + 1  # a floor, so that faint hum is no pitch
    needed = np.full(candidates.explained.shape[1:], (1 + _SECOND_THRESHOLD) * threshold)
    needed[-1], needed[:, -1], needed[-1, -1] = threshold, threshold, 0
    scale = weight**_LEVELLING * _TYPICAL_WEIGHT ** (1 - _LEVELLING)
    scores = ((candidates.explained[frames] - needed * weight) / scale).astype(np.float32)
    apart = np.abs(octaves[:, :, None] - octaves[:, None])
    scores[:, :-1, :-1] -= _RULED_OUT * (apart < _UNISON) + _OCTAVE_COST * (
        abs(apart - 1) < _UNISON
    )
    return scores


def _move_costs(octaves: Array) -> Array:
    """Frames × a voice's candidate × its candidate in the frame before."""
    costs = np.full((len(octaves), *[octaves.shape[1] + 1] * 2), _ONSET_COST, np.float32)
    glides = np.maximum(np.abs(octaves[1:, :, None] - octaves[:-1, None]) - _FREE_GLIDE, 0)
    costs[1:, :-1, :-1] = np.minimum(_GLIDE_COST * glides, 2 * _ONSET_COST)
    costs[:, -1, -1] = 0
    return costs


@njit(cache=True, nogil=True)
def _best_pairs(scores: Array, moves: Array, totals: Array, back: Array, pairs: Array) -> None:
    """Viterbi over pairs of candidates. Each half step moves one voice and transposes the table."""
    frames, count = scores.shape[:2]
    for t in range(frames):
        for voice in range(2):
            for new in range(count):
                for other in range(count):
                    best, at = -np.inf, 0
                    for old in range(count):
                        total = totals[voice, old, other] - moves[t, new, old]
                        if total > best:
                            best, at = total, old
                    totals[1 - voice, other, new] = best + voice * scores[t, other, new]
                    back[t, voice, other, new] = at
    first, second = 0, 0
    for i in range(count):
        for j in range(count):
            if totals[0, i, j] > totals[0, first, second]:
                first, second = i, j
    for t in range(frames - 1, -1, -1):
        pairs[t, 0], pairs[t, 1] = first, second
        second = back[t, 1, first, second]
        first = back[t, 0, second, first]
