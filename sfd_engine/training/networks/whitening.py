"""The last step of training the voice network: turning down what varies within one speaker."""

import numpy as np
import torch

from sfd_engine.basics import Array, Progress
from sfd_engine.features.grid import GRID
from sfd_engine.features.ratemap import ratemap
from sfd_engine.features.scene import level_gain
from sfd_engine.features.spectrum import spectrum
from sfd_engine.training.networks.layers import VOICE_SIZE, Voice
from sfd_engine.training.networks.mixtures import Mixer
from sfd_engine.training.networks.speakers import Speaker, speak

_SAMPLES = GRID.samples(2.4)
_PAIRS_PER_SPEAKER = 10
_SHRINKAGE = 0.2


def _vectors(voice: Voice, rng: np.random.Generator, pair: list[Speaker]) -> Array:
    """The mean vectors of two unaltered speakers at once, heard through their true shares."""
    signals = np.array([np.resize(speak(rng, s, _SAMPLES).signal, _SAMPLES) for s in pair])
    signals *= level_gain(signals.sum(0))
    levels = np.array([ratemap(signal) for signal in signals]) ** 4
    mixture = signals.sum(0)
    inputs = [ratemap(mixture)] * 2, [spectrum(mixture)] * 2, levels / (levels.sum(0) + 1e-4)
    weights, vectors = voice.steps(*(torch.from_numpy(np.array(x)) for x in inputs))
    return ((weights * vectors).sum(1) / weights.sum(1)).numpy()


@torch.no_grad()
def whiten(voice: Voice, mixer: Mixer, seed: int, progress: Progress) -> None:
    """Centre the vectors and normalise their within-speaker covariance, in the output layer."""
    rng = np.random.default_rng(seed)
    count = _PAIRS_PER_SPEAKER * len(mixer.voice_numbers)
    speakers, found = [], []
    for done in range(count):
        progress("Calibrating the voices", done / count)
        pair = mixer.pair(rng)
        for speaker, vector in zip(pair, _vectors(voice, rng, pair), strict=True):
            if speaker.name in mixer.voice_numbers:
                speakers.append(speaker)
                found.append(vector)
    if not found:
        return
    vectors = np.array(found, np.float64)
    owners = np.unique([speaker.name for speaker in speakers], return_inverse=True)[1]
    means = np.array([vectors[owners == owner].mean(0) for owner in range(owners.max() + 1)])
    variances, axes = np.linalg.eigh(np.cov((vectors - means[owners]).T))
    transform = axes / np.sqrt((variances + _SHRINKAGE * variances.mean()) * VOICE_SIZE)
    centre = vectors.mean(0)
    weight, bias = voice.head.weight[1:], voice.head.bias[1:]
    weight.copy_(torch.from_numpy(transform.T @ weight.numpy()))
    bias.copy_(torch.from_numpy((bias.numpy() - centre) @ transform))
    # The direction of female voices, by ridge regression in the new space.
    white = (vectors - centre) @ transform
    white /= np.linalg.norm(white, axis=1, keepdims=True)
    genders = np.array([{"f": 1, "m": -1}.get(speaker.gender or "", 0) for speaker in speakers])
    female = np.linalg.solve(white.T @ white + 5 * np.eye(VOICE_SIZE), white.T @ genders)
    voice.female.copy_(torch.from_numpy(female))
