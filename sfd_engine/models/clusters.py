"""Two speaker models learned from the recording itself (Heck and Mao, section 3.2)."""

from dataclasses import dataclass
from itertools import pairwise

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
_LEAST_SHARE = 0.03
_TURN_FRAMES = 110
_VOICED = 0.3
_GLIDE_OCTAVES, _LEAP_OCTAVES = 0.1, 0.3
_LEAST_LEAPS = 0.01  # per voiced frame


@dataclass(frozen=True, eq=False)
class Clusters:
    """`margin_db` is the ratio of the energies of their frames."""

    louder: Voice
    quieter: Voice
    margin_db: float


def cluster(features: VoiceFeatures) -> Clusters | None:
    """Start from the two gender models, and adapt each in turn to the frames that it wins.

    None if there is only one kind of voice. Splitting that further, by pitch or by level, cuts one
    talker in two as readily as it parts two of one gender.
    """
    voices, heard = bundled_voices(), _sample(features)
    pair = (voices.female, voices.male)
    ratio = _ratio(pair, heard)
    if not _are_two(ratio, features):
        return None
    for _ in range(_PASSES):
        pair = (voices.female.adapted(heard[ratio > 0]), voices.male.adapted(heard[ratio < 0]))
        ratio = _ratio(pair, heard)
    energy = 10 ** (heard.level_db / 10)
    margin_db = float(10 * np.log10((energy[ratio > 0].sum() + 1) / (energy[ratio < 0].sum() + 1)))
    return Clusters(*(pair if margin_db > 0 else pair[::-1]), abs(margin_db))


def _sample(features: VoiceFeatures) -> VoiceFeatures:
    """The loud frames. Of a long recording, a second of them every so often."""
    loud = np.flatnonzero(features.level_db > _LOUD_DB)
    return features[loud[np.arange(len(loud)) // 100 % max(1, len(loud) // _MOST_FRAMES) == 0]]


def _ratio(pair: tuple[Voice, Voice], features: VoiceFeatures) -> Array:
    first, second = (voice.log_likelihood(features) for voice in pair)
    return windowed_mean(first - second, _SMOOTHING_FRAMES)


def _are_two(gender_ratio: Array, features: VoiceFeatures) -> bool:
    """A lively voice strays into the other gender's range too, but briefly, and by gliding."""

    def both_win(ratio: Array) -> bool:
        return bool(min(np.sum(ratio > _SURE), np.sum(ratio < -_SURE)) > _LEAST_SHARE * len(ratio))

    turns = np.convolve(gender_ratio, np.ones(_TURN_FRAMES)) if len(gender_ratio) else gender_ratio
    return both_win(turns / _TURN_FRAMES) or (both_win(gender_ratio) and _pitch_leaps(features))


def _pitch_leaps(features: VoiceFeatures) -> bool:
    """Whether the pitch often jumps at once between steady tracks, and not by an octave."""
    octaves, strength = features.pitch.T
    voiced = np.flatnonzero((strength > _VOICED) & (features.level_db > _LOUD_DB))
    breaks = (np.abs(np.diff(octaves[voiced])) > _GLIDE_OCTAVES) | (np.diff(voiced) > 2)
    tracks = [track for track in np.split(voiced, np.flatnonzero(breaks) + 1) if len(track) >= 3]
    steps = np.abs(
        [octaves[b[0]] - octaves[a[-1]] for a, b in pairwise(tracks) if b[0] - a[-1] <= 6]
    )
    leaps = np.sum((steps > _LEAP_OCTAVES) & (np.abs(steps - 1) > 0.07))
    return bool(leaps > _LEAST_LEAPS * len(voiced))
