"""Cutting the two streams in time, wherever they may have swapped talkers."""

from dataclasses import dataclass

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.activity import windowed_mean
from sfd_engine.features.ratemap import cell_energy
from sfd_engine.features.spectrum import FRAMES_PER_STEP
from sfd_engine.fragments.streams import Streams, audibility

_SHORTEST_FRAMES = 24
_BLOCK_FRAMES = 6000
_SMOOTHING_FRAMES = 11
_QUIET = 0.04  # the audibility of a pause
_HOLD = 8.0
_HOLD_POWER = 1.0
_WIDE = 0.5


@dataclass(frozen=True, eq=False)
class Groups:
    """Between two `edges`, the fragments of each stream form a group.

    `holds` are the log-odds against a swap at each inner edge. `voices`, `masses` (audibility)
    and `energies` are summed over each stream's group: their first axes are 2 × groups.
    """

    edges: Array
    holds: Array
    voices: Array
    masses: Array
    energies: Array


def _frame_sums(masks: Array, ratemap: Array) -> Array:
    """For each frame: the audibility of each stream, its energy, and the audibility in dispute."""
    weights = audibility(ratemap)
    disputed = 4 * masks[0] * masks[1] / (masks[0] + masks[1] + 1e-6)
    return np.vstack(
        [
            (masks * weights).mean(2),
            (masks * cell_energy(ratemap)).sum(2),
            (disputed * weights).mean(1),
        ]
    )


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
    masses, energies, disputed = sums[:2], sums[2:4], sums[4]

    def continuity(frames: int) -> Array:
        heard = windowed_mean(masses.sum(0), frames)
        return (heard - windowed_mean(disputed, frames)) / (heard + _QUIET)

    local = continuity(_SMOOTHING_FRAMES)
    cuts = _cuts(local, list(streams.seams))
    holds = (
        _HOLD
        * np.maximum((1 - _WIDE) * local[cuts] + _WIDE * continuity(41)[cuts], 0) ** _HOLD_POWER
    )
    holds = np.minimum(holds, [_HOLD * streams.seams.get(cut, 1.0) for cut in cuts.tolist()])
    starts = np.array([0, *cuts])
    return Groups(
        edges=np.append(starts, len(ratemap)),
        holds=holds,
        voices=np.add.reduceat(streams.voices, starts // FRAMES_PER_STEP, 1, np.float32),
        masses=np.add.reduceat(masses, starts, 1),
        energies=np.add.reduceat(energies, starts, 1),
    )
