"""Work in the background: long recordings, cancelling, playback and Whisper."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtWidgets import QMessageBox
from window_user import RIGHT

from sfd_engine import whisper
from sfd_engine.analysis import Analysis
from sfd_engine.basics import SfdError
from sfd_engine.methods import decoder
from sfd_engine.methods.learned import Learned
from sfd_engine.methods.result import UNKNOWN, Talker, Word
from sfd_engine.methods.settings import Settings
from sfd_engine.saved import save_analysis
from sfd_gui import glimpse
from sfd_gui.dialogs.whisper import WhisperDialog
from sfd_gui.views.layouts import MAIN, OVERVIEW, WORDS


@pytest.fixture
def gate(monkeypatch):
    """Lets the test say how many more pieces the decoder may decode."""
    tickets, decode_piece = threading.Semaphore(0), Learned.decode_piece

    def gated(*arguments):
        assert tickets.acquire(timeout=120)
        return decode_piece(*arguments)

    yield lambda: monkeypatch.setattr(Learned, "decode_piece", gated) or tickets
    tickets.release(10**4)


def test_an_outdated_result_looks_outdated_and_only_the_last_edit_counts(user, gate):
    fresh, tickets = user.pixels(), gate()
    user.click_at(user.fragment()[1], RIGHT, settle=False)
    user.wait(lambda: user.document.looks_outdated and user.window.status.cancel.isVisible())
    subject = user.window.timeline.subject
    assert "outdated" in MAIN.title(subject) and "outdated" in WORDS.title(subject)
    assert np.ptp(user.pixels(), axis=2).mean() < np.ptp(fresh, axis=2).mean() / 2  # greyer
    user.click_at(user.fragment("background")[1], settle=False)
    tickets.release(100)
    user.settle()
    expected = decoder.decode(user.document.recording, user.document.settings, user.forced)
    assert user.document.finished and np.array_equal(user.result.soft_mask, expected.soft_mask)


def test_escape_cancels_and_decoding_can_be_taken_up_again(user, gate):
    tickets = gate()
    user.keys("X", "Esc", settle=False)
    tickets.release(100)
    user.settle()
    assert user.document.outdated and "stopped" in user.banner
    user.click(user.window.banner.button)
    user.settle()
    assert user.document.finished and user.result.settings.swapped


def test_a_cancelled_comparison_says_so(user, gate):
    tickets, rows = gate(), user.window.comparison.table.rows
    user.keys("C", settle=False)
    user.wait(user.window.status.cancel.isVisible)
    user.click(user.window.status.cancel)
    tickets.release(100)
    assert all("Stopped" in row.text(1) for row in rows)
    user.keys("F5")
    assert rows[0].text(1) == user.result.target.transcript


def test_a_long_recording_shows_results_as_they_arrive(
    start, example, write_wav, gate, monkeypatch
):
    monkeypatch.setattr(decoder, "_PARTIAL_EVERY_S", 0.0)
    tickets = gate()
    user = start(write_wav("long.wav", np.tile(example.samples, 5)), settle=False)
    tickets.release()
    user.wait(lambda: user.document and user.result)
    document = user.document
    assert 0 < user.result.decoded_frames < document.frame_count and user.result.target.words
    assert not document.finished
    tickets.release(1000)
    user.settle()
    assert document.finished and document.view_s[1] < document.duration_s / 2

    user.click_at(user.at(9, 0, OVERVIEW))
    assert sum(document.view_s) / 2 == pytest.approx(9, abs=0.1)
    cells, point = user.fragment()
    user.click_at(point, RIGHT)
    assert np.array_equal(user.forced < 0, cells)
    assert user.result.talkers == decoder.decode(document.recording, forced=user.forced).talkers


def test_a_very_long_recording_is_glimpsed_first_and_a_click_then_loses_no_work(
    start, example, write_wav, monkeypatch
):
    prepare, may_prepare, lengths = Learned.__init__, threading.Event(), []

    def slowly(method, scene, settings, progress):
        lengths.append(scene.frame_count)
        assert len(lengths) == 1 or may_prepare.wait(120)
        prepare(method, scene, settings, progress)

    monkeypatch.setattr(Learned, "__init__", slowly)
    monkeypatch.setattr(glimpse, "_WORTH_IT_S", 8.0)
    monkeypatch.setattr(glimpse, "_GLIMPSE_S", 3.0)
    user = start(write_wav("long.wav", np.tile(example.samples, 3)), settle=False)
    user.wait(lambda: user.document and user.result)
    assert user.result.target.words and user.result.decoded_frames == 300
    cells, point = user.fragment()
    user.click_at(point, settle=False)
    may_prepare.set()
    user.settle()
    assert user.document.finished and user.result.mask[cells].all()
    assert lengths == [300, user.document.frame_count]


def test_without_a_sound_device_only_playback_is_off(start, sound_card):
    sound_card.present = False
    user = start()
    assert not any(user.window.commands[name].isEnabled() for name in ("play", "mixture", "loop"))
    assert "no sound device" in user.window.status.sound.text() and user.document.finished


def test_a_selection_plays_with_fades_a_cursor_and_a_tail_once_or_looped(user, sound_card):
    player = user.window.player
    user.select(0.5, 1.0)
    user.keys("Space")
    user.wait(lambda: not player.playing)
    sound, rate_hz = sound_card.last, sound_card.rate_hz
    assert len(sound) / rate_hz == pytest.approx(0.5 + 0.2, abs=0.02)
    assert np.abs(sound[:5]).max() < 0.02 < np.abs(sound[: rate_hz // 50]).max()
    assert np.abs(sound[-rate_hz // 6 :]).max() < 1e-4

    user.keys("L", "1")
    user.wait(lambda: len(sound_card.sounds) == 2 and len(sound_card.sounds[1]) > 20)
    user.wait(lambda: player.position_s)
    assert player.playing and 0.49 < player.position_s < 1.01
    user.keys("Space")
    assert not player.playing and player.position_s is None


class FakeWhisper:
    """Stands in for the optional extra. Its one word counts the target's cells."""

    def __init__(self, monkeypatch):
        self.downloaded, self.online, self.may_answer = set(), True, threading.Event()
        self.may_answer.set()
        monkeypatch.setattr(whisper, "is_installed", lambda: True)
        monkeypatch.setattr(whisper, "is_downloaded", self.downloaded.__contains__)
        monkeypatch.setattr(whisper, "download", self.download)
        monkeypatch.setattr(whisper, "Transcriber", lambda recording, model: self)

    def download(self, model, progress):
        if not self.online:
            raise SfdError("there is no network")
        self.downloaded.add(model)

    def transcribe(self, result, progress):
        assert self.may_answer.wait(120)
        return replace(result, talkers=(Talker((Word(str(result.mask.sum()), 0.1, 1.0, 0.9),)),))


