"""The six tasks of the guide, done with the mouse and the keys."""

import json
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
import soxr
from praatio import textgrid
from PyQt6.QtCore import QPoint
from PyQt6.QtWidgets import QApplication
from window_user import RIGHT, SHIFT

from sfd_engine.audio.mixing import ratio_db
from sfd_engine.corpus.reading import read_utterance
from sfd_engine.evaluation.evaluate import evaluate
from sfd_engine.examples import examples
from sfd_engine.features.grid import GRID
from sfd_engine.methods.decoder import decode
from sfd_engine.methods.result import BACKGROUND, TARGET, UNKNOWN
from sfd_engine.methods.settings import METHODS, Settings
from sfd_gui.dialogs.batch import BatchDialog
from sfd_gui.dialogs.enrol import EnrolDialog
from sfd_gui.dialogs.export import ExportDialog
from sfd_gui.dialogs.figure_two import FigureTwoDialog
from sfd_gui.dialogs.mix import MixDialog
from sfd_gui.dialogs.sources import SourcesDialog


def heard(user, sound_card):
    """What the sound card got, at the grid's rate."""
    user.wait(lambda: sound_card.sounds and not user.window.player.playing)
    return soxr.resample(sound_card.last, sound_card.rate_hz, GRID.rate_hz)


def likeness(one, other):
    length = min(len(one), len(other))
    return np.corrcoef(one[:length], other[:length])[0, 1]


def test_first_minute(user, sound_card):
    recording = user.document.recording
    assert user.document.finished and user.result.target.words and user.result.other.words
    assert "right-click" in user.banner and "“zero” to “nine”" in user.banner
    assert "\n" not in user.banner

    sounds = {}
    for track in ("mixture", "target", "other"):
        user.click(user.window.toolbar.button(track))
        sounds[track] = heard(user, sound_card)
    assert likeness(sounds["mixture"], recording.samples) > 0.99
    for track, own, others in (("target", 0, 1), ("other", 1, 0)):
        sound, sources = sounds[track], recording.sources
        assert likeness(sound, sources[own]) > likeness(sound, sources[others]) + 0.2
    both = sounds["target"] + sounds["other"]
    assert both.std() == pytest.approx(sounds["mixture"].std(), rel=0.15)  # one gain

    user.menu("Tools", "Coy and Barker's Figure 2")
    stage = user.dialog(FigureTwoDialog).stage
    titles = [lane.title(stage.subject) for lane in stage.lanes]
    assert titles[:3] == ["Mixed speech", "Inharmonic fragments", "Harmonic regions"]
    assert [key.text for lane in stage.lanes[3:] for key in lane.keys(stage.subject)] == [
        "before onset grouping",
        "after onset grouping",
    ]
    assert user.document.settings.method == "learned"


def test_my_own_talkers(user, utterances, write_wav):
    woman, man = (read_utterance(utterances[name]) for name in ("af_heart-10", "am_michael-12"))
    sphere = write_wav("woman.sph", woman.samples, format="NIST")
    wide = soxr.resample(man.samples, man.rate_hz, 44100)
    stereo = write_wav("man.wav", np.stack([wide, wide / 2], axis=1), 44100)

    user.click(user.window.toolbar.button("mix"))
    dialog = user.dialog(MixDialog)
    for field, path in zip(dialog.files, (sphere, stereo), strict=True):
        user.click(field.browse)
        user.pick_file(path)
    user.type(dialog.words[0], " ".join(woman.references[0]))
    user.press(dialog, "Mix")
    assert user.document.title == "woman+man" and user.document.finished
    assert ratio_db(user.document.recording) == pytest.approx(0, abs=0.01)

    user.slide(user.window.recordings.ratio, 10)
    assert ratio_db(user.document.recording) == pytest.approx(10, abs=0.01)
    assert user.document.finished and user.document.undo_stack.count() == 1

    a_priori, mask = user.document.sound.scene.a_priori_mask(), user.result.mask
    assert user.document.target_source == 0
    assert f">{100 * mask[a_priori].mean():.0f}%<" in user.window.results.scores.text()
    assert "a priori" in user.window.timeline.lanes[-1].title(user.window.timeline.subject)

    before = user.result
    user.keys("X")
    assert user.result.target.transcript == before.other.transcript
    assert user.document.target_source == 1


def test_attaching_sources_to_a_mixture(start, tmp_path):
    example = examples()[0]
    user = start(shutil.copy(example.path, tmp_path / "mixture.flac"))
    assert not user.window.commands["second.comparison"].isEnabled()
    assert not user.window.layers.boxes["a_priori"].isEnabled()
    assert "clean sources" in user.window.layers.boxes["a_priori"].toolTip()

    user.menu("File", "Attach sources")
    dialog = user.dialog(SourcesDialog)
    user.type(dialog.files[0].edit, str(example.source_paths[0]))
    user.type(dialog.files[1].edit, str(examples()[1].source_paths[0]))
    user.press(dialog, "Attach")
    assert "do not sum" in dialog.problem.text()

    user.type(dialog.files[1].edit, str(example.source_paths[1]))
    user.type(dialog.words[0], "nobody said this")
    user.type(dialog.words[1], "or that")
    user.press(dialog, "Attach")
    assert user.window.commands["second.comparison"].isEnabled()
    assert "HIT−FA" in user.window.results.scores.text()
    words = {(t, w) for t in range(2) for w in user.document.words(t) if w.word != UNKNOWN}
    assert words and user.document.wrong_words == words


