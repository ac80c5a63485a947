import json

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from sfd_engine.cli import main
from sfd_engine.corpus.reading import read_utterance
from sfd_engine.features.grid import GRID
from sfd_engine.methods.result import UNKNOWN, Choice, Result, Talker, Word
from sfd_engine.methods.settings import Settings


@pytest.fixture
def sfd(tmp_path, monkeypatch):
    """Runs the command line in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        outcome = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert outcome.exit_code == status, outcome.output
        if "--json" in arguments:
            outcome.lines = [json.loads(line) for line in outcome.stdout.splitlines()]
        return outcome

    return run


@pytest.fixture(scope="session")
def speech(utterances):
    """One woman saying seven digits."""
    return read_utterance(utterances["af_heart-10"])


@pytest.fixture(scope="session")
def clean_wav(tmp_path_factory, speech):
    path = tmp_path_factory.mktemp("clean") / "clean.wav"
    soundfile.write(path, 0.5 * speech.samples / np.abs(speech.samples).max(), speech.rate_hz)
    return path


@pytest.fixture(scope="session")
def made_up(example):
    """A result for the example with known contents: a forced patch, and awkward words."""
    shape = (GRID.frame_count(len(example.samples)), GRID.channels)
    fragments, forced = np.zeros(shape, np.int32), np.zeros(shape, np.int8)
    fragments[10:40, :32], fragments[50:70, 32:], forced[10:40, :32] = 1, 2, 1
    mask = np.float32([0, 1, 0.25])[fragments]
    target = (Word("six", 0.2, 0.6, 0.9), Word("oh", 0.6, 0.9, 0.8), Word("two", 1.2, 1.5, 0.7))
    other = (Word("one", 0.3, 0.7, 0.6), Word(UNKNOWN, 1.0, 1.4, 0.5))
    return Result(
        Settings(),
        (Talker(target), Talker(other)),
        Choice("the louder talker"),
        mask,
        1 - mask,
        fragments,
        forced,
        "abc123",
        ("one", "two", "six", "oh"),
        shape[0],
    )
