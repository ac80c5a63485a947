"""Attaching clean sources and reference transcripts to a mixture."""

from dataclasses import replace
from pathlib import Path

from PyQt6.QtWidgets import QPushButton, QWidget

from sfd_engine.audio.reading import read_recording
from sfd_engine.basics import SfdError
from sfd_engine.corpus.transcripts import parse_words, read_transcripts
from sfd_gui import commands
from sfd_gui.dialogs.form import FormDialog
from sfd_gui.dialogs.mix import words_field
from sfd_gui.dialogs.prompts import audio_filter, choose_files, file_filter
from sfd_gui.document import Document
from sfd_gui.jobs import Job, Worker
from sfd_gui.sound import Sound
from sfd_gui.widgets import PathField


class SourcesDialog(FormDialog):
    def __init__(self, parent: QWidget, worker: Worker, document: Document) -> None:
        about = (
            "The two clean recordings that were mixed give the a priori mask, and what each talker "
            "said marks the wrong words. Either may be left out. The decoder sees neither."
        )
        super().__init__(parent, worker, "Attach sources and transcripts", about, "Attach")
        self._document = document
        hint = "already attached" if document.recording.sources else "optional"
        self.files = [PathField("Clean source", audio_filter(), hint) for _ in range(2)]
        self.words = [words_field(), words_field()]
        for name, file, words in zip(("First", "Second"), self.files, self.words, strict=True):
            self.form.addRow(f"{name} talker", file)
            self.form.addRow("Their words", words)
        load = QPushButton("Take the words from a text file…")
        load.setToolTip("A file with one line for each talker")
        load.setAutoDefault(False)
        text_files = file_filter("Transcripts", [".txt"])
        load.clicked.connect(lambda: choose_files(self, "Transcripts", text_files, self._load))
        self.form.addRow("", load)
        self._show_words(document.recording.references)

    def _show_words(self, references: tuple[tuple[str, ...], ...]) -> None:
        for field, words in zip(self.words, references, strict=False):
            field.setMaxLength(10**7)
            field.setText(" ".join(words))

    def _load(self, paths: list[Path]) -> None:
        try:
            self._show_words(read_transcripts(paths[0]))
        except SfdError as error:
            self.refuse(str(error))

    def submit(self) -> None:
        document, recording = self._document, self._document.recording
        paths = [field.path for field in self.files if field.path]
        references = tuple(parse_words(field.text()) for field in self.words)
        if len(paths) == 1:
            self.refuse("Choose both clean sources, or neither.")
            return
        if references[1] and not references[0]:
            self.refuse("Give the first talker's words too, or make this talker the first.")
            return

        def work(job: Job) -> Sound:
            from sfd_engine.audio.sources import attach_sources

            attached = replace(recording, references=tuple(filter(None, references)))
            if paths:
                first, second = (read_recording(path, progress=job.progress) for path in paths)
                attached = attach_sources(attached, first, second)
            return Sound.of(attached)

        self.run("Aligning", work, lambda sound: commands.change(document, "attach", sound=sound))
