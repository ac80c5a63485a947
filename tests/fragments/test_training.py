import itertools
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.stats import multivariate_normal

from sfd_engine.basics import SfdError
from sfd_engine.cli import main
from sfd_engine.corpus.reading import read_utterance
from sfd_engine.methods.decoder import decode
from sfd_engine.methods.settings import METHODS, Settings
from sfd_engine.models.gaussians import Gaussians, adapt_means, fit_mixture, reestimate
from sfd_engine.models.model import load_model, save_model
from sfd_engine.storage import read_archive, write_archive
from sfd_engine.training.clips import read_clips
from sfd_engine.training.model import train_model
from sfd_engine.training.word_models import Example, align, train_word_models


def two_clouds(rng):
    return np.concatenate([rng.normal([0, 0], [1, 2], (3000, 2)), rng.normal(8, 0.5, (1000, 2))])


def test_a_mixture_scores_as_scipy_does():
    mixture = Gaussians(
        np.array([0.3, 0.7]), np.array([[0, 1.0], [2, 3]]), np.array([[1, 4.0], [2, 3]])
    )
    points = np.random.default_rng(0).normal(1, 2, (20, 2))
    parts = [
        multivariate_normal(mixture.means[k], mixture.variances[k]).pdf(points) for k in (0, 1)
    ]
    assert mixture.log_likelihood(points) == pytest.approx(
        np.log(mixture.weights @ parts), abs=1e-4
    )


def test_fitting_recovers_a_mixture_and_each_step_raises_the_likelihood():
    points = two_clouds(np.random.default_rng(0))
    mixture, totals = fit_mixture(points, 2, iterations=0), []
    for _ in range(12):
        totals.append(mixture.log_likelihood(points).mean())
        mixture = reestimate(mixture, points, np.full(2, 1e-3))
    assert np.diff(totals).min() > -1e-5
    assert mixture.weights == pytest.approx([0.75, 0.25], abs=0.01)
    assert mixture.means == pytest.approx(np.array([[0, 0], [8, 8]]), abs=0.1)
    assert np.sqrt(mixture.variances) == pytest.approx(np.array([[1, 2], [0.5, 0.5]]), abs=0.1)


def test_adaptation_weighs_the_old_mean_by_its_relevance():
    mixture = Gaussians(np.ones(1), np.zeros((1, 1)), np.ones((1, 1)))
    assert adapt_means(mixture, np.full((30, 1), 2.0), relevance=10).means == pytest.approx(1.5)


def test_training_finds_the_states_from_rough_times():
    rng, examples, truths = np.random.default_rng(0), [], []
    for _ in range(30):
        words = tuple(rng.choice(["a", "b"], 3))
        chain = [4, *(state for word in words for state in ((0, 1) if word == "a" else (2, 3))), 4]
        truths.append(np.repeat(chain, rng.integers(4, 9, len(chain))))
        edges = np.linspace(5, len(truths[-1]) - 5, 4).astype(int)
        features = np.eye(5)[truths[-1]] + rng.normal(0, 0.1, (len(truths[-1]), 5))
        examples.append(Example(features, words, tuple(itertools.pairwise(edges))))
    models = train_word_models(examples, ["a", "b"], states=2, components=1)
    for example, truth in zip(examples, truths, strict=True):
        assert np.array_equal(align(models, example.features, example.words), truth)
    assert models.loop.stay[:4] == pytest.approx(5 / 6, abs=0.02)


def test_clips_are_cut_around_other_words(utterances):
    utterance = utterances["af_heart-02"]  # six five oh two four seven one
    clips = read_clips([utterance], ["five", "oh", "seven"])
    assert [clip.words for clip in clips] == [("five", "oh"), ("seven",)]
    assert len(clips[1].signal) < 8000 * (utterance.times_s[6][0] - utterance.times_s[4][1]) + 2
    assert not read_clips([replace(utterance, times_s=())], ["five", "oh", "seven"])


@pytest.fixture(scope="module")
def small_model(corpus_dir, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "two words.model"
    result = CliRunner().invoke(
        main, ["train", str(corpus_dir), "--words", "Five,9", "-o", str(path)]
    )
    assert result.exit_code == 0, result.output
    return path


@pytest.mark.parametrize("method", METHODS)
def test_every_method_decodes_with_a_trained_vocabulary(small_model, utterances, method):
    result = decode(read_utterance(utterances["af_heart-01"]), Settings(method, model=small_model))
    assert result.vocabulary == ("five", "nine")
    assert result.target.transcript == "five nine five"
    assert result.model_hash != load_model().hash


def test_the_models_have_the_papers_shape(small_model):
    model = load_model(small_model)
    assert model.pooled.gaussians.means.shape == (2 * 16 + 1, 7, 64)
    assert not np.allclose(*(model.ratemap_models(gender).gaussians.means for gender in "fm"))


def test_a_corpus_needs_neither_times_nor_genders(utterances, tmp_path):
    names = [name for name in utterances if name.startswith("af_heart")]
    corpus = [replace(utterances[name], times_s=(), gender=None) for name in names]
    save_model(train_model([corpus]), tmp_path / "model")
    settings = Settings("fragment", "female", model=tmp_path / "model")
    assert decode(read_utterance(corpus[2]), settings).target.transcript == " ".join(
        corpus[2].words
    )


def test_a_word_that_the_corpus_lacks_is_named(utterances):
    with pytest.raises(SfdError, match="never says eleven"):
        train_model([list(utterances.values())], ["one", "eleven"])


def test_training_overwrites_nothing_but_a_model(corpus_dir, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    result = CliRunner().invoke(main, ["train", str(corpus_dir), "-o", str(notes)])
    assert result.exit_code == 1 and "not a model" in result.output
    assert notes.read_text() == "mine"


@pytest.mark.parametrize("fault", ["cut", "shape", "variance", "front end"])
def test_a_faulty_model_is_refused(small_model, tmp_path, fault):
    path = tmp_path / "faulty.model"
    metadata, arrays = read_archive(small_model, "model", 1)
    if fault == "shape":
        arrays["f.means"] = arrays["f.means"][:5]
    if fault == "variance":
        arrays["pooled.variances"][0] = 0
    if fault == "front end":
        metadata["front_end"]["channels"] = 32
    write_archive(path, "model", 1, metadata, arrays)
    if fault == "cut":
        path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(SfdError, match=r"faulty\.model"):
        load_model(path)
