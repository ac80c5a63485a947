"""One piece as the grouping network hears it, with a second hearing where it is in doubt."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import soxr

from sfd_engine.basics import Array
from sfd_engine.features import ratemap as ratemaps
from sfd_engine.features.grid import GRID
from sfd_engine.features.spectrum import FRAMES_PER_STEP, spectrum
from sfd_engine.models.networks import Networks

BOND_SIZE = 4
#: Each speed is tried if more than this share of the piece is in dispute.
SPEEDS = {0.9: 0.4, 1.1: 0.5}


def audibility(ratemap: Array) -> Array:
    """How much a cell counts: the root of its amplitude, as in the grouping network's loss."""
    return ratemap * np.sqrt(ratemap)


def dispute(masks: Array) -> Array:
    """From 0 where a cell has one owner to 1 where the two talkers have half each."""
    return 4 * masks[0] * masks[1] / (masks[0] + masks[1] + 1e-6)


def _sampled(values: Array, positions: Array, axis: int) -> Array:
    """Linear interpolation along an axis, held at the ends."""
    positions = np.clip(positions, 0, values.shape[axis] - 1)
    low, high = (values.take(f(positions).astype(int), axis) for f in (np.floor, np.ceil))
    share = (positions % 1).astype(np.float32).reshape(-1, *[1] * (values.ndim - axis - 1))
    return low + share * (high - low)


def _at_speed(networks: Networks, signal: Array, speed: float) -> tuple[Array, Array]:
    """The masks and bonds of the signal played at another speed, put back on its own cells."""
    played = soxr.resample(signal, GRID.rate_hz * speed, GRID.rate_hz)
    masks, bonds = networks.streams(ratemaps.ratemap(played), spectrum(played))
    frames = (np.arange(GRID.frame_count(len(signal))) + 0.5) / speed - 0.5
    channels = GRID.channel(GRID.centre_hz * speed)
    return (
        _sampled(_sampled(masks, frames, 1), channels, 2),
        _sampled(_sampled(bonds, frames[::FRAMES_PER_STEP] / FRAMES_PER_STEP, 0), channels, 1),
    )


def main_bonds(bonds: Array, ratemap: Array) -> Array:
    """Bonds of `BOND_SIZE` whose products are as near as can be to those of the given ones."""
    bonds = np.pad(bonds, ((0, 0), (0, 0), (0, max(0, BOND_SIZE - bonds.shape[2]))))
    flat = bonds.reshape(-1, bonds.shape[2])
    gram = (flat.T * audibility(ratemap[::FRAMES_PER_STEP]).ravel()) @ flat
    return bonds @ np.linalg.eigh(gram)[1][:, -BOND_SIZE:]


def hear(networks: Networks, signal: Array, ratemap: Array, bins: Array) -> tuple[Array, Array]:
    """Masks and bonds. At other speeds the network makes other mistakes, which average out."""
    hearings = [networks.streams(ratemap, bins)]
    weights = audibility(ratemap)
    disputed = (dispute(hearings[0][0]) * weights).sum()
    speeds = [speed for speed, share in SPEEDS.items() if disputed > share * weights.sum()]
    with ThreadPoolExecutor() as pool:
        hearings += pool.map(lambda speed: _at_speed(networks, signal, speed), speeds)
    masks, bonds = zip(*hearings, strict=True)
    # The main axis of their leanings tells which hearings have the talkers in the same order.
    leans = np.array([((pair[0] - pair[1]) * np.sqrt(weights)).ravel() for pair in masks])
    axis = np.linalg.eigh(leans @ leans.T)[1][:, -1]
    turned = [p if x * axis[0] >= 0 else p[::-1] for p, x in zip(masks, axis, strict=True)]
    return np.mean(turned, 0), main_bonds(np.dstack(bonds) / len(bonds) ** 0.5, ratemap)
