"""Speaker profiles in the pitch methods: how much a track sounds like one, and adapted models."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_engine.features.pieces import spans
from sfd_engine.features.ratemap import ratemap
from sfd_engine.fragments.harmonic import probability
from sfd_engine.fragments.pitch_tracks import Tracks, clean_pitch
from sfd_engine.models.gaussians import Gaussians, adapt_means
from sfd_engine.models.hmm import WordModels
from sfd_engine.models.model import Model
from sfd_engine.models.profile import Profile
from sfd_engine.search.missing_data import CELL_FLOOR, Cells, labelling_scores

_MIXTURE_GAIN = 0.75  # about the level of one talker in a mixture
_RELEVANCE = 8.0
_NEIGHBOURHOOD = 0.2  # on log densities, so that a Gaussian follows several of the background's
_PITCH_SPREAD = 0.2  # octaves
_PITCH_WEIGHT = 4.0
_PITCH_SAMPLE_S = 40.0
_UNKNOWN_PITCH_HZ = 160.0
_BLOCK_FRAMES = 3000
_enrolled: WeakKeyDictionary[Profile, dict[str, tuple[Gaussians, float]]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Likeness:
    """`ratios` (frames × 2) is each track's log-likelihood ratio of a profile to anybody."""

    name: str
    pitch_hz: float
    ratios: Array

    def fits(self, tracks: Tracks, pitch_share: float = 1.0) -> Array:
        """Each track's evidence per voiced frame, by spectrum and pitch; -inf if it has none."""
        counts = tracks.voiced.sum(axis=0)
        means = self.ratios.sum(axis=0, where=tracks.voiced) / counts.clip(1)
        means += pitch_share * pitch_fit(tracks.centres_hz, self.pitch_hz)
        return np.where(counts > 0, means, -np.inf)


def likeness(profile: Profile, model: Model, cells: Array, odds: Array) -> Likeness:
    """`odds` are the log-odds that each ratemap cell is the first track's."""
    mixture, pitch_hz = _enrol(profile, model)
    mixtures = Gaussians.stack([mixture, model.background])
    ratios = np.empty((len(cells), 2))
    for span in spans(len(cells), _BLOCK_FRAMES, 0):
        first = Cells.of_mask(cells[span.core], probability(odds[span.core]))
        for track, seen in enumerate((first, first.complement())):
            ratios[span.core, track] = labelling_scores(mixtures, seen) @ [1, -1]
    return Likeness(profile.name, pitch_hz, ratios)


def pitch_fit(pitch_hz: Array, centre_hz: float) -> Array:
    """How well pitches suit a voice: a weighted log likelihood with heavy tails, at most 0."""
    deviations = np.log2(pitch_hz / centre_hz) / _PITCH_SPREAD
    return _PITCH_WEIGHT * -2.5 * np.log1p(deviations**2 / 4)


def adapted(models: WordModels, profile: Profile, model: Model) -> WordModels:
    """Move each Gaussian as the profile moves the background's Gaussians around it.

    This needs no transcript of the profile's speech, and none of the vocabulary's words in it.
    """
    means = models.gaussians.means
    near = _NEIGHBOURHOOD * model.background.log_components(means.reshape(-1, means.shape[-1]))
    near = np.exp(near - near.max(axis=1, keepdims=True))
    shifts = near @ (_enrol(profile, model)[0].means - model.background.means)
    shifts /= near.sum(axis=1, keepdims=True)
    gaussians = replace(models.gaussians, means=means + shifts.reshape(means.shape))
    return replace(models, gaussians=gaussians)


def _enrol(profile: Profile, model: Model) -> tuple[Gaussians, float]:
    """The profile's ratemap mixture and its median pitch."""
    known = _enrolled.setdefault(profile, {})
    if model.hash not in known:
        cells = ratemap(profile.signal)
        quieter = np.maximum(cells * np.float32(np.cbrt(_MIXTURE_GAIN)), CELL_FLOOR)
        pitch_hz = clean_pitch(profile.signal, cells[: GRID.frames(_PITCH_SAMPLE_S)])
        voiced_hz = pitch_hz[~np.isnan(pitch_hz)]
        known[model.hash] = (
            adapt_means(model.background, quieter, _RELEVANCE),
            float(np.median(voiced_hz)) if len(voiced_hz) else _UNKNOWN_PITCH_HZ,
        )
    return known[model.hash]
