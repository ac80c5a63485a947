"""The last step of training the voice network: turning down what varies within one speaker."""

import numpy as np
import torch
from torch import Tensor, nn

from sfd_engine.basics import Array, Progress
from sfd_engine.features.grid import GRID
from sfd_engine.features.ratemap import ratemap
from sfd_engine.features.scene import level_gain
from sfd_engine.features.spectrum import spectrum
from sfd_engine.models.embeddings import unit
from sfd_engine.training.networks.layers import Voice
from sfd_engine.training.networks.losses import Networks
from sfd_engine.training.networks.mixtures import Mixer
from sfd_engine.training.networks.speakers import Speaker, speak

_SAMPLES = GRID.samples(2.4)
_PAIRS_PER_SPEAKER, _FEWEST_PAIRS = 12, 20
_SHRINKAGE = 0.7
_SIZE = 256
_COHORT = 1000


class WhitenedVoice(nn.Module):
    """The voice network as it ships: a projection of three of its layers.

    The training voices are few, and its own output keeps only what tells those apart.
    `cohort` holds the unit vectors of other people, to show what a good likeness is.
    """

    def __init__(
        self, voice: Voice, centre: Array, transform: Array, female: Array, cohort: Array
    ) -> None:
        super().__init__()
        self.voice = voice
        self.offset, self.transform, self.female, self.cohort = (
            nn.Parameter(torch.tensor(x, dtype=torch.float32))
            for x in (centre @ transform, transform, female, cohort)
        )

    def forward(self, ratemap: Tensor, spectrum: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        steps = self.voice(ratemap, spectrum, mask)
        vectors = torch.cat(steps.layers, -1) @ self.transform - self.offset
        return steps.weights * vectors, self.female, self.cohort


def _means(networks: Networks, rng: np.random.Generator, pair: list[Speaker]) -> list[Array]:
    """Each layer's mean for two unaltered speakers at once, as the grouping network parts them."""
    signals = np.array([np.resize(speak(rng, s, _SAMPLES).signal, _SAMPLES) for s in pair])
    signals *= level_gain(signals.sum(0))
    cells, bins = (torch.from_numpy(view(signals.sum(0)))[None] for view in (ratemap, spectrum))
    masks = networks.grouping(cells, bins)[0].softmax(1)[0, :2]
    lead = torch.from_numpy(ratemap(signals[0]) ** 3 - ratemap(signals[1]) ** 3)
    masks = masks if (lead * (masks[0] - masks[1])).sum() > 0 else masks.flip(0)
    steps = networks.voice(cells.expand(2, -1, -1), bins.expand(2, -1, -1), masks)
    return [((steps.weights * x).sum(1) / steps.weights.sum(1)).numpy() for x in steps.layers]


@torch.no_grad()
def whiten(networks: Networks, mixer: Mixer, seed: int, progress: Progress) -> WhitenedVoice:
    """Centre the layers, normalise their within-speaker covariance, and keep the main axes."""
    rng = np.random.default_rng(seed)
    count = max(_FEWEST_PAIRS, _PAIRS_PER_SPEAKER * len(mixer.voice_numbers))
    speakers, found = [], []
    for done in range(count):
        progress("Calibrating the voices", done / count)
        pair = mixer.pair(rng)
        speakers += pair
        found.append(_means(networks, rng, pair))
    # A speaker with only a word or two says nothing of how a voice varies.
    known = np.array([s.name in mixer.voice_numbers or not mixer.voice_numbers for s in speakers])
    layers = [np.concatenate(layer, dtype=np.float64)[known] for layer in zip(*found, strict=True)]
    scales = np.concatenate([np.full(x.shape[1], x.std(0).mean()) for x in layers])
    vectors = np.hstack(layers)
    centre = vectors.mean(0)
    scaled = (vectors - centre) / scales
    owners = np.unique(np.array([s.name for s in speakers])[known], return_inverse=True)[1]
    means = np.array([scaled[owners == owner].mean(0) for owner in range(owners.max() + 1)])
    variances, axes = np.linalg.eigh(np.cov((scaled - means[owners]).T))
    transform = axes / np.sqrt(variances + _SHRINKAGE * variances.mean() + 1e-9)
    transform = transform @ np.linalg.eigh(np.cov((scaled @ transform).T))[1][:, -_SIZE:]
    transform /= np.linalg.norm(scaled @ transform, axis=1).mean()
    white = unit(scaled @ transform)
    # The direction of female voices, by ridge regression in the new space.
    genders = np.array([{"f": 1, "m": -1}.get(s.gender or "", 0) for s in speakers])[known]
    female = np.linalg.solve(white.T @ white + 5 * np.eye(_SIZE), white.T @ genders)
    transform /= scales[:, None]
    return WhitenedVoice(networks.voice, centre, transform, female, white[:_COHORT])
