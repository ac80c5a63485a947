"""Two speaker models learned from the recording itself (Heck and Mao, section 3.2)."""

from dataclasses import dataclass

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.activity import windowed_mean
from sfd_engine.features.voice import VoiceFeatures
from sfd_engine.models.voices import QUIETEST_DB, Voice, bundled_voices

_PASSES = 2
_SMOOTHING_FRAMES = 7
_RELEVANCE = 6.0
_MOST_FRAMES = 6000
_SURE = 1.0
_LEAST_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Clusters:
    """`margin_db` is the ratio of the energies of their frames."""

    louder: Voice
    quieter: Voice
    margin_db: float


def cluster(features: VoiceFeatures) -> Clusters | None:
    """None if the frames do not fall into two voices."""
    voices = bundled_voices()
    heard = features[features.level_db > QUIETEST_DB]
    if len(heard.level_db) > _MOST_FRAMES:
        seconds = np.arange(len(heard.level_db)) // 100
        heard = heard[seconds % (len(heard.level_db) // _MOST_FRAMES) == 0]
    starts = pair = (voices.female, voices.male)
    for _ in range(_PASSES):
        ratio = _ratio(pair, heard)
        pair = (
            starts[0].adapted(heard[ratio > 0], _RELEVANCE),
            starts[1].adapted(heard[ratio < 0], _RELEVANCE),
        )
    ratio, energy = _ratio(pair, heard), 10 ** (heard.level_db / 10)
    if min(np.mean(ratio > _SURE), np.mean(ratio < -_SURE)) < _LEAST_SHARE:
        return None
    margin_db = float(10 * np.log10(energy[ratio > 0].sum() / energy[ratio < 0].sum()))
    return Clusters(*(pair if margin_db > 0 else pair[::-1]), abs(margin_db))


def _ratio(pair: tuple[Voice, Voice], features: VoiceFeatures) -> Array:
    first, second = (voice.log_likelihood(features) for voice in pair)
    return windowed_mean(first - second, _SMOOTHING_FRAMES)
