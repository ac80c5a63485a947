"""Whether an enrolled voice is in a recording, and which of several fits best."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sfd_engine.basics import Array, SfdError
from sfd_engine.features.activity import windowed_mean
from sfd_engine.features.voice import VoiceFeatures
from sfd_engine.models.profile import Profile
from sfd_engine.models.voices import Voice, bundled_voices, enrolled_voice

_LOUD_DB = -25.0
_SMOOTHING_FRAMES = 7
_STRETCH_FRAMES = 250
_OWN_SHARE = 0.35  # the rest of a stretch may be somebody else's
_LEAST_FIT = 0.4
_DOUBTFUL_FIT = 0.3
_INDEPENDENT_SHARE = 0.15  # of frames: neighbours repeat each other's evidence
_CLOSE_LOG_ODDS = 2.0


@dataclass(frozen=True)
class Match:
    """`profile` is None if nobody fits."""

    profile: Profile | None
    close_call: bool


def best_match(features: VoiceFeatures, candidates: Sequence[tuple[Profile, float]]) -> Match:
    """The speaker of Heck and Mao's equation 2, among profiles with their prior probabilities.

    The speaker models are text-independent, so the likelihood ratio is the same for all words,
    and the best pair of words and speaker has the speaker with the best ratio and prior.
    """
    priors = np.array([prior for _, prior in candidates])
    if not (np.isfinite(priors).all() and priors.min() >= 0 and priors.any()):
        raise SfdError("the priors of the candidates must be zero or more, and not all zero")
    loud, voices = features[features.level_db > _LOUD_DB], bundled_voices()
    if not len(loud.level_db):
        return Match(None, False)
    stranger = np.maximum(_smoothed(voices.female, loud), _smoothed(voices.male, loud))
    frames = _OWN_SHARE * min(len(stranger), _STRETCH_FRAMES)
    fits = np.array([_fit(_smoothed(enrolled_voice(p), loud) - stranger) for p, _ in candidates])
    possible = np.flatnonzero((fits >= _LEAST_FIT) & (priors > 0))
    if not len(possible):
        return Match(None, bool(fits[priors > 0].max() > _LEAST_FIT - _DOUBTFUL_FIT))
    scores = _INDEPENDENT_SHARE * frames * fits[possible] + np.log(priors[possible])
    best = possible[scores.argmax()]
    rivals = np.count_nonzero(scores > scores.max() - _CLOSE_LOG_ODDS) - 1
    return Match(candidates[best][0], bool(rivals or fits[best] < _LEAST_FIT + _DOUBTFUL_FIT))


def _smoothed(voice: Voice, features: VoiceFeatures) -> Array:
    """Pitch separates two talkers well but identifies one badly, so it counts for less here."""
    spectrum = voice.spectrum.log_likelihood(features.spectrum)
    pitch = voice.pitch.log_likelihood(features.pitch)
    return windowed_mean(spectrum + 0.5 * pitch, _SMOOTHING_FRAMES)


def _fit(log_ratio: Array) -> float:
    """The mean ratio of a speaker's better frames, in their better stretches of a recording."""
    stretches = np.array_split(log_ratio, max(1, len(log_ratio) // _STRETCH_FRAMES))
    means = [np.sort(own)[int((1 - _OWN_SHARE) * len(own)) :].mean() for own in stretches]
    return float(np.percentile(means, 90, method="lower" if len(means) > 2 else "higher"))
