"""The grouping network's two streams, over a recording of any length."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import orthogonal_procrustes
from threadpoolctl import ThreadpoolController

from sfd_engine.basics import Array, Progress
from sfd_engine.features.grid import GRID
from sfd_engine.features.pieces import spans
from sfd_engine.features.scene import Scene, level_gain
from sfd_engine.features.spectrum import (
    FRAMES_PER_STEP,
    PITCH_COMBS,
    PITCHES_HZ,
    TO_BINS,
    spectrum,
    steps_of,
)
from sfd_engine.fragments.hearing import BOND_SIZE, audibility, hear
from sfd_engine.models.networks import Networks, VoiceSpace

_CORE_FRAMES = 420
_MARGIN_FRAMES = 40
_GAIN_RANGE = (0.25, 8.0)
_MOST_SALIENT = 245.0  # its square fits in 16 bits


@dataclass(frozen=True, eq=False)
class Streams:
    """`masks` is 2 × frames × channels. A stream follows one talker, but may swap to the other.

    `bonds` is steps × channels × size: see `Networks.streams`.
    `voices` and `pitches`, the salience of each pitch, are 2 × steps × size.
    `seams` maps each frame at which two pieces were joined to how
    well their overlap agreed, from 0 to 1.
    """

    masks: Array
    bonds: Array
    voices: Array
    pitches: Array
    space: VoiceSpace
    seams: dict[int, float]


def turned(masks: Array, signs: Array) -> Array:
    """A pair of masks, exchanged in the frames whose sign is negative."""
    return np.where(signs[:, None] > 0, masks, masks[::-1])


def local_view(scene: Scene, frames: slice) -> tuple[Array, Array]:
    """The signal and ratemap of some frames at their own level, since talkers move about."""
    signal = scene.signal[frames.start * GRID.hop : frames.stop * GRID.hop]
    gain = np.float32(np.clip(level_gain(signal), *_GAIN_RANGE))
    return signal * gain, scene.ratemap[frames] * np.cbrt(gain)


# Idle BLAS threads spin, and would take the core that a second hearing needs.
@ThreadpoolController().wrap(limits=1, user_api="blas")
def separate(
    scene: Scene, networks: Networks, progress: Progress, a_priori: bool = False
) -> Streams:
    """Run the networks piece by piece, turning each piece to continue the one before."""
    masks = np.zeros((2, scene.frame_count, GRID.channels), np.float32)
    step_count = steps_of(slice(0, scene.frame_count)).stop
    bonds = np.zeros((step_count, GRID.channels, BOND_SIZE), np.float16)
    pitches = np.zeros((2, step_count, len(PITCHES_HZ)), np.float16)
    first = scene.a_priori_mask() if a_priori else None
    seams, sounding = {}, scene.sounding
    for span in spans(sounding.stop, _CORE_FRAMES, _MARGIN_FRAMES, sounding.start):
        progress("Separating the talkers", span.core.start / scene.frame_count)
        signal, ratemap = local_view(scene, span.frames)
        bins = spectrum(signal)
        if first is None:
            piece, bond = hear(networks, signal, ratemap, bins)
        else:
            piece = np.array([first[span.frames], ~first[span.frames]], np.float32)
            bond = np.zeros((len(bins), *bonds.shape[1:]), np.float32)
        vectors, space = networks.voices(ratemap, bins, piece)
        steps, inner = steps_of(span.frames), steps_of(span.inner).start
        if span.core.start == sounding.start:
            voices = np.zeros((2, step_count, vectors.shape[2]), np.float16)
        else:
            shared = 2 * _MARGIN_FRAMES
            before = masks[:, span.frames.start :][:, :shared]
            agreement = _agreement(before, piece[:, :shared], ratemap[:shared])
            if agreement < 0:
                piece, vectors = piece[::-1], vectors[::-1]
            seams[span.core.start] = abs(agreement)
            bond = _continuing(bond, bonds[steps][: shared // FRAMES_PER_STEP])
        masks[:, span.core.start : span.frames.stop] = piece[:, span.inner.start :]
        steps = slice(steps.start + inner, steps.stop)
        bonds[steps], voices[:, steps] = bond[inner:], vectors[:, inner:]
        own = bins * (piece[:, ::FRAMES_PER_STEP] @ TO_BINS) ** 2
        pitches[:, steps] = np.clip(own[:, inner:] @ PITCH_COMBS, 0, _MOST_SALIENT) ** 2
    return Streams(masks, bonds, voices, pitches, space, seams)


def _continuing(bonds: Array, before: Array) -> Array:
    """Bonds rotated so that their first steps are as near as can be to `before`."""
    pair = (x.reshape(-1, BOND_SIZE).astype(np.float32) for x in (bonds[: len(before)], before))
    return bonds @ orthogonal_procrustes(*pair)[0]


def _agreement(one: Array, other: Array, ratemap: Array) -> float:
    """From -1 if two pairs of masks are each other's swap to 1 if they are equal; 0 in a pause."""
    weights = audibility(ratemap)
    product = (weights * (one[0] - one[1]) * (other[0] - other[1])).sum()
    return float(product / (weights.sum() + 0.05 * weights.size))
