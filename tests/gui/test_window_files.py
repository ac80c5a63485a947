"""What comes in and goes out, and that no work is lost."""

import errno
import re
import shutil
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
from PyQt6.QtCore import QMimeData, QPointF, Qt, QUrl
from PyQt6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PyQt6.QtWidgets import QApplication, QMessageBox
from window_user import LEFT, PLAIN, RIGHT

from sfd_engine import storage
from sfd_engine.audio import reading
from sfd_engine.features.grid import GRID
from sfd_engine.methods.decoder import decode
from sfd_engine.methods.result import Talker, Word
from sfd_engine.saved import load_analysis, save_analysis
from sfd_gui.app import report_exceptions
from sfd_gui.dialogs.export import ExportDialog
from sfd_gui.dialogs.figure_two import FigureTwoDialog
from sfd_gui.dialogs.read import ReadDialog
from sfd_gui.views.layouts import MAIN


def test_each_bad_file_gets_its_message_and_the_good_one_opens(start, tmp_path, mixture_path):
    bad = [
        tmp_path / name for name in ("empty.wav", "text.wav", "damaged.sfd", "gone.wav", "film.m4a")
    ]
    for path, content in zip(bad, (b"", b"<b>words</b>", b"PK", None, b"x"), strict=True):
        if content is not None:
            path.write_bytes(content)
    user = start(*bad, mixture_path, tmp_path)
    assert user.document.finished and len(user.workspace.documents) == 1
    for path in reversed([*bad, tmp_path]):
        assert str(path) in user.banner
        user.click(user.window.banner.dismiss)
    assert "Click a fragment" in user.banner


def test_files_can_be_dropped_and_are_remembered(start, mixture_path):
    user = start()
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(mixture_path))])
    handle, point = user.window.windowHandle(), QPointF(640, 400)
    rest = (Qt.DropAction.CopyAction, data, LEFT, PLAIN)
    QApplication.sendEvent(handle, QDragEnterEvent(point.toPoint(), *rest))
    QApplication.sendEvent(handle, QDropEvent(point, *rest))
    user.settle()
    assert user.document.title == mixture_path.stem
    user.menu("View", "Theme", "Dark")
    user.keys("C", "Alt+4", "Ctrl+Q")

    user = start()
    assert user.window.theme.mode == "dark" and user.window.comparison.isVisible()
    assert user.workspace.display.second_view == "counts"
    user.menu("File", "Open recent", str(mixture_path))
    assert user.document.title == mixture_path.stem


def test_a_channel_can_be_chosen(start, example, write_wav):
    user = start(write_wav("two.wav", np.stack(example.sources, axis=1), subtype="FLOAT"))
    assert "channels 1+2" in user.banner
    user.click(user.window.banner.button)
    dialog = user.dialog(ReadDialog)
    user.choose(dialog.channel, "Channel 2")
    user.press(dialog, "Open")
    assert np.array_equal(user.document.recording.samples, example.sources[1])


def test_raw_audio_asks_for_its_format(start, example, write_wav):
    user = start(write_wav("talk.raw", example.samples, subtype="PCM_16", endian="BIG"))
    dialog = user.dialog(ReadDialog)
    user.choose(dialog.byte_order, "Big")
    user.press(dialog, "Open")
    assert np.allclose(user.document.recording.samples, example.samples, atol=1e-4)


def test_too_long_a_file_offers_a_range_on_its_own_clock(start, mixture_path, monkeypatch):
    monkeypatch.setattr(reading, "LONGEST_S", 2.0)
    user = start(mixture_path)
    dialog = user.dialog(ReadDialog)
    user.type(dialog.start, "1")
    user.type(dialog.end, "2.5")
    user.press(dialog, "Open")
    assert user.document.duration_s == pytest.approx(1.5)
    user.hover(user.at(0.5, 30))
    assert user.window.status.readout.text().startswith("1.50 s")


@pytest.mark.parametrize("seconds", [0.06, 2])
def test_silence_has_no_talkers_in_any_view(start, write_wav, seconds):
    user = start(write_wav("silence.wav", np.zeros(round(8000 * seconds))))
    user.click_at(user.at(seconds / 2, 30))
    user.keys("C", "S", "Alt+3", "Alt+4", "Alt+5", "Alt+6", "X", "N")
    assert user.document.finished and not user.result.talkers and not user.workspace.notices


def test_the_ordinary_spectrogram_shows_what_is_above_the_band(start, write_wav):
    time_s = np.arange(32000) / 32000
    tones = np.sin(2 * np.pi * 1000 * time_s) + np.sin(2 * np.pi * 9000 * time_s)
    user = start(write_wav("tones.wav", 0.3 * tones, 32000))
    user.click(user.window.layers.boxes["labelling"])
    user.keys("S")
    pixels, top = user.pixels().sum(axis=2), user.window.timeline.axes(MAIN).rect.top()
    at = {
        hz: pixels[round(user.at(0.5, GRID.channel(hz)).y() - top), 300]
        for hz in (1000, 2500, 6000, 9000)
    }
    assert at[1000] < at[2500] - 200 and at[9000] < at[6000] - 50  # dark on the light theme
    assert at[6000] < at[2500]  # shaded


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
def test_figures_say_what_helped_them(user, tmp_path, suffix):
    user.click_at(user.fragment()[1])
    user.keys("F")
    user.press(user.dialog(FigureTwoDialog), "Save figure")
    path = tmp_path / f"figure{suffix}"
    user.pick_file(path)
    if suffix == ".png":
        image = QImage(str(path))
        assert image.width() > 2000 and "forced labels" in image.text("Description")
    elif suffix == ".svg":
        text = " ".join(ElementTree.parse(path).getroot().itertext())
        assert "Harmonic regions" in text and "forced labels" in text
    else:
        content = path.read_bytes()
        assert len(re.findall(rb"/Type /Page\b", content)) == 1 and b"/Font" in content
        assert "forced labels".encode("utf-16-be") in content


