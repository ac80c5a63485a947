"""Mixing two recordings of one talker each."""

from dataclasses import replace
from pathlib import Path

from PyQt6.QtWidgets import QLineEdit, QWidget

from sfd_engine.audio.mixing import end_pointed, mix
from sfd_engine.audio.reading import read_recording
from sfd_engine.audio.recording import Recording
from sfd_engine.corpus.transcripts import parse_words
from sfd_engine.inputs import with_transcript_beside
from sfd_gui.dialogs.form import FormDialog
from sfd_gui.dialogs.prompts import audio_filter
from sfd_gui.document import Document
from sfd_gui.jobs import Job
from sfd_gui.state import Edits
from sfd_gui.widgets import NumberControl, PathField
from sfd_gui.workspace import Workspace


def ratio_control() -> NumberControl:
    control = NumberControl("Mixing ratio", 0, -30, 30, 0.5, "dB")
    control.setToolTip("The energy of the first talker over that of the second")
    return control


def words_field() -> QLineEdit:
    field = QLineEdit()
    field.setPlaceholderText("optional, such as “four one nine” or “419”")
    return field


def _talker(path: Path, words: str, job: Job) -> Recording:
    recording = read_recording(path, progress=job.progress)
    if words.strip():
        return end_pointed(replace(recording, references=(parse_words(words),)))
    return end_pointed(with_transcript_beside(recording))


class MixDialog(FormDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        about = (
            "Each recording is trimmed to its speech and centred on the other. Both are kept as "
            "clean sources, so you can score the labelling and change the ratio later."
        )
        super().__init__(parent, workspace.jobs.reading, "Mix two talkers", about, "Mix")
        self._workspace = workspace
        self.files = [PathField(f"{n} talker", audio_filter()) for n in ("First", "Second")]
        self.words = [words_field(), words_field()]
        for name, file, words in zip(("First", "Second"), self.files, self.words, strict=True):
            self.form.addRow(f"{name} talker", file)
            self.form.addRow("Their words", words)
        self.ratio = ratio_control()
        self.form.addRow(self.ratio)

    def submit(self) -> None:
        paths = [field.path for field in self.files if field.path]
        if len(paths) < 2:
            self.refuse("Choose a recording for each talker.")
            return
        words, ratio_db = [field.text() for field in self.words], self.ratio.value
        workspace, settings = self._workspace, self._workspace.fresh_settings()

        def work(job: Job) -> Edits:
            first, second = (_talker(*each, job) for each in zip(paths, words, strict=True))
            return Edits.fresh(mix(first, second, ratio_db), settings)

        self.run("Mixing", work, lambda edits: workspace.add(Document(edits)))
