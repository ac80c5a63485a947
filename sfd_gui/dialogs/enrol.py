"""Enrolling a voice from the selection or from files."""

import re
from dataclasses import replace
from pathlib import Path

from PyQt6.QtWidgets import QLineEdit, QPushButton, QWidget

from sfd_engine.audio.mixing import cut
from sfd_engine.audio.reading import read_recording
from sfd_engine.audio.recording import Recording
from sfd_engine.audio.resynthesis import resynthesise
from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_engine.models.profile import Profile
from sfd_gui import commands
from sfd_gui.dialogs.form import FormDialog
from sfd_gui.dialogs.prompts import audio_filter, choose_files, confirm_replacing
from sfd_gui.jobs import Job
from sfd_gui.widgets import Choice, PathField
from sfd_gui.workspace import Notice, Workspace

SUFFIX = ".speaker"


class EnrolDialog(FormDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        about = (
            "A profile lets you ask for one person's words. Any words will do: ten seconds of "
            "speech are enough, and two are the least. To use a part of this recording, first drag "
            "over its waveform."
        )
        super().__init__(parent, workspace.jobs.reading, "Enrol a talker", about, "Enrol")
        self._workspace, self._document = workspace, workspace.document
        self._paths: list[Path] = []
        self.name = QLineEdit()
        self.speech = Choice()
        self.pick = QPushButton("Choose files…")
        self.pick.setAutoDefault(False)
        self.pick.clicked.connect(
            lambda: choose_files(
                self, "Recordings of one talker", audio_filter(), self._picked, True
            )
        )
        self.use = Choice(
            [("The target", "target"), ("The other talker", "masker"), ("Not yet", "")]
        )
        self.folder = PathField("Folder for profiles")
        self.folder.show_path(workspace.home / "profiles")
        self.form.addRow("Name", self.name)
        self.form.addRow("Speech", self.speech)
        self.form.addRow("", self.pick)
        self.form.addRow("Use it as", self.use)
        self.form.addRow("Keep it in", self.folder)
        self._offer()

    def _offer(self) -> None:
        document, entries = self._document, []
        if self._paths:
            names = self._paths[0].name if len(self._paths) == 1 else f"{len(self._paths)} files"
            entries.append((names, "files"))
        if document is not None:
            start_s, end_s = document.selection_s or (0.0, document.duration_s)
            part = "selection" if document.selection_s else "recording"
            where = f"the {part} ({end_s - start_s:.1f} s)"
            entries.append((f"All the sound of {where}", "all"))
            if document.finished:
                entries.append((f"The target, separated from {where}", "target"))
                entries.append((f"The other talker, separated from {where}", "other"))
        self.speech.offer(entries)
        if not self._paths and document is not None and document.words(1):
            self.speech.show_value("all" if self._alone() else "target")

    def _alone(self) -> bool:
        """Whether at most one talker has words in the selection."""
        assert self._document is not None
        start_s, end_s = self._document.selection_s or (0.0, self._document.duration_s)
        timelines = map(self._document.words, range(2))
        return not all(any(w.end_s > start_s and w.start_s < end_s for w in t) for t in timelines)

    def _picked(self, paths: list[Path]) -> None:
        self._paths = paths
        self._offer()
        self.name.setText(self.name.text() or paths[0].stem)

    def submit(self) -> None:
        name, folder = self.name.text().strip(), self.folder.path
        if not name or folder is None or not self.speech.count():
            self.refuse("Give a name, some speech and a folder.")
            return
        path = folder / (re.sub(r'[\\/:*?"<>|]', "_", name) + SUFFIX)
        confirm_replacing(self, [path], lambda: self._enrol(name, path))

    def _enrol(self, name: str, path: Path) -> None:
        document, paths, speech, role = (
            self._document,
            self._paths,
            self.speech.value,
            self.use.value,
        )
        part = None
        if document is not None and speech != "files":
            result = document.result
            masks = {"target": result.soft_mask, "other": result.other_mask} if result else {}
            frames = document.frames(*(document.selection_s or (0.0, document.duration_s)))
            part = (document.recording, frames, masks.get(str(speech)))

        def work(job: Job) -> Profile:
            from sfd_engine.speakers import enroll, save_profile

            files = (read_recording(each, progress=job.progress) for each in paths)
            profile = enroll([_part(*part)] if part else files, name)
            save_profile(profile, path)
            return replace(profile, path=path)

        def done(profile: Profile) -> None:
            workspace.add_profile(profile)
            workspace.remember("profiles", path)
            if document is not None and role:
                commands.choose_talker(document, str(role), profile)
            workspace.notify(Notice(f"{name} is enrolled, and is now in the Target list."))

        workspace = self._workspace
        self.run("Enrolling", work, done)


def _part(recording: Recording, frames: slice, mask: Array | None) -> Recording:
    part = cut(recording, GRID.seconds(frames.start), GRID.seconds(frames.stop))
    samples = part.samples if mask is None else resynthesise(recording, mask, frames)
    return Recording(samples, recording.rate_hz, f"This part of {recording.name}")
