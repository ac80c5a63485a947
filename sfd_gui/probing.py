"""Keeps the correlogram of the frame under the pointer ready, while a view shows it."""

from PyQt6.QtCore import QObject

from sfd_engine.basics import Array
from sfd_gui.jobs import Job
from sfd_gui.workspace import Workspace


class Probing(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        for signal in (workspace.pointed, workspace.changed, workspace.display_changed):
            signal.connect(self._update)

    def _update(self) -> None:
        document, worker = self._workspace.document, self._workspace.jobs.probing
        if document is None or self._workspace.display.second_view != "correlogram" or worker.jobs:
            return
        if document.pointer is not None:
            frame = document.frames(document.pointer[0], document.pointer[0]).start
        elif document.correlogram is None:
            frame = int(document.sound.loudness.argmax())
        else:
            return
        signal = document.sound.scene.signal

        def work(job: Job) -> Array:
            from sfd_engine.features.correlogram import correlogram

            return correlogram(signal, slice(frame, frame + 1))[0]

        if document.correlogram is None or document.correlogram[0] != frame:
            worker.submit("", work, lambda lags: document.set_correlogram(frame, lags))
