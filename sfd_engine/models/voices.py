"""Text-independent speaker models: Gaussian mixtures adapted from a background model."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

from sfd_engine.basics import Array
from sfd_engine.bundled import resource
from sfd_engine.features.voice import VoiceFeatures, voice_features
from sfd_engine.models.gaussians import Gaussians
from sfd_engine.models.profile import Profile
from sfd_engine.storage import read_archive, unpacking, write_archive

_KIND, _VERSION = "set of speaker models", 1
_PITCH_WEIGHT = 1.25
_SPECTRUM_WEIGHT = 0.4
_SPECTRUM_RELEVANCE = 12.0
_PITCH_RELEVANCE = 3.0
#: Quieter frames say more about the room than about the talker.
QUIETEST_DB = -32.0


@dataclass(frozen=True, eq=False)
class Voice:
    """Pitch has a mixture of its own too, or the many cepstra would outvote it."""

    spectrum: Gaussians
    pitch: Gaussians

    def log_likelihood(self, features: VoiceFeatures) -> Array:
        spectrum = self.spectrum.log_likelihood(features.spectrum)
        return _SPECTRUM_WEIGHT * spectrum + _PITCH_WEIGHT * self.pitch.log_likelihood(
            features.pitch
        )

    def adapted(self, features: VoiceFeatures) -> "Voice":
        """MAP adaptation of the means and weights (Reynolds, Quatieri and Dunn, 2000)."""
        heard = features[features.level_db > QUIETEST_DB]
        return Voice(
            _adapted(self.spectrum, heard.spectrum, _SPECTRUM_RELEVANCE),
            _adapted(self.pitch, heard.pitch, _PITCH_RELEVANCE),
        )


def _adapted(mixture: Gaussians, features: Array, relevance: float) -> Gaussians:
    counts, sums, _ = mixture.statistics(features)
    means = (sums + relevance * mixture.means) / (counts + relevance)[:, None]
    weights = counts + relevance * len(counts) * mixture.weights
    return Gaussians(weights / weights.sum(), means, mixture.variances)


@dataclass(frozen=True, eq=False)
class Voices:
    """Anybody, each gender, and a pair that tells speech in any conditions from other sounds."""

    background: Voice
    female: Voice
    male: Voice
    speech: Voice
    noise: Voice


def save_voices(voices: Voices, path: Path | str) -> None:
    arrays: dict[str, Array] = {}
    for field in fields(voices):
        voice = getattr(voices, field.name)
        arrays |= voice.spectrum.to_arrays(f"{field.name}.spectrum")
        arrays |= voice.pitch.to_arrays(f"{field.name}.pitch")
    write_archive(path, _KIND, _VERSION, {}, arrays)


def load_voices(path: Path | str) -> Voices:
    _, arrays = read_archive(path, _KIND, _VERSION)

    def voice(name: str) -> Voice:
        return Voice(
            *(Gaussians.from_arrays(arrays, f"{name}.{part.name}") for part in fields(Voice))
        )

    with unpacking(path, _KIND):
        return Voices(*(voice(field.name) for field in fields(Voices)))


@cache
def bundled_voices() -> Voices:
    return load_voices(resource("models", "speakers.model"))


_ENROLLED: WeakKeyDictionary[Profile, Voice] = WeakKeyDictionary()


def enrolled_voice(profile: Profile) -> Voice:
    if profile not in _ENROLLED:
        _ENROLLED[profile] = bundled_voices().background.adapted(voice_features(profile.signal))
    return _ENROLLED[profile]
