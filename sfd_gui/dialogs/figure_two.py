"""Coy and Barker's Figure 2, drawn for the current recording."""

from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from sfd_gui.comparing import Comparing
from sfd_gui.dialogs.export import write_figure
from sfd_gui.dialogs.prompts import choose_output, complain
from sfd_gui.jobs import describe
from sfd_gui.theme import Theme
from sfd_gui.views import figure
from sfd_gui.views.lane import Subject
from sfd_gui.views.layouts import FIGURE_2
from sfd_gui.views.stage import Stage
from sfd_gui.widgets import label
from sfd_gui.workspace import Workspace


class FigureTwoDialog(QDialog):
    """It follows the main window's recording, zoom and settings."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, comparing: Comparing, theme: Theme
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Coy and Barker's Figure 2")
        self.resize(1020, 620)
        self._workspace, self._theme = workspace, theme
        self.stage = Stage(self)
        self.save = QPushButton("Save figure…")
        self.save.clicked.connect(self._choose)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, self)
        buttons.addButton(self.save, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.rejected.connect(self.reject)
        about = (
            "The Fragment method's evidence. Joining the inharmonic fragments that start together "
            "leaves fewer in each frame, and each one fewer halves the search."
        )
        below = QHBoxLayout()
        below.setContentsMargins(12, 4, 12, 10)
        below.addWidget(label(about, "note"), 1)
        below.addWidget(buttons)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.stage, 1)
        layout.addLayout(below)
        for signal in (workspace.changed, workspace.measured, workspace.moved, theme.changed):
            signal.connect(self._refresh)
        self.finished.connect(lambda _: comparing.want("figure", ()))
        comparing.want("figure", ["fragment"])
        self._refresh()

    def _refresh(self) -> None:
        document = self._workspace.document
        if document is None:
            self.reject()
        else:
            subject = Subject(document, self._workspace.display, self._theme.colours)
            self.stage.present(subject, FIGURE_2)
            self.save.setEnabled(subject.result("fragment") is not None)

    def _choose(self) -> None:
        name = f"{self.stage.subject.document.recording.name}-figure-2.pdf"
        proposal = self._workspace.output_folder("exports") / name
        choose_output(self, "Save figure", proposal, figure.FORMATS, self._write)

    def _write(self, path: Path) -> None:
        content, window = (
            figure.render(self.stage.subject, FIGURE_2, "fragment", path),
            self.parentWidget(),
        )
        workspace = self._workspace
        workspace.jobs.writing.submit(
            "Saving",
            lambda job: write_figure(path, content),
            lambda _: workspace.remember("exports", path.parent),
            lambda error: complain(window, "The figure was not saved.", describe(error)),
        )
