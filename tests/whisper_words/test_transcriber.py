"""What is sent to Whisper and what is kept of its answer, with a stand-in for the model."""

from dataclasses import replace

import numpy as np
import pytest

from sfd_engine import whisper
from sfd_engine.audio.recording import Recording
from sfd_engine.basics import Cancelled, SfdError
from sfd_engine.corpus.reading import read_speech
from sfd_engine.features.grid import GRID
from sfd_engine.methods.decoder import decode
from sfd_engine.methods.result import BACKGROUND, Word
from sfd_engine.methods.settings import Settings
from sfd_engine.whisper import recogniser, store, transcriber


class Babbler:
    """Hears a word every half second of anything, and keeps what it was given."""

    def __init__(self):
        self.given = []

    def words(self, samples, rate_hz):
        self.given.append(samples)
        return [Word("la", t, t + 0.4, 0.5) for t in np.arange(0, len(samples) / rate_hz, 0.5)]


@pytest.fixture
def babbler(monkeypatch):
    babbler = Babbler()
    monkeypatch.setattr(transcriber, "download", lambda *_: None)
    monkeypatch.setattr(transcriber, "load_recogniser", lambda _: babbler)
    return babbler


@pytest.fixture(scope="module")
def minute(utterances):
    """A minute of one talker, and a result that gives her all of it."""
    samples = np.resize(read_speech(utterances["af_heart-10"]).samples, 60 * 8000)
    recording = Recording(samples, 8000)
    return recording, decode(recording, Settings("plain"))


def test_a_click_reruns_only_its_stretch_and_equals_a_fresh_run(babbler, minute):
    recording, result = minute
    kept = whisper.Transcriber(recording, "tiny")
    first = kept.transcribe(result)
    assert len(babbler.given) >= 3
    assert max(map(len, babbler.given)) <= 30 * 8000
    assert (first.settings.whisper, len(first.talkers)) == ("tiny", 1)
    clicked = replace(result, soft_mask=result.soft_mask.copy())
    clicked.soft_mask[5700:5900] = 0
    babbler.given.clear()
    second = kept.transcribe(clicked)
    assert kept.transcribe(result).talkers == first.talkers != second.talkers
    assert len(babbler.given) == 1
    assert whisper.Transcriber(recording, "tiny").transcribe(clicked).talkers == second.talkers


def test_the_other_talker_is_not_heard_in_a_pause(babbler, minute):
    recording, result = minute
    mask = np.zeros_like(result.soft_mask)
    mask[100:300] = mask[700:900] = 1
    words = whisper.Transcriber(recording, "tiny").transcribe(replace(result, soft_mask=mask))
    assert not babbler.given[0][3 * 8000 : 5 * 8000].any()
    assert words.target.words
    assert all(0.5 < w.start_s < 3.5 or 6.3 < w.start_s < 9.5 for w in words.target.words)


def test_crumbs_of_a_mask_and_noise_are_never_sent(babbler, minute):
    recording, result = minute
    crumbs = np.float32(np.random.default_rng(0).random(result.soft_mask.shape) < 0.01)
    assert (
        not whisper.Transcriber(recording, "x")
        .transcribe(replace(result, soft_mask=crumbs))
        .talkers
    )
    noise = Recording(np.random.default_rng(0).normal(size=60 * 8000).astype(np.float32), 8000)
    assert not whisper.Transcriber(noise, "x").transcribe(result).talkers
    assert not babbler.given


def test_leftovers_make_no_second_talker_unless_the_user_says_so(babbler, minute):
    recording, result = minute
    leftovers = np.zeros_like(result.other_mask)
    leftovers[100:150] = 1
    result = replace(result, soft_mask=1 - leftovers, other_mask=leftovers)
    kept = whisper.Transcriber(recording, "tiny")
    assert len(kept.transcribe(result).talkers) == 1
    assert kept.transcribe(replace(result, forced=np.int8(BACKGROUND * leftovers))).other.words


def test_an_echo_of_the_other_talkers_word_is_dropped():
    loud = transcriber._Heard(Word("Hello,", 1.0, 1.5, 0.9), 0.9)
    echo = transcriber._Heard(Word("hello", 1.1, 1.4, 0.9), 0.1)
    assert transcriber._is_echo(echo, [loud])
    assert not transcriber._is_echo(loud, [echo])
    the = Word("the", 1.0, 1.1, 0.9)
    assert not transcriber._is_echo(replace(echo, word=the), [replace(loud, word=the)])
    assert not transcriber._is_echo(replace(echo, share=0.5), [loud])


def test_cancelling_leaves_the_transcriber_usable(babbler, minute):
    recording, result = minute

    def cancel(stage, done):
        if done > 0.5:
            raise Cancelled

    kept = whisper.Transcriber(recording, "tiny")
    with pytest.raises(Cancelled):
        kept.transcribe(result, cancel)
    assert kept.transcribe(result).target.words[-1].end_s > GRID.seconds(5800)


def test_pieces_are_joined_into_words():
    texts = [" well", "-known", ",", " 3", ".5", " 412", "-268", " -", ' "go', '."']
    pieces = [{"word": t, "start": i, "end": i + 1, "probability": 1} for i, t in enumerate(texts)]
    words = recogniser._joined(pieces)
    assert [word.word for word in words] == ["well-known,", "3.5", "412", "268", '"go."']
    assert (words[0].start_s, words[0].end_s) == (0, 2)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(store, "find_spec", lambda name: None)
    with pytest.raises(SfdError, match=r"pip install.*whisper"):
        whisper.download("tiny")


def test_what_is_no_model_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(store, "is_installed", lambda: True)
    with pytest.raises(SfdError, match="holds no Whisper model"):
        whisper.download(str(tmp_path))
    with pytest.raises(SfdError, match="neither a folder nor"):
        whisper.download(str(tmp_path / "missing"))
    assert not whisper.is_downloaded("not a model")


def test_a_size_is_not_mistaken_for_a_folder_of_that_name(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(store, "_cache_folder", lambda key: tmp_path / "cache" / key)
    (tmp_path / "small").mkdir()
    assert not whisper.is_downloaded("small")
