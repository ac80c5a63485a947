"""The open recordings, and the mixing ratio of the current one."""

from html import escape

from PyQt6.QtCore import QSignalBlocker, Qt
from PyQt6.QtWidgets import QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from sfd_engine.audio.mixing import ratio_db, remix
from sfd_gui import commands
from sfd_gui.dialogs.mix import ratio_control
from sfd_gui.display import NEEDS_SOURCES
from sfd_gui.sound import Sound
from sfd_gui.workspace import Workspace


class RecordingsPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: Sound | None = None
        self.list = QListWidget()
        self.list.setObjectName("recordings")
        self.list.setAccessibleName("Open recordings")
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setMinimumHeight(2 * self.fontMetrics().height() + 16)
        self.ratio = ratio_control()
        self._about_ratio = self.ratio.toolTip()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 2, 10, 6)
        layout.addWidget(self.list)
        layout.addWidget(self.ratio)
        self.ratio.setContentsMargins(4, 0, 0, 0)
        self.list.currentRowChanged.connect(lambda row: workspace.switch(workspace.documents[row]))
        self.ratio.changed.connect(self._remix)
        for signal in (workspace.listed, workspace.switched, workspace.edited):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        documents, current = self._workspace.documents, self._workspace.document
        with QSignalBlocker(self.list):
            while self.list.count() > len(documents):
                self.list.takeItem(self.list.count() - 1)
            for row, document in enumerate(documents):
                item = self.list.item(row) or QListWidgetItem(self.list)
                item.setText("• " * document.unsaved + document.title)
                lines = [document.title, str(document.path or document.recording.path or "")]
                lines.append("Has unsaved work" * document.unsaved)
                item.setToolTip("<qt>" + "<br>".join(map(escape, filter(None, lines))))
                if document is current:
                    self.list.setCurrentRow(row)
        mixed = current is not None and bool(current.recording.sources)
        self.ratio.setEnabled(mixed)
        self.ratio.setToolTip(self._about_ratio if mixed else f"The ratio {NEEDS_SOURCES}")
        if current is not None and current.sound is not self._shown:
            self._shown = current.sound
            if not self._workspace.jobs.remixing.jobs:
                self.ratio.show_value(round(ratio_db(current.recording), 1) + 0.0 if mixed else 0)

    def _remix(self, tir_db: float, gesture: object) -> None:
        document = self._workspace.document
        if document is not None:
            recording = document.recording
            self._workspace.jobs.remixing.replace(
                "",
                lambda job: Sound.of(remix(recording, tir_db)),
                lambda sound: commands.change(document, "change ratio", gesture, sound=sound),
            )
