"""Two speaker models learned from the recording itself (Heck and Mao, section 3.2)."""

from dataclasses import dataclass

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.activity import windowed_mean
from sfd_engine.features.voice import VoiceFeatures
from sfd_engine.models.voices import Voice, bundled_voices

_PASSES = 2
_SMOOTHING_FRAMES = 7
_LOUD_DB = -20.0
_MOST_FRAMES = 6000
_SURE = 1.0
_LEAST_SHARE = 0.04


@dataclass(frozen=True, eq=False)
class Clusters:
    """`margin_db` is the ratio of the energies of their frames."""

    louder: Voice
    quieter: Voice
    margin_db: float


def cluster(features: VoiceFeatures) -> Clusters | None:
    """Start from the two gender models, and adapt each in turn to the frames that it wins.

    None if one of them wins everything. Splitting such frames further, by pitch or by level, cuts
    one talker in two as readily as it parts two of one gender.
    """
    voices = bundled_voices()
    heard = features[features.level_db > _LOUD_DB]
    if len(heard.level_db) > _MOST_FRAMES:
        seconds = np.arange(len(heard.level_db)) // 100
        heard = heard[seconds % (len(heard.level_db) // _MOST_FRAMES) == 0]
    pair = (voices.female, voices.male)
    ratio = _ratio(pair, heard)
    if min(np.sum(ratio > _SURE), np.sum(ratio < -_SURE)) <= _LEAST_SHARE * len(ratio):
        return None
    for _ in range(_PASSES):
        pair = (voices.female.adapted(heard[ratio > 0]), voices.male.adapted(heard[ratio < 0]))
        ratio = _ratio(pair, heard)
    energy = 10 ** (heard.level_db / 10)
    margin_db = float(10 * np.log10((energy[ratio > 0].sum() + 1) / (energy[ratio < 0].sum() + 1)))
    return Clusters(*(pair if margin_db > 0 else pair[::-1]), abs(margin_db))


def _ratio(pair: tuple[Voice, Voice], features: VoiceFeatures) -> Array:
    first, second = (voice.log_likelihood(features) for voice in pair)
    return windowed_mean(first - second, _SMOOTHING_FRAMES)
