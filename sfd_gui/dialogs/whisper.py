"""Choosing a Whisper model, and agreeing to its download."""

from dataclasses import replace

from PyQt6.QtWidgets import QWidget

from sfd_gui import commands
from sfd_gui.dialogs.form import FormDialog
from sfd_gui.dialogs.prompts import inform
from sfd_gui.document import Document
from sfd_gui.jobs import Job
from sfd_gui.widgets import Choice, PathField
from sfd_gui.workspace import Workspace


def use_whisper(parent: QWidget, workspace: Workspace, document: Document, ask: bool) -> None:
    """Unless told to `ask`, take a model that needs no download."""
    import sfd_engine.whisper as whisper

    if not whisper.is_installed():
        inform(
            parent,
            "Whisper is an optional part of SFD, and is not installed.",
            "Run this in SFD's folder and environment, then start SFD again:\n\n"
            "pip install '.[whisper]'\n\nEverything else works without it.",
        )
    elif not ask and (model := _ready_model(workspace)):
        _choose(document, model)
    else:
        WhisperDialog(parent, workspace, document).open()


def _ready_model(workspace: Workspace) -> str | None:
    """That of last time, or else the largest on this computer."""
    import sfd_engine.whisper as whisper

    models = [workspace.preferences.value("whisper", "", str), *reversed(whisper.MODELS)]
    return next((model for model in models if model and whisper.is_downloaded(model)), None)


def _choose(document: Document, model: str) -> None:
    if model == document.settings.whisper:  # it may have been missing until now
        document.edited.emit()
    commands.set_settings(document, "change recogniser", replace(document.settings, whisper=model))


class WhisperDialog(FormDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, document: Document) -> None:
        import sfd_engine.whisper as whisper

        about = (
            "Whisper transcribes any words, from each talker's separated audio, so your labels "
            "improve its transcript too. It runs on this computer. Larger models are slower and "
            "make fewer errors."
        )
        super().__init__(parent, workspace.jobs.reading, "Transcribe with Whisper", about, "Use")
        self._workspace, self._document = workspace, document
        self._sizes_mb = {m: mb for m, mb in whisper.MODELS.items() if not whisper.is_downloaded(m)}
        self.model = Choice([(self._title(model), model) for model in whisper.MODELS])
        ready = _ready_model(workspace)
        self.model.show_value(ready if ready in whisper.MODELS else whisper.DEFAULT_MODEL)
        self.folder = PathField("Folder of a Whisper model", hint="optional")
        self.form.addRow("Model", self.model)
        self.form.addRow("Or a folder", self.folder)
        self.model.currentIndexChanged.connect(self._name_button)
        self.folder.edit.textChanged.connect(self._name_button)
        self._name_button()

    def _title(self, model: str) -> str:
        size_mb = self._sizes_mb.get(model)
        return f"{model} ({f'{size_mb} MB to download' if size_mb else 'on this computer'})"

    def _name_button(self) -> None:
        size_mb = None if self.folder.path else self._sizes_mb.get(str(self.model.value))
        self.model.setEnabled(self.folder.path is None)
        self.go.setText(f"Download {size_mb} MB from Hugging Face" if size_mb else "Use")

    def submit(self) -> None:
        folder = self.folder.path
        if folder is not None and not folder.is_dir():
            self.refuse(f"{folder} is not a folder.")
            return
        workspace, document = self._workspace, self._document
        model = str(folder.absolute() if folder else self.model.value)

        def work(job: Job) -> None:
            import sfd_engine.whisper as whisper

            if not whisper.is_downloaded(model):
                whisper.download(model, job.progress)

        def done(_: None) -> None:
            workspace.preferences.setValue("whisper", model)
            _choose(document, model)

        self.run("Downloading", work, done)
