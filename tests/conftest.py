"""Synthetic speech for every test."""

import os
from pathlib import Path

import pytest

from sfd_engine.audio.mixing import mix
from sfd_engine.corpus.reading import read_corpus, read_speech
from sfd_engine.examples import examples

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def corpus_dir():
    """A Kaldi data directory: six voices with 14 digit strings each, and word times."""
    return Path(__file__).parent / "data" / "speech"


@pytest.fixture(scope="session")
def utterances(corpus_dir):
    """The corpus by id, such as `af_heart-00` or `am_michael-13`."""
    return {utterance.id: utterance for utterance in read_corpus(corpus_dir)}


@pytest.fixture(scope="session")
def mixed(utterances):
    """A function that mixes two utterances as the benchmark does."""

    def mixed(target, masker, tir_db=0.0):
        return mix(read_speech(utterances[target]), read_speech(utterances[masker]), tir_db)

    return mixed


@pytest.fixture(scope="session")
def example():
    """The first bundled example: a woman, who is the target, and a man at 0 dB."""
    return examples()[0].load()
