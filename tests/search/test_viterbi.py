import itertools

import numpy as np
import pytest
from hmmlearn.base import BaseHMM

from sfd_engine.basics import SfdError
from sfd_engine.search.confidence import confidences, state_posteriors
from sfd_engine.search.lattice import Lattice
from sfd_engine.search.viterbi import Segment, search
from sfd_engine.search.word_loop import WordLoop


class GivenScores(BaseHMM):
    def _compute_log_likelihood(self, X):
        return X


def random_loop(rng, counts=(2, 3, 4), fillers=("[unknown]",)):
    stay = rng.uniform(0.2, 0.8, sum(counts) + 1 + len(fillers))
    return WordLoop(tuple("abc"[: len(counts)]), counts, stay, fillers)


def as_hmmlearn(loop, scores, combine):
    """The loop as a dense HMM, and the scores with the cost of ending in the last frame."""
    chains = [loop.states(label) for label in loop.labels]
    start, finish = np.zeros((2, loop.state_count))
    matrix = np.diag(loop.stay)
    for chain in chains:
        start[chain[0]] = 1
        finish[chain[-1]] = 1 - loop.stay[chain[-1]]
        matrix[chain[:-1], chain[1:]] = 1 - loop.stay[chain[:-1]]
    hmm = GivenScores(loop.state_count)
    hmm.startprob_, hmm.transmat_ = start, combine(matrix, np.outer(finish, start))
    hmm._check = lambda: None  # the loop's weights are scores, and need not sum to one
    ended = scores.astype(float)
    ended[-1] += np.log(np.maximum(finish, 1e-300))
    return hmm, ended


@pytest.mark.parametrize("seed", range(10))
def test_without_fragments_it_is_hmmlearns_viterbi(seed):
    rng = np.random.default_rng(seed)
    loop = random_loop(rng)
    scores = rng.normal(0, 3, (60, loop.state_count)).astype(np.float32)
    hmm, ended = as_hmmlearn(loop, scores, np.maximum)
    score, states = hmm.decode(ended)
    path = search(scores, loop)
    assert path.score == pytest.approx(score)
    assert path.states.tolist() == states.tolist()


def test_posteriors_are_hmmlearns():
    rng = np.random.default_rng(0)
    loop = random_loop(rng)
    scores = rng.normal(0, 2, (40, loop.state_count)).astype(np.float32)
    hmm, ended = as_hmmlearn(loop, scores, np.add)
    assert state_posteriors(scores, loop) == pytest.approx(hmm.predict_proba(ended), abs=1e-5)


def test_two_words_that_fit_alike_share_the_confidence():
    loop = WordLoop(("a", "b"), (2, 2), np.full(5, 0.5))
    scores = np.full((8, 5), -50.0)
    scores[:4, [0, 2]] = scores[4:, [1, 3]] = 0
    assert confidences(scores, loop, search(scores, loop)) == pytest.approx([0.5])


@pytest.mark.parametrize("seed", range(5))
def test_a_known_word_count_gives_the_best_transcript_of_that_length(seed):
    rng = np.random.default_rng(seed)
    loop = random_loop(rng)
    scores = rng.normal(0, 3, (25, loop.state_count))
    best = max(
        itertools.product(loop.words, repeat=3),
        key=lambda words: search(scores, loop, transcript=words).score,
    )
    segments = search(scores, loop, word_count=3).segments
    assert tuple(s.label for s in segments if s.label in loop.words) == best


def test_penalties_and_transitions_are_weighted_by_frame():
    loop = WordLoop(("a",), (2,), np.array([0.5, 0.25, 0.9]))
    scores = np.full((4, 3), -1000.0)
    scores[np.arange(4), [2, 0, 1, 1]] = 0
    weights = np.array([1, 0.5, 0, 2])
    path = search(
        scores, loop, word_penalty=6, transition_weights=weights, penalty_weights=weights / 2
    )
    assert path.segments == (Segment("a", 1, 4),)
    assert path.score == pytest.approx(0.5 * np.log(0.1) - 1.5 + 2 * np.log(0.25 * 0.75))


def test_more_words_than_fit_are_refused():
    loop = random_loop(np.random.default_rng(0))
    with pytest.raises(SfdError, match="too short"):
        search(np.zeros((5, loop.state_count)), loop, word_count=3)


@pytest.mark.parametrize("seed", range(20))
def test_the_lattice_search_is_the_best_of_all_labellings(seed):
    rng = np.random.default_rng(seed)
    loop, frames = random_loop(rng), 14
    starts = rng.integers(0, frames, 6)
    lattice = Lattice.of(frames, starts, rng.integers(starts + 1, frames + 1))
    scores = rng.normal(0, 3, (lattice.offsets[-1], loop.state_count))

    def plain(labels):
        bits = [sum(labels[f] << b for b, f in enumerate(row) if f >= 0) for row in lattice.alive]
        return search(scores[lattice.offsets[:-1] + bits], loop)

    best = max(itertools.product((0, 1), repeat=6), key=lambda labels: plain(labels).score)
    path = search(scores, loop, lattice=lattice)
    assert tuple(path.labels) == best
    assert path.score == pytest.approx(plain(best).score)
    assert path.segments == plain(best).segments
