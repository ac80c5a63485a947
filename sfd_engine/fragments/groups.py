"""Cutting the two streams in time, wherever they may have swapped talkers."""

from dataclasses import dataclass

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.activity import windowed_mean
from sfd_engine.features.ratemap import cell_energy
from sfd_engine.features.spectrum import FRAMES_PER_STEP
from sfd_engine.fragments.hearing import audibility, dispute
from sfd_engine.fragments.streams import Streams
from sfd_engine.models.embeddings import unit

_SHORTEST_FRAMES = 24
_BLOCK_FRAMES = 6000
_SMOOTHING_FRAMES = 11
_QUIET = 0.04  # the audibility of a pause
_PITCH_STEPS = 15
_WIDE_FRAMES = 81
# A logistic regression on whether the streams truly swap: see benchmarks/group_search.py.
_BIAS, _CUE_WEIGHTS = 5.6, np.array([1.07, 0.65, 0.84])
_SEAM_HOLD = 12.0  # at most, where two pieces agree in full


@dataclass(frozen=True, eq=False)
class Groups:
    """Between two `edges`, the fragments of each stream form a group.

    `holds` are the log-odds against a swap at each inner edge. They come from its `cues`: the
    network's sureness near it and around it, and the continuity of pitch.
    The other arrays are sums over each group, and their first axes are 2 × groups. `masses` is
    audibility, and `owned` the part of it in cells that are mostly that stream's. `dispute` is
    the share of all the speech that the network gave to neither talker clearly.
    """

    edges: Array
    holds: Array
    voices: Array
    masses: Array
    owned: Array
    energies: Array
    cues: Array
    dispute: float


def by_talker(values: Array, signs: Array) -> Array:
    """Sums over the groups for each talker. A sign of +1 gives the first stream to the first."""
    groups, first = np.arange(len(signs)), (signs < 0).astype(int)
    return np.array([values[first, groups].sum(0), values[1 - first, groups].sum(0)])


def _pitch_continuity(pitches: Array, cut: int) -> float:
    """From -1 if the pitches cross over at a cut to 1 if they run on."""
    step = cut // FRAMES_PER_STEP
    before = unit(pitches[:, max(0, step - _PITCH_STEPS) : step].sum(1, np.float32))
    after = unit(pitches[:, step : step + _PITCH_STEPS].sum(1, np.float32))
    return float((before[0] - before[1]) @ (after[0] - after[1])) / 2


def _frame_sums(masks: Array, ratemap: Array) -> Array:
    """For each frame: each stream's mass, owned mass and energy, and then the mass in dispute."""
    weights = audibility(ratemap)
    heard = masks * weights
    disputed = dispute(masks) * weights
    energies = (masks * cell_energy(ratemap)).sum(2)
    return np.vstack([heard.mean(2), (heard * (masks > 0.5)).mean(2), energies, disputed.mean(1)])


def _cuts(continuity: Array, seams: list[int]) -> Array:
    """The seams, and then the dips in continuity, deepest first, that leave no group too short."""
    steps = continuity[::FRAMES_PER_STEP]
    dips = 1 + np.flatnonzero((steps[1:-1] < steps[:-2]) & (steps[1:-1] <= steps[2:]))
    taken = np.zeros(len(continuity), bool)
    taken[:_SHORTEST_FRAMES] = taken[-_SHORTEST_FRAMES:] = True
    cuts = []
    for frame in [*seams, *(FRAMES_PER_STEP * dips[np.argsort(steps[dips], kind="stable")])]:
        if not taken[frame]:
            cuts.append(frame)
            taken[frame - _SHORTEST_FRAMES + 1 : frame + _SHORTEST_FRAMES] = True
    return np.sort(np.array(cuts, int))


def find_groups(streams: Streams, ratemap: Array) -> Groups:
    """Cut where the network is unsure, or where both talkers pause."""
    blocks = [slice(t, t + _BLOCK_FRAMES) for t in range(0, len(ratemap), _BLOCK_FRAMES)]
    sums = np.hstack([_frame_sums(streams.masks[:, block], ratemap[block]) for block in blocks])
    masses, owned, energies, disputed = sums[:2], sums[2:4], sums[4:6], sums[6]

    def continuity(frames: int) -> Array:
        heard = windowed_mean(masses.sum(0), frames)
        return (heard - windowed_mean(disputed, frames)) / (heard + _QUIET)

    local = continuity(_SMOOTHING_FRAMES)
    cuts = _cuts(local, list(streams.seams))
    sureness = np.log(np.maximum([local[cuts], continuity(_WIDE_FRAMES)[cuts]], 0) + 0.02)
    pitch = [_pitch_continuity(streams.pitches, cut) for cut in cuts]
    cues = np.vstack([sureness, 2 * np.array(pitch)]).T
    seams = [_SEAM_HOLD * streams.seams.get(cut, np.inf) for cut in cuts.tolist()]
    holds = np.minimum(_BIAS + cues @ _CUE_WEIGHTS, seams)
    starts = np.array([0, *cuts])
    voices = np.split(streams.voices, cuts // FRAMES_PER_STEP, 1)  # reduceat would copy them all
    return Groups(
        edges=np.append(starts, len(ratemap)),
        holds=holds,
        cues=cues,
        dispute=float(disputed.sum() / (masses.sum() + 1e-9)),
        voices=np.stack([part.sum(1, np.float32) for part in voices], 1),
        masses=np.add.reduceat(masses, starts, 1),
        owned=np.add.reduceat(owned, starts, 1),
        energies=np.add.reduceat(energies, starts, 1),
    )
