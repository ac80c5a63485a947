"""Exporting a result and its figure."""

from dataclasses import replace
from pathlib import Path

from PyQt6.QtCore import QUrl
from PyQt6.QtGui import QDesktopServices
from PyQt6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from sfd_engine.basics import SfdError
from sfd_engine.corpus.trees import transcript_beside
from sfd_engine.export.formats import DEFAULT_FORMATS, FORMATS, export_paths, is_exported
from sfd_engine.storage import atomic_path, protect, same_file
from sfd_gui.dialogs.form import FormDialog
from sfd_gui.dialogs.prompts import confirm_replacing
from sfd_gui.jobs import Job, describe
from sfd_gui.views import figure
from sfd_gui.views.lane import Subject
from sfd_gui.views.layouts import window_lanes
from sfd_gui.widgets import PathField
from sfd_gui.workspace import Notice, Workspace


def write_figure(path: Path, content: bytes) -> None:
    with atomic_path(path) as temporary:
        temporary.write_bytes(content)


class ExportDialog(FormDialog):
    def __init__(self, parent: QWidget, workspace: Workspace, subject: Subject) -> None:
        about = (
            "The same files as “sfd decode --out” writes. A figure shows the views as they are now."
        )
        super().__init__(parent, workspace.jobs.writing, "Export", about, "Export")
        self._workspace, self._subject = workspace, subject
        self.folder = PathField("Folder to export into")
        folder, recording = workspace.output_folder("exports"), subject.document.recording
        reference = transcript_beside(recording.path) if recording.path else None
        self._reference = reference if reference and not is_exported(reference) else None
        beside = self._reference is not None and same_file(folder, self._reference.parent)
        self.folder.show_path(folder / "exports" if beside else folder)
        self.name = QLineEdit(subject.document.recording.name)
        titles = {entry.key: (entry.label, " and ".join(entry.suffixes)) for entry in FORMATS}
        titles |= {suffix: (f"Figure ({name})", suffix) for suffix, name in figure.FORMATS.items()}
        chosen = workspace.preferences.value("formats", list(DEFAULT_FORMATS), list)
        self.boxes: dict[str, QCheckBox] = {}
        grid = QGridLayout()
        grid.setHorizontalSpacing(24)
        for index, (key, (title, suffixes)) in enumerate(titles.items()):
            box = self.boxes[key] = QCheckBox(title)
            box.setToolTip(suffixes)
            box.setChecked(key in chosen)
            column, row = divmod(index, (len(titles) + 1) // 2)
            grid.addWidget(box, row, column)
        self.form.addRow("Folder", self.folder)
        self.form.addRow("Name", self.name)
        self.form.addRow("Files", grid)

    def submit(self) -> None:
        folder, name = self.folder.path, self.name.text().strip()
        keys = [key for key, box in self.boxes.items() if box.isChecked()]
        if folder is None or not keys:
            self.refuse("Choose a folder and at least one kind of file.")
            return
        formats = [key for key in keys if key not in figure.FORMATS]
        try:
            paths = export_paths(folder, name, formats)
            figures = [folder / f"{name}{key}" for key in keys if key in figure.FORMATS]
            for path in paths:
                protect(path, self._subject.document.recording.path, self._reference)
        except (SfdError, OSError) as error:
            self.refuse(describe(error))
            return
        self._workspace.preferences.setValue("formats", keys)
        confirm_replacing(
            self, paths + figures, lambda: self._export(folder, name, formats, figures)
        )

    def _export(self, folder: Path, name: str, formats: list[str], figures: list[Path]) -> None:
        workspace, subject, document = self._workspace, self._subject, self._subject.document
        if document.result is None or not document.finished:
            self.refuse("The result is not up to date. Export it when the decoding is done.")
            return
        scene, result = document.sound.scene, replace(document.result, settings=document.settings)
        lanes = [window_lanes(subject, for_print=True)]
        drawn = {path: figure.render(subject, lanes, None, path) for path in figures}

        def work(job: Job) -> int:
            from sfd_engine.export.writing import export

            paths = export(scene, result, folder, name, formats, job.progress) if formats else []
            for path, content in drawn.items():
                write_figure(path, content)
            return len(paths) + len(drawn)

        def done(count: int) -> None:
            workspace.remember("exports", folder)
            text = f"Exported {count} {'file' if count == 1 else 'files'} to {folder}"
            url = QUrl.fromLocalFile(str(folder.absolute()))
            workspace.notify(
                Notice(text, "hint", "Open folder", lambda: QDesktopServices.openUrl(url))
            )

        self.run("Exporting", work, done)
