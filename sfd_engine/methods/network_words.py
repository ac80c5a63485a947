"""Words from the acoustic network."""

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.fragments.hearing import audibility, dispute
from sfd_engine.methods.result import UNKNOWN, Word
from sfd_engine.methods.words import timeline
from sfd_engine.models.classes import (
    CLASS_COUNT,
    DIGITS,
    SILENCE_CLASS,
    STATES_PER_WORD,
    UNKNOWN_CLASS,
)
from sfd_engine.models.networks import Networks
from sfd_engine.search.viterbi import Path, Segment, search
from sfd_engine.search.word_loop import WordLoop

_LOOP = WordLoop(DIGITS, (STATES_PER_WORD,) * len(DIGITS), np.full(CLASS_COUNT, 0.5), (UNKNOWN,))
_WORD_PENALTY = 4.0
_UNKNOWN_PENALTY = 20.0
_SILENCE_BIAS = 1.1  # a word's probability is spread over its states, and that of silence is not
# A doubtful sound among digits is likely a digit, and among other words likely not: so the bias
# against unknown speech depends on its share of what the talker says.
_UNKNOWN_SHARES, _UNKNOWN_BIASES = (0.2, 0.55, 0.85), (5.0, 0.0, -3.0)
# A logistic regression, on held-out speakers, on whether a word is right: a bias, and the weights
# of the log-odds of its mean posterior and of the share of its cells in dispute.
_CALIBRATION = np.array([4.6, 0.89, -4.5])


def _search(log_posteriors: Array, word_count: int | None) -> Path:
    scores = log_posteriors.copy()
    silence, unknown = np.exp(scores[:, [SILENCE_CLASS, UNKNOWN_CLASS]]).T
    share = unknown.sum() / ((1 - silence).sum() + 1e-3)
    scores[:, UNKNOWN_CLASS] -= np.interp(share, _UNKNOWN_SHARES, _UNKNOWN_BIASES)
    scores[:, SILENCE_CLASS] -= _SILENCE_BIAS
    return search(
        scores,
        _LOOP,
        word_penalty=_WORD_PENALTY,
        filler_penalty=_UNKNOWN_PENALTY,
        word_count=word_count,
    )


def _confidence(log_posteriors: Array, segment: Segment, disputed: Array, weights: Array) -> float:
    frames = slice(segment.start, segment.stop)
    posterior = np.exp(log_posteriors[frames, _LOOP.states(segment.label)]).sum(1).mean()
    log_odds = np.log((posterior + 1e-3) / (1 - posterior + 1e-3))
    doubt = disputed[frames].sum() / (weights[frames].sum() + 1e-9)
    return round(float(1 / (1 + np.exp(-_CALIBRATION @ (1, log_odds, doubt)))), 4)


def decode_talkers(
    networks: Networks, ratemap: Array, masks: Array, word_count: int | None = None
) -> tuple[tuple[Word, ...], ...]:
    """Both talkers' words. `word_count` is the first's. One with an empty mask says nothing."""
    weights = audibility(ratemap)
    evidence = (dispute(masks) * weights).sum(1), weights.sum(1)

    def words(log_posteriors: Array, mask: Array, count: int | None) -> tuple[Word, ...]:
        if not mask.any():
            return ()
        path = _search(log_posteriors, count)
        return timeline(path, [_confidence(log_posteriors, s, *evidence) for s in path.segments])

    return tuple(map(words, networks.state_scores(ratemap, masks), masks, (word_count, None)))
