"""Heck and Mao's speaker score and frame weights (their equations 4 to 6)."""

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.features.activity import windowed_mean
from sfd_engine.models.gaussians import Gaussians

_FRAME_MS, _ANALYSIS_MS = 10, 30
_LEVEL_MARGIN = 3.0  # in cepstrum 0, which is about 3 dB


def window_frames(window_ms: float) -> int:
    """The frames whose samples fit in a window: as in the paper, 30 ms is one and 70 ms is five."""
    return max(1, round((window_ms - _ANALYSIS_MS) / _FRAME_MS) + 1)


def speaker_score(log_ratio: Array, window_ms: float) -> Array:
    """Equation 4: the mean log-likelihood ratio of target to background around each frame."""
    return windowed_mean(log_ratio, window_frames(window_ms)).astype(np.float32)


def frame_weights(score: Array, threshold: float, slope: float) -> Array:
    """Equation 6: the sigmoid of the speaker score. An infinite slope makes it a step."""
    if np.isinf(slope):
        return (score >= threshold).astype(np.float32)
    return (0.5 + 0.5 * np.tanh(0.5 * slope * (score - threshold))).astype(np.float32)


def weighted_scores(scores: Array, weights: Array, discounted: Array) -> Array:
    """Equation 5 for frames × states, with `discounted` in place of its zero for a lost frame."""
    return discounted + weights[:, None] * (scores - discounted)


def quieter_than(states: Gaussians, level: Array) -> Array:
    """Frames × states: the log probability that cepstrum 0 is below an observed level.

    A frame that belongs to somebody else still says that the target was the quieter of the two.
    """
    means, variances = states.means[..., 0], states.variances[..., 0]
    mean = np.sum(states.weights * means, axis=1)
    spread = np.sqrt(np.sum(states.weights * (variances + means**2), axis=1) - mean**2)
    deviations = ((level[:, None] - _LEVEL_MARGIN - mean) / spread).astype(np.float32)
    return np.log(0.5 + 0.5 * np.tanh(0.85 * deviations) + 1e-4)  # tanh stands in for erf
