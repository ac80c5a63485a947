"""The status bar: what is under the pointer, the keys that apply, and the progress of work."""

from collections.abc import Mapping

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QLabel, QProgressBar, QSizePolicy, QStatusBar, QToolButton

from sfd_engine.features.grid import GRID
from sfd_gui.document import Document
from sfd_gui.jobs import delayed
from sfd_gui.playback import Player
from sfd_gui.views.painting import clock
from sfd_gui.widgets import label
from sfd_gui.workspace import Workspace

_SHOW_PROGRESS_AFTER_MS = 200
_KEYS = (
    "Click again: release    Ctrl-drag: lasso    Shift-click: listen    Wheel: zoom    F1: all keys"
)


class StatusBar(QStatusBar):
    def __init__(
        self, workspace: Workspace, player: Player, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._workspace, self._player = workspace, player
        self.setSizeGripEnabled(False)
        self.setContentsMargins(0, 0, 8, 0)
        self.keys, self.readout = label(role="note"), label()
        self.sound, self.stage = label(role="warning"), label(role="note")
        self.progress, self.cancel = QProgressBar(), QToolButton()
        self.progress.setFixedSize(130, 8)
        self.progress.setTextVisible(False)
        self.cancel.setText("Cancel")
        self.cancel.setToolTip("Esc")
        self.cancel.setAutoRaise(True)
        self.cancel.clicked.connect(actions["stop_work"].trigger)
        self.setFixedHeight(self.cancel.sizeHint().height() + 6)
        self.keys.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.addWidget(self.keys, 1)
        for widget in (self.readout, self.sound, self.stage, self.progress, self.cancel):
            self.addPermanentWidget(widget)
        for text in self.findChildren(QLabel):
            text.setWordWrap(False)
            text.setContentsMargins(8, 0, 8, 0)
        self._patience = delayed(self, _SHOW_PROGRESS_AFTER_MS, lambda: self._show_progress(True))
        workspace.jobs.changed.connect(self._follow_jobs)
        for signal in (workspace.pointed, workspace.switched, player.changed):
            signal.connect(self._refresh)
        self._show_progress(False)
        self._refresh()

    def _follow_jobs(self) -> None:
        if self._workspace.jobs.current is None:
            self._patience.stop()
            self._show_progress(False)
        elif not self.progress.isHidden():
            self._show_progress(True)
        elif not self._patience.isActive():
            self._patience.start()

    def _show_progress(self, visible: bool) -> None:
        job = self._workspace.jobs.current if visible else None
        for widget in (self.stage, self.progress, self.cancel):
            widget.setVisible(job is not None)
        if job is not None:
            self.stage.setText(f"{job.stage}…")
            self.progress.setRange(0, 100 if job.done else 0)
            self.progress.setValue(round(100 * job.done))

    def _refresh(self) -> None:
        document, unavailable = self._workspace.document, self._player.unavailable
        self.keys.setText(_keys(document) if document else "")
        self.readout.setText(_readout(document) if document else "")
        self.sound.setText(f"No playback: {unavailable}")
        self.sound.setVisible(bool(unavailable))


def _keys(document: Document) -> str:
    forcing = "T: target    B: background    R: release    Space: listen    Esc: deselect"
    if document.focus is not None:
        return f"Fragment in focus    {forcing}"
    if document.selection_s is not None:
        start, end = (clock(document.recording.start_s + t) for t in document.selection_s)
        return f"Selected {start}–{end} s    {forcing}"
    return _KEYS


def _readout(document: Document) -> str:
    from sfd_engine.features.ratemap import cell_level_db

    if document.pointer is None:
        return ""
    time_s, channel = document.pointer
    parts = [f"{clock(document.recording.start_s + time_s)} s"]
    if channel is not None:
        parts.append(f"{float(GRID.hz(channel)):.0f} Hz")
        frame, row = GRID.frame_at(time_s), round(channel)
        if 0 <= frame < document.frame_count and 0 <= row < GRID.channels:
            level_db = cell_level_db(document.sound.scene.ratemap[frame, row])
            parts.append(f"{round(float(level_db))} dB".replace("-", "−"))
    return "    ".join(parts)
