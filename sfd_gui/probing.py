"""Measures what is under the pointer: the frame's correlogram and the fragment's pitch."""

from functools import partial

from PyQt6.QtCore import QObject

from sfd_engine.basics import Array
from sfd_gui.jobs import Job, delayed
from sfd_gui.measures import heard_pitch_hz
from sfd_gui.regions import Region
from sfd_gui.workspace import Workspace

_PITCH_AFTER_MS = 250


class Probing(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        for signal in (workspace.pointed, workspace.changed, workspace.display_changed):
            signal.connect(self._find_correlogram)
        self._heard: Region | None = None
        self._rest = delayed(self, _PITCH_AFTER_MS, self._find_pitch)
        workspace.pointed.connect(self._follow_pointer)

    def _follow_pointer(self) -> None:
        region = self._workspace.document.inspected if self._workspace.document else None
        if region is None:
            self._heard = None
        elif region.fragment and not region.same_as(self._heard):
            self._heard = region
            self._rest.start()

    def _find_pitch(self) -> None:
        """For a method that has no pitches of its own."""
        document, region = self._workspace.document, self._heard
        if document and region and document.result and document.result.layers.pitch_hz is None:
            edits = document.edits
            self._workspace.jobs.probing.submit(
                "",
                lambda job: heard_pitch_hz(edits, region),
                partial(document.set_heard_pitch, region),
            )

    def _find_correlogram(self) -> None:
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
