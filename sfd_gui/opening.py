"""Everything that comes in: recordings, analyses, examples, profiles and models."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PyQt6.QtWidgets import QWidget

from sfd_engine import saved
from sfd_engine.audio.reading import (
    RAW_SUFFIXES,
    AudioInfo,
    NeedsRawFormat,
    TooLong,
    audio_info,
    read_recording,
)
from sfd_engine.basics import SfdError
from sfd_engine.examples import Example, examples
from sfd_engine.inputs import with_transcript_beside
from sfd_engine.methods.settings import Settings
from sfd_engine.models.profile import Profile
from sfd_gui import commands
from sfd_gui.analyses import Opened
from sfd_gui.dialogs import enrol
from sfd_gui.dialogs.prompts import audio_filter, choose_files, file_filter
from sfd_gui.dialogs.read import ReadDialog
from sfd_gui.document import Document
from sfd_gui.jobs import Job, describe
from sfd_gui.state import Edits
from sfd_gui.workspace import Notice, Workspace


def _load_profile(path: Path, job: Job) -> Profile:
    from sfd_engine.speakers import load_profile

    return load_profile(path.absolute())


class Opening:
    """`run_batch` is offered for a folder or a mixture list."""

    def __init__(
        self, window: QWidget, workspace: Workspace, run_batch: Callable[[Path], object]
    ) -> None:
        self._window, self._workspace, self._run_batch = window, workspace, run_batch
        self._worker = workspace.jobs.reading

    def choose(self) -> None:
        recent = self._workspace.remembered("recent")
        start = recent[0].parent if recent else None
        choose_files(self._window, "Open", audio_filter(saved.SUFFIX), self.open, True, start)

    def choose_profile(self) -> None:
        profiles = file_filter("Speaker profiles", [enrol.SUFFIX])
        choose_files(self._window, "Open a profile", profiles, lambda p: self._open_profile(p[0]))

    def choose_model(self) -> None:
        models = file_filter("Models from sfd train", [".model"])
        choose_files(self._window, "Open word models", models, lambda p: self._open_model(p[0]))

    def open(self, paths: Sequence[Path]) -> None:
        self._workspace.dismiss()
        openers = {
            saved.SUFFIX: self._open_analysis,
            enrol.SUFFIX: self._open_profile,
            ".model": self._open_model,
            ".tsv": self._run_batch,
        }
        for path in paths:
            openers.get(path.suffix.lower(), self._open_audio)(path)

    def open_examples(self) -> None:
        """The first comes to the front, unless there is work there already."""
        for example in examples():
            self.open_example(example, show=False)

    def open_example(self, example: Example, show: bool = True) -> None:
        settings = Settings(target=example.target)
        self._worker.submit(
            "Preparing",
            lambda job: Edits.fresh(example.load(), settings),
            lambda edits: self._workspace.add(Document(edits, example.title), show),
        )

    def load_profiles(self) -> None:
        """Those of earlier runs, where they still are."""
        for path in reversed(self._workspace.remembered("profiles")):
            work = partial(_load_profile, path)
            self._worker.submit("", work, self._workspace.add_profile, lambda error: None)

    def choose_part(self, path: Path) -> None:
        """Open a file by way of the dialog for its channel, range or raw format."""

        def work(job: Job) -> AudioInfo | None:
            try:
                return audio_info(path)
            except NeedsRawFormat:
                return None

        show = partial(ReadDialog, self._window, self._workspace, path)
        self._worker.submit("", work, lambda info: show(info).open())

    def _open_audio(self, path: Path) -> None:
        workspace, settings = self._workspace, self._workspace.fresh_settings()
        choose_part = partial(self.choose_part, path)

        def work(job: Job) -> Edits:
            recording = read_recording(path, progress=job.progress)
            try:
                recording = with_transcript_beside(recording)
            except SfdError as error:
                job.post(workspace.notify, Notice(f"No reference was attached. {error}", "error"))
            return Edits.fresh(recording, settings)

        def done(edits: Edits) -> None:
            workspace.add(Document(edits))
            workspace.remember("recent", path)
            if (used := edits.recording.channel) != "mono":
                which = f"the mean of channels {used}" if "+" in used else f"channel {used}"
                text = f"{path.name} has several channels, and this is {which}."
                workspace.notify(Notice(text, "hint", "Choose a channel…", choose_part))

        def failed(error: Exception) -> None:
            notice = Notice(describe(error), "error")
            if isinstance(error, TooLong) or (
                isinstance(error, NeedsRawFormat) and path.suffix.lower() in RAW_SUFFIXES
            ):
                choose_part()
                return
            if isinstance(error, NeedsRawFormat):
                text = f"{path} is not an audio file: use WAV, FLAC, Ogg, MP3, AIFF or SPHERE."
                notice = Notice(text, "error", "Read as raw audio…", choose_part)
            elif path.is_dir():
                notice = replace(
                    notice, button="Run all of it…", action=partial(self._run_batch, path)
                )
            workspace.notify(notice)

        self._worker.submit("Reading", work, done, failed)

    def _open_analysis(self, path: Path) -> None:
        workspace, path = self._workspace, path.absolute()

        def done(opened: Opened) -> None:
            document = next((d for d in workspace.documents if d.path == path), None)
            if document is not None:  # two copies would overwrite each other's work
                workspace.switch(document)
                return
            document = opened.document()
            document.path, document.title = path, path.stem
            workspace.add(document)
            workspace.set_display(opened.display or workspace.display)
            workspace.remember("recent", path)

        self._worker.submit("Reading", lambda job: Opened.of(saved.load_analysis(path)), done)

    def _open_profile(self, path: Path) -> None:
        workspace = self._workspace

        def done(profile: Profile) -> None:
            workspace.add_profile(profile)
            workspace.remember("profiles", path)
            if workspace.document is not None:
                commands.choose_talker(workspace.document, "target", profile)

        self._worker.submit("Reading", partial(_load_profile, path), done)

    def _open_model(self, path: Path) -> None:
        def work(job: Job) -> None:
            from sfd_engine.models.model import load_model

            load_model(path.absolute())

        def done(_: None) -> None:
            if document := self._workspace.document:
                settings = replace(document.settings, model=path.absolute(), whisper=None)
                commands.set_settings(document, "change word models", settings)

        self._worker.submit("Reading", work, done)
