"""Words from the acoustic network."""

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.methods.result import UNKNOWN, Word
from sfd_engine.methods.words import timeline
from sfd_engine.models.classes import (
    CLASS_COUNT,
    DIGITS,
    SILENCE_CLASS,
    STATES_PER_WORD,
    UNKNOWN_CLASS,
)
from sfd_engine.search.confidence import confidences
from sfd_engine.search.viterbi import Path, search
from sfd_engine.search.word_loop import WordLoop

_LOOP = WordLoop(DIGITS, (STATES_PER_WORD,) * len(DIGITS), np.full(CLASS_COUNT, 0.5), (UNKNOWN,))
_WORD_PENALTY = 2.0
_UNKNOWN_PENALTY = 12.0
_SILENCE_BIAS = 0.5  # a word's probability is spread over its states, and that of silence is not
# A doubtful sound among digits is likely a digit, and among other words likely not: so the bias
# against unknown speech depends on its share of what the talker says.
_UNKNOWN_SHARES, _UNKNOWN_BIASES = (0.25, 0.7), (5.0, -1.0)
_CONFIDENCE_SCALE = 0.2
_RULED_OUT = 30.0


def _search(log_posteriors: Array, word_count: int | None = None) -> tuple[Array, Path]:
    scores = log_posteriors.copy()
    silence, unknown = np.exp(scores[:, [SILENCE_CLASS, UNKNOWN_CLASS]]).T
    share = unknown.sum() / ((1 - silence).sum() + 1e-3)
    scores[:, UNKNOWN_CLASS] -= np.interp(share, _UNKNOWN_SHARES, _UNKNOWN_BIASES)
    scores[:, SILENCE_CLASS] -= _SILENCE_BIAS
    return scores, search(
        scores,
        _LOOP,
        word_penalty=_WORD_PENALTY,
        filler_penalty=_UNKNOWN_PENALTY,
        word_count=word_count,
    )


def frame_fit(log_posteriors: Array) -> Array:
    """Each frame's score on the best path through the words."""
    scores, path = _search(log_posteriors)
    return scores[path.rows, path.states]


def decode_states(
    log_posteriors: Array, mask: Array, word_count: int | None = None
) -> tuple[Word, ...]:
    """One talker's words. A talker with an empty mask says nothing."""
    if not mask.any():
        return ()
    scores, path = _search(log_posteriors, word_count)
    return timeline(path, confidences(scores, _LOOP, path, _CONFIDENCE_SCALE, _WORD_PENALTY))