def test_an_export_asks_before_replacing_and_never_takes_its_input(start, example, write_wav):
    path = write_wav("a.target.wav", example.samples)
    (notes := path.with_name("a.txt")).write_text("my notes")
    user = start(path)
    user.keys("Ctrl+E")
    dialog = user.dialog(ExportDialog)
    user.type(dialog.name, "a")
    user.press(dialog, "Export")
    assert "never overwritten" in dialog.problem.text()
    user.click(dialog.boxes["wav"])
    user.press(dialog, "Export")
    assert "a.txt" in user.answer("Cancel") and notes.read_text() == "my notes"
    user.press(dialog, "Export")
    user.answer("Replace")
    assert user.result.target.transcript in notes.read_text()
    assert soundfile.info(path).frames == len(example.samples)


def test_an_export_spares_the_reference_beside_a_recording(start, example, write_wav):
    path = write_wav("a.wav", example.samples)
    path.with_suffix(".txt").write_text("one two")
    user = start(path)
    user.keys("Ctrl+E")
    dialog = user.dialog(ExportDialog)
    assert dialog.folder.path == path.parent / "exports"
    user.type(dialog.folder.edit, str(path.parent))
    user.press(dialog, "Export")
    assert "a.txt is an input" in dialog.problem.text()


def test_closing_asks_about_each_piece_of_unsaved_work(user, tmp_path):
    user.keys("Ctrl+5", "Ctrl+W")  # trying a method is no work
    documents = list(user.workspace.documents)
    for document in documents[:2]:
        user.workspace.switch(document)
        user.settle()
        user.click_at(user.fragment()[1])
    user.keys("Ctrl+Q")
    user.answer("Cancel")
    assert user.window.isVisible() and all(document.unsaved for document in documents[:2])
    user.keys("Ctrl+Q")
    assert documents[0].title in user.answer("Save")
    user.pick_file(tmp_path / "first.sfd")
    assert documents[1].title in user.answer("Discard")
    assert not user.window.isVisible()
    assert np.array_equal(load_analysis(tmp_path / "first.sfd").forced, documents[0].edits.forced)
    assert not list((tmp_path / "home").glob("recovery/*"))


def test_labels_come_back_after_a_crash_but_not_from_a_living_window(start, tmp_path):
    user = start()
    user.click_at(user.fragment()[1], RIGHT)
    user.wait(lambda: list(tmp_path.glob("home/recovery/*/labels.sfd")))
    assert not any(document.recovered for document in start().workspace.documents)

    shutil.copytree(
        tmp_path / "home", tmp_path / "crashed", ignore=shutil.ignore_patterns("*.lock")
    )
    later = start(home=tmp_path / "crashed")
    assert "unsaved work" in later.banner and later.document.unsaved
    assert np.array_equal(later.forced, user.forced) and later.result.talkers == user.result.talkers


def test_a_reopened_analysis_keeps_its_words_whatever_the_model_says_now(start, tmp_path):
    user = start()
    user.keys("Ctrl+S")
    user.pick_file(path := tmp_path / "old.sfd")
    analysis = load_analysis(path)
    talkers = (Talker((Word("yesterday", 0.2, 0.9, 0.8),)),)
    save_analysis(
        replace(analysis, result=replace(analysis.result, talkers=talkers, model_hash="old")), path
    )
    user = start(path)
    assert user.result.talkers == talkers
    user.click_at(user.fragment()[1])
    assert user.result.talkers == decode(analysis.recording, analysis.settings, user.forced).talkers
    user.keys("Ctrl+Z")
    assert user.result.talkers == talkers


def test_a_full_disk_loses_nothing(user, tmp_path, monkeypatch):
    user.keys("Ctrl+S")
    user.pick_file(path := tmp_path / "work.sfd")
    saved = path.read_bytes()

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(storage.os, "fsync", full)
    user.click_at(user.fragment()[1])
    user.wait(lambda: "save often" in user.banner)
    user.keys("Ctrl+Q")
    user.answer("Save")
    assert "No space left" in user.answer("OK")
    assert user.window.isVisible() and user.document.unsaved
    assert path.read_bytes() == saved and not list(tmp_path.glob(".sfd*"))


def test_a_home_that_cannot_be_written_still_works(start, tmp_path):
    (tmp_path / "file").touch()
    user = start(home=tmp_path / "file" / "home")
    user.click_at(user.fragment()[1])
    user.wait(lambda: "save often" in user.banner)
    user.keys("Ctrl+Q")
    user.answer("Discard")
    assert not user.window.isVisible()


def test_a_mixture_made_in_memory_is_saved_for_its_command_line(user, tmp_path):
    user.slide(user.window.recordings.ratio, 3)
    user.keys("Ctrl+Shift+C")
    user.answer("Save")
    user.pick_file(tmp_path / "made.sfd")
    assert QApplication.clipboard().text() == f"sfd decode {tmp_path / 'made.sfd'}"


def test_a_fault_in_a_slot_is_shown_and_the_window_lives(user, monkeypatch, capsys):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    report_exceptions(user.window)
    monkeypatch.setattr(user.document, "zoom", lambda *_: 1 / 0)
    user.keys("+")
    assert "Traceback" in user.dialog(QMessageBox).detailedText()
    assert (
        "ZeroDivisionError" in user.answer("OK") and "ZeroDivisionError" in capsys.readouterr().err
    )
    user.click_at(user.fragment()[1])
    assert user.forced.any()