def test_repair_a_digit(user, sound_card):
    document, automatic = user.document, user.result
    word = min(automatic.target.words, key=lambda word: word.confidence)
    user.click_at(user.at_word(0, word))
    assert document.selection_s == pytest.approx((word.start_s, word.end_s))
    assert document.highlight.values(automatic.mask).all()

    cells, point = user.fragment(within_s=document.selection_s)
    user.click_at(point, modifier=SHIFT)
    length_s = GRID.seconds(np.ptp(np.nonzero(cells)[0]))
    assert length_s < len(heard(user, sound_card)) / GRID.rate_hz < length_s + 0.35
    assert not user.forced.any()

    user.click_at(point, RIGHT)
    assert np.array_equal(user.forced == BACKGROUND, cells) and not user.result.mask[cells].any()
    while not document.changes.phrase(0):
        assert document.undo_stack.count() < 20
        user.click_at(user.fragment(within_s=document.selection_s)[1], RIGHT)
    assert user.result.target != automatic.target
    assert "Changed:" in user.window.results.transcript.talkers[0].text()
    expected = decode(document.recording, document.settings, user.forced)
    assert user.result.talkers == expected.talkers

    forced, clicks = user.forced, document.undo_stack.count()
    user.keys(*["Ctrl+Z"] * clicks)
    assert not user.forced.any() and user.result.talkers == automatic.talkers
    user.keys(*["Ctrl+Shift+Z"] * clicks)
    assert user.result.talkers == expected.talkers

    for method in ("Fragment", "Tracked"):
        user.choose(user.window.toolbar.method, method)
        assert user.result.settings.method == method.lower()
        assert np.array_equal(user.result.forced, forced) and not user.result.mask[cells].any()

    user.keys("Ctrl+A", "B")
    for method in ("Tracked", "Fragment", "Speaker-weighted", "Learned"):
        user.choose(user.window.toolbar.method, method)
        assert user.result.target.transcript == "" and not user.result.mask.any()


def test_compare_decoders(start, utterances, mixed, write_wav):
    alone = [read_utterance(utterances[f"af_heart-0{n}"]).samples for n in range(3)]
    mixture = mixed("af_heart-10", "am_michael-12", 5)
    user = start(write_wav("alone.wav", np.concatenate(alone)))
    user.select(0.1, 0.6)
    user.menu("Decode", "Enrol")
    dialog = user.dialog(EnrolDialog)
    user.type(dialog.name, "Heart")
    user.press(dialog, "Enrol")
    assert "at least 2 s" in dialog.problem.text()
    user.press(dialog, "Cancel")
    user.select(0.1, user.document.duration_s - 0.1)
    user.menu("Decode", "Enrol")
    dialog = user.dialog(EnrolDialog)
    user.type(dialog.name, "Heart")
    user.press(dialog, "Enrol")
    (profile,) = user.workspace.profiles
    assert profile.path.is_file()

    path = write_wav("both.wav", mixture.samples, subtype="FLOAT")
    path.with_suffix(".txt").write_text("\n".join(map(" ".join, mixture.references)))
    user.open(path)
    user.menu("File", "Attach sources")
    dialog = user.dialog(SourcesDialog)
    for index, field in enumerate(dialog.files):
        user.type(field.edit, str(write_wav(f"{index}.wav", mixture.sources[index])))
    user.press(dialog, "Attach")
    user.choose(user.window.toolbar.target, "Heart")
    assert user.result.settings.target is profile

    user.click(user.window.toolbar.button("compare"))
    user.settle()
    table, document = user.window.comparison.table, user.document
    for row, method in zip(table.rows, METHODS, strict=True):
        expected = decode(document.recording, Settings(method, profile))
        assert row.text(1) == expected.target.transcript
        assert row.text(3).endswith(f"of {len(mixture.references[0])}")
        hits = expected.mask[document.sound.scene.a_priori_mask()].mean()
        assert row.text(4) == f"{100 * hits:.0f}%" and row.text(7).endswith("ms")

    user.click(table.viewport(), table.visualItemRect(table.rows[2]).center())
    user.click(table.viewport(), table.visualItemRect(table.rows[3]).center(), double=True)
    user.settle()
    timeline = user.window.timeline
    assert [lane.title(timeline.subject) for lane in timeline.lanes[-2:]] == [
        "Speaker-weighted labelling",
        "Fragment labelling",
    ]

    user.choose(user.window.layers.second, "Speaker score")
    tabs = user.window.tabs.tabBar()
    user.click(tabs, tabs.tabRect(1).center())
    before, threshold = user.result, user.window.settings.controls["threshold"]
    user.slide(threshold, threshold.field.maximum())
    assert user.result.layers.frame_weights.sum() < before.layers.frame_weights.sum() / 2
    assert user.result.target.transcript != before.target.transcript
    user.click(threshold.reset)
    user.settle()
    assert user.result.talkers == before.talkers


