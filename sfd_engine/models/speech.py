"""Telling speech from silence and from other sounds."""

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.activity import active_frames, widened, windowed_mean
from sfd_engine.features.voice import VoiceFeatures
from sfd_engine.models.voices import bundled_voices

_MOST_PER_FRAME = 3.0
_WINDOW_FRAMES = 101
_LEAST_EVIDENCE = 0.3
_REACH_FRAMES = 150


def speech_evidence(features: VoiceFeatures) -> Array:
    """The log-likelihood ratio of speech to noise, averaged over the second around each frame."""
    voices, active = bundled_voices(), active_frames(features.level_db)
    ratio, sounds = np.zeros(len(active)), features[active]
    ratio[active] = voices.speech.log_likelihood(sounds) - voices.noise.log_likelihood(sounds)
    limited = np.clip(ratio, -_MOST_PER_FRAME, _MOST_PER_FRAME)
    return windowed_mean(limited, _WINDOW_FRAMES)


def near_speech(features: VoiceFeatures) -> Array:
    """The frames within reach of a second that is surely speech."""
    return widened(speech_evidence(features) > _LEAST_EVIDENCE, _REACH_FRAMES)
