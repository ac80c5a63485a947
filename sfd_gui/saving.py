"""Saving, closing without losing work, and copying what repeats an analysis."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PyQt6.QtGui import QGuiApplication
from PyQt6.QtWidgets import QWidget

from sfd_engine import saved
from sfd_engine.command_line import NeedsSaving, command_line
from sfd_gui.analyses import snapshot
from sfd_gui.dialogs.prompts import ask, choose_output, complain
from sfd_gui.display import TALKER_TITLES
from sfd_gui.document import Document
from sfd_gui.jobs import Job, describe
from sfd_gui.widgets import sentence
from sfd_gui.workspace import Notice, Workspace

Then = Callable[[], object]


def _nothing() -> None:
    pass


class Saving:
    """`then` is called only once the step before it has succeeded."""

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window, self._workspace = window, workspace

    def save(self, document: Document, then: Then = _nothing) -> None:
        if document.path is None:
            self.save_as(document, then)
        else:
            self._write(document, document.path, then)

    def save_as(self, document: Document, then: Then = _nothing) -> None:
        folder = self._workspace.output_folder("analyses")
        proposal = document.path or folder / f"{document.recording.name}{saved.SUFFIX}"
        write = partial(self._write, document, then=then)
        choose_output(self._window, "Save analysis", proposal, {saved.SUFFIX: "Analysis"}, write)

    def _write(self, document: Document, path: Path, then: Then) -> None:
        workspace, edits = self._workspace, document.edits
        analysis = snapshot(document, workspace.display)

        def done(_: None) -> None:
            document.path, document.title = path, path.stem
            if document.edits is edits:
                document.undo_stack.setClean()
            else:
                document.undo_stack.resetClean()
            workspace.remember("recent", path)
            workspace.remember("analyses", path.parent)
            workspace.listed.emit()
            workspace.notify(Notice(f"Saved {path}"))
            then()

        def failed(error: Exception) -> None:
            complain(
                self._window,
                "The analysis was not saved. Your work is still open.",
                describe(error),
            )

        workspace.jobs.writing.submit(
            "Saving", lambda job: saved.save_analysis(analysis, path), done, failed
        )

    def secure(self, documents: Sequence[Document], then: Then) -> None:
        """Have the user save or give up the unsaved work in some documents."""
        unsaved = [document for document in documents if document.unsaved]
        if not unsaved:
            then()
            return
        document = unsaved[0]
        self._workspace.switch(document)
        ask(
            self._window,
            f"Save your work on “{document.title}”?",
            "Your labels and typed words are lost unless you do.",
            {
                "&Save": partial(self.save, document, partial(self.secure, unsaved, then)),
                "&Discard": partial(self.secure, unsaved[1:], then),
            },
        )

    def close(self, document: Document) -> None:
        self.secure([document], partial(self._workspace.remove, document))

    def copy_transcript(self, document: Document) -> None:
        talkers = document.result.talkers if document.result else ()
        lines = (
            f"{title}: {t.transcript}" for title, t in zip(TALKER_TITLES, talkers, strict=False)
        )
        self._copy("\n".join(lines), "Copied the transcript.")

    def copy_command(self, document: Document) -> None:
        analysis = snapshot(document, self._workspace.display)
        saved_as = document.path if document.undo_stack.isClean() else None

        def work(job: Job) -> str:
            return command_line(analysis, saved_as if saved_as and saved_as.is_file() else None)

        def done(command: str) -> None:
            self._copy(command, f"Copied: {command[:150]}{'…' * (len(command) > 150)}")

        def failed(error: Exception) -> None:
            if isinstance(error, NeedsSaving):
                save = partial(self.save, document, partial(self.copy_command, document))
                ask(
                    self._window,
                    "Save the analysis first?",
                    sentence(describe(error)),
                    {"Save": save},
                )
            else:
                self._workspace.notify(Notice(describe(error), "error"))

        self._workspace.jobs.reading.submit("Checking the file", work, done, failed)

    def _copy(self, text: str, report: str) -> None:
        if clipboard := QGuiApplication.clipboard():
            clipboard.setText(text)
            self._workspace.notify(Notice(report))