def test_a_whole_test_set(user, mixed, write_wav, tmp_path):
    for number in range(3):
        mixture = mixed(f"af_heart-0{number}", f"am_michael-0{number}", 6)
        path = write_wav(f"set/{number}.wav", mixture.samples)
        words = [" ".join(reference) for reference in mixture.references]
        words[0] += " never said" * 6 * (number == 1)
        path.with_suffix(".txt").write_text("\n".join(words))
    (tmp_path / "set" / "broken.wav").write_bytes(b"RIFF and nothing more")

    user.menu("Tools", "Run a test set")
    dialog = user.dialog(BatchDialog)
    user.type(dialog.source, str(tmp_path / "set"))
    user.press(dialog, "Run")
    assert "3 decoded, 1 failed" in dialog.status.text()
    assert "broken.wav is damaged" in dialog.table.rows[-1].text(1)
    expected = evaluate(tmp_path / "set")
    assert dialog.summary.toPlainText() == str(expected)

    header = dialog.table.header()
    for _ in range(2):
        user.click(header.viewport(), QPoint(header.sectionViewportPosition(3) + 15, 8))
    worst = dialog.table.rows[0]
    assert worst.text(0) == "1.wav"
    user.click(dialog.table.viewport(), dialog.table.visualItemRect(worst).center(), double=True)
    user.settle()
    assert user.document.title == "1" and user.result.target.transcript == worst.text(1)
    assert not dialog.isVisible()
    user.click(user.window.banner.button)
    assert dialog.isVisible()


def test_a_mixture_list_can_be_cancelled_and_matches_the_command(user, corpus_dir, tmp_path):
    corpus = shutil.copytree(corpus_dir, tmp_path / "corpus")
    rows = [f"af_heart-{n:02}\tam_michael-{n:02}\t0\n" for n in range(8)]
    listed = corpus / "list.tsv"
    listed.write_text("".join(["target\tmasker\ttir_db\n", *rows]))
    user.keys("Ctrl+B")
    dialog = user.dialog(BatchDialog)
    user.type(dialog.source, str(listed))

    user.click(dialog.start)
    user.wait(lambda: dialog.table.rows)
    assert dialog.progress.isVisible()
    user.press(dialog, "Cancel")
    assert 0 < len(dialog.table.rows) < len(rows) and "Cancelled" in dialog.status.text()

    user.press(dialog, "Run")
    command = [sys.executable, "-m", "sfd_engine", "evaluate", listed]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert len(dialog.table.rows) == len(rows) and dialog.summary.toPlainText() in printed


def test_publish_and_resume(start, mixture_path, tmp_path):
    user = start(shutil.copy(mixture_path, tmp_path / "talk.flac"))
    cells, point = user.fragment("background")
    user.click_at(point)
    user.wheel(user.at(1.0, 30), 3)

    folder = tmp_path / "Müller 实验"
    user.keys("Ctrl+E")
    dialog = user.dialog(ExportDialog)
    user.type(dialog.folder.edit, str(folder))
    user.click(dialog.boxes[".pdf"])
    user.press(dialog, "Export")
    assert np.array_equal(np.load(folder / "talk.masks.npz")["mask"], user.result.mask)
    tier = textgrid.openTextgrid(folder / "talk.TextGrid", False).tiers[0]
    assert " ".join(entry.label for entry in tier.entries) == user.result.target.transcript
    assert soundfile.info(folder / "talk.target.wav").frames == soundfile.info(mixture_path).frames
    assert (folder / "talk.pdf").read_bytes().startswith(b"%PDF")

    user.menu("Edit", "Copy command line")
    name, *arguments = shlex.split(QApplication.clipboard().text())
    assert name == "sfd" and "--force" in arguments
    again = tmp_path / "again"
    subprocess.run([sys.executable, "-m", "sfd_engine", *arguments, "--out", again], check=True)
    for path in again.iterdir():
        assert path.read_bytes() == (folder / path.name).read_bytes(), path.name
    assert json.loads((again / "talk.json").read_text())["forced"]

    user.keys("Ctrl+S")
    user.pick_file(tmp_path / "work")
    talkers, view_s = user.result.talkers, user.document.view_s
    assert view_s[1] - view_s[0] < user.document.duration_s
    user.keys("Ctrl+2", settle=False)
    assert user.workspace.jobs.decoding.jobs
    user.keys("Ctrl+Q", settle=False)
    user.answer("Discard")
    assert not user.window.isVisible() and user.workspace.jobs.wait(120)

    (tmp_path / "talk.flac").unlink()
    user = start(shutil.move(tmp_path / "work.sfd", folder / "moved.sfd"))
    assert len(user.workspace.documents) == 1 and not user.document.unsaved
    assert user.result.talkers == talkers and user.document.view_s == pytest.approx(view_s)
    assert np.array_equal(user.forced == TARGET, cells)
