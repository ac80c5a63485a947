"""The grouping network's two streams, over a recording of any length."""

from dataclasses import dataclass

import numpy as np

from sfd_engine.basics import Array, Progress
from sfd_engine.features.grid import GRID
from sfd_engine.features.pieces import spans
from sfd_engine.features.scene import Scene, level_gain
from sfd_engine.features.spectrum import BIN_HZ, FRAMES_PER_STEP, TO_BINS, spectrum
from sfd_engine.models.networks import Networks

_CORE_FRAMES = 420
_MARGIN_FRAMES = 40
_GAIN_RANGE = (0.25, 8.0)
# Bins × pitches: turns the resolved harmonics into an autocorrelation.
_COMBS = np.cos(2 * np.pi * BIN_HZ[:, None] / np.geomspace(70, 400, 60)) * (BIN_HZ < 1200)[:, None]


@dataclass(frozen=True, eq=False)
class Streams:
    """`masks` is 2 × frames × channels. A stream follows one talker, but may swap to the other.

    `voices` and `pitches`, the salience of each pitch, are 2 × steps × size.
    `seams` maps each frame at which two pieces were joined to how
    well their overlap agreed, from 0 to 1.
    """

    masks: Array
    voices: Array
    pitches: Array
    female: Array
    seams: dict[int, float]


def audibility(ratemap: Array) -> Array:
    """How much a cell counts: the root of its amplitude, as in the grouping network's loss."""
    return ratemap * np.sqrt(ratemap)


def dispute(masks: Array) -> Array:
    """From 0 where a cell has one owner to 1 where the two talkers have half each."""
    return 4 * masks[0] * masks[1] / (masks[0] + masks[1] + 1e-6)


def turned(masks: Array, signs: Array) -> Array:
    """A pair of masks, exchanged in the frames whose sign is negative."""
    return np.where(signs[:, None] > 0, masks, masks[::-1])


def local_view(scene: Scene, frames: slice) -> tuple[Array, Array]:
    """The signal and ratemap of some frames at their own level, since talkers move about."""
    signal = scene.signal[frames.start * GRID.hop : frames.stop * GRID.hop]
    gain = np.float32(np.clip(level_gain(signal), *_GAIN_RANGE))
    return signal * gain, scene.ratemap[frames] * np.cbrt(gain)


def separate(
    scene: Scene, networks: Networks, progress: Progress, a_priori: bool = False
) -> Streams:
    """Run the networks piece by piece, turning each piece to continue the one before."""
    masks = np.zeros((2, scene.frame_count, GRID.channels), np.float32)
    first = scene.a_priori_mask() if a_priori else None
    voices, pitches, seams, sounding = [], [], {}, scene.sounding
    for span in spans(sounding.stop, _CORE_FRAMES, _MARGIN_FRAMES, sounding.start):
        progress("Separating the talkers", span.core.start / scene.frame_count)
        signal, ratemap = local_view(scene, span.frames)
        bins = spectrum(signal)
        if first is None:
            piece = networks.masks(ratemap, bins)
        else:
            piece = np.array([first[span.frames], ~first[span.frames]], np.float32)
        if span.core.start > sounding.start:
            shared = 2 * _MARGIN_FRAMES
            before = masks[:, span.frames.start :][:, :shared]
            agreement = _agreement(before, piece[:, :shared], ratemap[:shared])
            piece = piece[::-1] if agreement < 0 else piece
            seams[span.core.start] = abs(agreement)
        masks[:, span.core.start : span.frames.stop] = piece[:, span.inner.start :]
        vectors, female = networks.voices(ratemap, bins, piece)
        steps = slice(span.inner.start // FRAMES_PER_STEP, -(-span.inner.stop // FRAMES_PER_STEP))
        voices.append(vectors[:, steps].astype(np.float16))
        own = bins * (piece[:, ::FRAMES_PER_STEP] @ TO_BINS) ** 2
        salience = np.maximum(own[:, steps] @ _COMBS.astype(np.float32), 0) ** 2
        pitches.append(np.minimum(salience, 6e4).astype(np.float16))
    silent = (
        sounding.start // FRAMES_PER_STEP,
        (scene.frame_count - sounding.stop) // FRAMES_PER_STEP + 1,
    )
    padded = [np.pad(np.concatenate(x, 1), ((0, 0), silent, (0, 0))) for x in (voices, pitches)]
    return Streams(masks, padded[0], padded[1], female, seams)


def _agreement(one: Array, other: Array, ratemap: Array) -> float:
    """From -1 if two pairs of masks are each other's swap to 1 if they are equal; 0 in a pause."""
    weights = audibility(ratemap)
    product = (weights * (one[0] - one[1]) * (other[0] - other[1])).sum()
    return float(product / (weights.sum() + 0.05 * weights.size))