def test_whisper_is_offered_asks_before_a_download_and_follows_clicks(start, monkeypatch):
    fake, decode_piece = FakeWhisper(monkeypatch), Learned.decode_piece
    unknown = ([Word(UNKNOWN, 0.1, 2.0, 1.0)],)
    monkeypatch.setattr(
        Learned, "decode_piece", lambda *a: replace(decode_piece(*a), timelines=unknown)
    )
    user = start()
    assert "outside the model's vocabulary" in user.banner
    user.click(user.window.banner.button)
    dialog = user.dialog(WhisperDialog)
    assert not fake.downloaded
    fake.online = False
    user.press(dialog, "Download")
    assert "no network" in dialog.problem.text() and not user.document.settings.whisper
    fake.online = True
    user.press(dialog, "Download")
    before = user.result
    assert fake.downloaded == {user.document.settings.whisper}
    assert before.target.transcript == str(before.mask.sum())

    fake.may_answer.clear()
    cells, point = user.fragment()
    user.click_at(point, RIGHT, settle=False)
    user.wait(lambda: not user.document.outdated)
    assert not user.result.mask[cells].any() and user.result.talkers == before.talkers
    assert "outdated" in WORDS.title(user.window.timeline.subject)
    fake.may_answer.set()
    user.settle()
    assert user.result.target.transcript == str(user.result.mask.sum())
    assert user.document.changed_words and not user.document.words_look_outdated
    user.keys("A")
    assert user.result.talkers == before.talkers

    user.choose(user.window.toolbar.recogniser, "Digits")
    user.click(user.window.banner.button)  # now it is one click
    user.settle()
    assert user.result.target.transcript == str(user.result.mask.sum())


def test_a_mailed_analysis_downloads_nothing_unasked(start, example, tmp_path, monkeypatch):
    fake, path = FakeWhisper(monkeypatch), tmp_path / "mailed.sfd"
    save_analysis(Analysis(example, Settings(whisper=whisper.DEFAULT_MODEL)), path)
    user = start(path)
    assert "not on this computer" in user.banner and not user.document.finished
    user.menu("Decode", "Choose a Whisper model")
    user.press(user.dialog(WhisperDialog), "Download")
    assert fake.downloaded and user.result.target.transcript == str(user.result.mask.sum())


def test_without_the_extra_whisper_says_what_to_do(user, monkeypatch):
    monkeypatch.setattr(whisper, "is_installed", lambda: False)
    user.choose(user.window.toolbar.recogniser, "Whisper")
    assert "pip install" in user.dialog(QMessageBox).text()
    assert user.window.toolbar.recogniser.currentText() == "Digits"
