"""The real openai/whisper-tiny: `pytest -m whisper`."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from sfd_engine import whisper
from sfd_engine.basics import Cancelled, SfdError
from sfd_engine.evaluation.words import WordErrors, best_pairing, word_errors
from sfd_engine.examples import load_example
from sfd_engine.methods.decoder import Decoder, decode
from sfd_engine.methods.result import BACKGROUND, TARGET
from sfd_engine.methods.settings import Settings
from sfd_engine.whisper import store

pytestmark = pytest.mark.whisper
MODEL = "openai/whisper-tiny"


@pytest.fixture(scope="module")
def sentences():
    return load_example("sentences")


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "_cache_folder", lambda key: tmp_path / "cache" / key)


@pytest.fixture(scope="module")
def checkpoint():
    return store._fetch(MODEL, lambda *_: None)


def wer(recording, result, model=MODEL):
    talkers = whisper.Transcriber(recording, model).transcribe(result).talkers
    heard = [[word.word for word in talker.words] for talker in talkers]
    return sum(best_pairing(recording.references, heard)[1], WordErrors()).wer


def test_masks_and_clicks_improve_the_words(sentences):
    mixture = wer(sentences, decode(sentences, Settings("plain")))
    decoder = Decoder(sentences, Settings(target="female"))
    assert wer(sentences, decoder.decode()) < 0.75 * mixture
    corrected = decoder.decode(np.where(decoder.scene.a_priori_mask(), TARGET, BACKGROUND))
    assert wer(sentences, corrected) < 30


def test_one_talker_has_timed_words_and_no_double(sentences):
    alone = replace(sentences, samples=np.pad(sentences.sources[0], (5 * sentences.rate_hz, 0)))
    result = whisper.Transcriber(alone, "tiny").transcribe(decode(alone))
    words = result.target.words
    assert len(result.talkers) == 1
    assert word_errors(sentences.references[0], [word.word for word in words]).errors <= 2
    spoken_s = np.flatnonzero(np.abs(alone.samples) > 0.02)[[0, -1]] / alone.rate_hz
    assert [words[0].start_s, words[-1].end_s] == pytest.approx(spoken_s, abs=0.3)
    assert all(w.start_s < w.end_s and 0 < w.confidence <= 1 for w in words)


def test_a_folder_in_either_format(sentences, checkpoint, empty_cache):
    result = decode(sentences, Settings(a_priori="mask"))
    assert not whisper.is_downloaded("tiny")
    assert wer(sentences, result, str(checkpoint)) < 30
    assert wer(sentences, result, str(whisper.download("tiny"))) < 30
    assert whisper.is_downloaded(MODEL)


def test_a_damaged_folder_is_named(checkpoint, empty_cache, tmp_path):
    folder = shutil.copytree(checkpoint, tmp_path / "broken")
    os.truncate(folder / "model.safetensors", 1000)
    with pytest.raises(SfdError, match="broken cannot be prepared"):
        whisper.download(str(folder))


def test_a_download_shows_progress_and_can_be_cancelled(empty_cache, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_XET", True)

    def cancel(stage, done):
        if 0 < done < 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        whisper.download(MODEL, cancel)
    assert not whisper.is_downloaded(MODEL)


def test_without_the_network(checkpoint, empty_cache, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(SfdError, match=r"could not be downloaded.*folder"):
        whisper.download("openai/whisper-large-v3")
    assert (whisper.download(MODEL) / "model.bin").exists()  # from Hugging Face's own cache


def test_the_command_line_never_imports_torch(sentences, tmp_path):
    from huggingface_hub.constants import HF_HUB_CACHE

    script = (
        "import atexit, sys; atexit.register(lambda: print('torch' in sys.modules)); "
        "from sfd_engine.cli import main; main()"
    )
    command = [sys.executable, "-c", script, "decode", sentences.path, "--whisper", MODEL, "--json"]
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "HF_HUB_CACHE": HF_HUB_CACHE}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=True)
    line, torch_imported = done.stdout.splitlines()
    assert [len(talker["words"]) > 8 for talker in json.loads(line)["talkers"]] == [True, True]
    assert torch_imported == "False"
