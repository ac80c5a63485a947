"""`speaker-weighted`: Heck and Mao's decoder, which discounts the frames of other talkers."""

import numpy as np

from sfd_engine.basics import Array, Progress
from sfd_engine.features.activity import level_db
from sfd_engine.features.scene import Scene
from sfd_engine.features.voice import VoiceFeatures
from sfd_engine.methods.plain import Plain
from sfd_engine.methods.result import Choice
from sfd_engine.methods.settings import Settings
from sfd_engine.methods.weighting_settings import WeightingSettings
from sfd_engine.models.clusters import cluster
from sfd_engine.models.matching import best_match
from sfd_engine.models.profile import Profile
from sfd_engine.models.voices import Voice, bundled_voices, enrolled_voice
from sfd_engine.search.weighting import frame_weights, speaker_score

_CERTAIN = np.float32(10)
_CLOSE_DB = 3.0
_LOUDER_ODDS = ((-5.0, 5.0), (0.5, 4.5))  # a loud frame is likelier the louder talker's: dB, nats
_DB_PER_NAT = 4.0


class SpeakerWeighted(Plain):
    def __init__(self, scene: Scene, settings: Settings, progress: Progress) -> None:
        super().__init__(scene, settings, progress)
        progress("Scoring the speakers", 0.0)
        if settings.a_priori == "mask":
            own, other = map(level_db, scene.source_signals)
            ratio = np.clip((own - other) / _DB_PER_NAT, -_CERTAIN, _CERTAIN)
            self._choice = Choice("the first clean source (a priori)")
        elif self._speech.any():
            ratio, self._choice = speaker_evidence(self._features, settings)
        else:
            ratio, self._choice = np.zeros(scene.frame_count), Choice("nobody: there is no speech")
        if settings.swapped and not self._choice.no_match:
            ratio = -ratio
            self._choice = Choice(
                f"the other talker than {self._choice.how}", self._choice.close_call
            )
        self._weighting = settings.weighting
        self._score, self._weights = score_and_weights(ratio, settings.weighting)
        if self._choice.no_match:
            self._weights[:] = 0


def score_and_weights(log_ratio: Array, settings: WeightingSettings) -> tuple[Array, Array]:
    score = speaker_score(log_ratio, settings.window_ms)
    slope = np.inf if settings.step else settings.slope
    return score, frame_weights(score, settings.threshold, slope)


def speaker_evidence(features: VoiceFeatures, settings: Settings) -> tuple[Array, Choice]:
    """Each frame's log-likelihood ratio of the target to the rest, and how it was chosen."""
    voices = bundled_voices()
    masker = settings.masker and enrolled_voice(settings.masker)
    certain = np.full(len(features.level_db), _CERTAIN)

    def ratio(target: Voice, background: Voice) -> Array:
        return target.log_likelihood(features) - (masker or background).log_likelihood(features)

    candidates = settings.candidates
    if not candidates and isinstance(settings.target, Profile):
        candidates = ((settings.target, 1.0),)
    if candidates:
        match = best_match(features, candidates)
        if match.profile is None:
            names = " or ".join(profile.name for profile, _ in candidates)
            return -certain, Choice(f"no match for {names}", match.close_call, no_match=True)
        name = match.profile.name
        how = f"the profile {name}" + f", the best of {len(candidates)}" * (len(candidates) > 1)
        choice = Choice(how, match.close_call, speaker=name)
        return ratio(enrolled_voice(match.profile), voices.background), choice
    if settings.target in ("female", "male"):
        pair = (voices.female, voices.male)[:: 1 if settings.target == "female" else -1]
        return ratio(*pair), Choice(f"the {settings.target} voice")
    if settings.masker:
        choice = Choice(f"the voice that is not {settings.masker.name}")
        return ratio(voices.background, voices.background), choice
    if clusters := cluster(features):
        choice = Choice("the louder of two clusters", clusters.margin_db < _CLOSE_DB)
        prior = np.interp(features.level_db, *_LOUDER_ODDS) * min(1, clusters.margin_db / _CLOSE_DB)
        return ratio(clusters.louder, clusters.quieter) + prior, choice
    return certain, Choice("the only voice that clustering found")
