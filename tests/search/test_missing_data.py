"""The fragment search against an oracle that starts from the cells and tries every labelling."""

import itertools

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from sfd_engine.fragments.numbering import renumbered
from sfd_engine.models.gaussians import Gaussians
from sfd_engine.search.bounding import merge_to_bound
from sfd_engine.search.cell_scores import IGNORED
from sfd_engine.search.lattice import alive_counts
from sfd_engine.search.missing_data import CELL_FLOOR, Cells, Scorer, extents, labelling_scores
from sfd_engine.search.viterbi import search
from sfd_engine.search.word_loop import WordLoop


def oracle_scores(gaussians, values, present, alpha):
    """Frames × states, cell by cell in double precision."""
    y = np.maximum(values, CELL_FLOOR)[:, None, None]
    p = present[:, None, None]
    normal = norm(gaussians.means, np.sqrt(gaussians.variances))
    log_mass = normal.logcdf(y) + np.log1p(-np.exp(normal.logcdf(0) - normal.logcdf(y)))
    with np.errstate(divide="ignore", invalid="ignore"):
        cells = np.logaddexp(np.log(p) + normal.logpdf(y), np.log((1 - p) * alpha / y) + log_mass)
    totals = np.where(p == IGNORED, 0, cells).sum(axis=-1)
    return logsumexp(totals, b=gaussians.weights, axis=-1)


def random_gaussians(rng, states, channels, narrowest=0.1):
    shape = (states, 3, channels)
    weights = rng.dirichlet(np.ones(3), states)
    return Gaussians(weights, rng.uniform(0.05, 1, shape), rng.uniform(narrowest, 0.3, shape) ** 2)


def random_fragments(rng, frames, channels, count):
    """Boxes that overlap, have holes and may be cut in two."""
    numbers = np.zeros((frames, channels), int)
    for number in range(1, count + 1):
        start, low = rng.integers(frames), rng.integers(channels)
        numbers[start : start + rng.integers(1, frames), low : low + rng.integers(1, 4)] = number
    return renumbered(numbers * (rng.random(numbers.shape) < 0.8)) - 1


@pytest.mark.parametrize("seed", range(30))
def test_the_search_equals_brute_force_over_every_labelling(seed):
    rng = np.random.default_rng(seed)
    frames, channels, alpha = 12, 6, rng.uniform(0.4, 1.5)
    loop = WordLoop(("a", "b"), (2, 3), rng.uniform(0.3, 0.7, 6))
    gaussians = random_gaussians(rng, loop.state_count, channels)
    values = rng.uniform(0, 1.2, (frames, channels))
    fragments = random_fragments(rng, frames, channels, 6)
    sure = np.ones(values.shape) if seed % 2 else rng.uniform(0.5, 0.99, values.shape)
    fixed = rng.choice([0, 1, 0.3, IGNORED], values.shape)  # forced, soft and ignored cells
    word_count = 2 if seed % 3 == 0 else None

    def decoded(labels):
        given = np.isin(fragments, np.flatnonzero(labels))
        present = np.where(fragments < 0, fixed, np.where(given, sure, 1 - sure))
        scores = oracle_scores(gaussians, values, present, alpha)
        return search(scores, loop, word_penalty=1.0, word_count=word_count)

    every = {
        labels: decoded(labels) for labels in itertools.product((0, 1), repeat=fragments.max() + 1)
    }
    labels = max(every, key=lambda labels: every[labels].score)
    cells = Cells(values, fragments, sure, np.where(fragments < 0, fixed, 1 - sure))
    scores = labelling_scores(gaussians, cells, alpha)
    path = search(scores, loop, lattice=cells.lattice, word_penalty=1.0, word_count=word_count)
    assert path.score == pytest.approx(every[labels].score, abs=2e-3)
    assert tuple(path.labels) == labels
    assert path.segments == every[labels].segments


@pytest.mark.parametrize("present", [0, 1e-4, 0.5, 0.999, 1])
def test_scores_hold_far_into_the_tails_over_all_channels(present):
    rng = np.random.default_rng(0)
    gaussians = random_gaussians(rng, 5, 64, narrowest=0.01)
    values = np.concatenate([rng.uniform(0, 1.5, (20, 64)), np.zeros((1, 64)), np.full((1, 64), 9)])
    mask = np.full(values.shape, present)
    scores = labelling_scores(gaussians, Cells.of_mask(values, mask))
    assert scores == pytest.approx(oracle_scores(gaussians, values, mask, 1), rel=1e-4, abs=0.01)


def test_scores_do_not_depend_on_what_was_scored_before():
    rng = np.random.default_rng(0)
    gaussians, values = random_gaussians(rng, 4, 8), rng.uniform(0.1, 1, (30, 8))
    fragments, scorer = random_fragments(rng, 30, 8, 8), Scorer(gaussians, 0.9)
    for forced in range(8):
        free = renumbered((fragments + 1) * (fragments != forced)) - 1
        cells = Cells(values, free, np.ones(values.shape), (fragments == forced) * (forced % 2))
        assert np.array_equal(scorer(cells), labelling_scores(gaussians, cells, 0.9))


def test_a_full_mask_gives_the_ordinary_likelihood():
    rng = np.random.default_rng(0)
    gaussians, values = random_gaussians(rng, 4, 8), rng.uniform(0.1, 1, (30, 8))
    scores = labelling_scores(gaussians, Cells.of_mask(values, np.ones(values.shape)))
    assert scores == pytest.approx(gaussians.log_likelihood(values), abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_merging_bounds_any_number_of_fragments(seed):
    rng = np.random.default_rng(seed)
    fragments = random_fragments(rng, 30, 64, 80)
    assert alive_counts(30, *extents(fragments)).max() > 10
    hosts = merge_to_bound(fragments, rng.random(fragments.shape), 4, apart=2)
    merged = renumbered(np.append(hosts, -1)[fragments] + 1) - 1
    assert alive_counts(30, *extents(merged)).max() == 4
    assert np.array_equal(np.where(merged < 2, merged, 2), np.where(fragments < 2, fragments, 2))


def test_fragments_within_the_bound_stay_as_they_are():
    fragments = np.array([[0, 1, -1], [2, 1, 1]])
    assert merge_to_bound(fragments, np.ones((2, 3)), 2).tolist() == [0, 1, 2]
