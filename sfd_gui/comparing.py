"""Runs the other methods on the current document, for as long as some view wants them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PyQt6.QtCore import QObject

from sfd_engine.basics import SfdError
from sfd_gui.display import METHOD_TITLES
from sfd_gui.document import LONG_S
from sfd_gui.jobs import Job
from sfd_gui.measures import Compared
from sfd_gui.sessions import Session, Sessions, require_local_whisper
from sfd_gui.state import Edits
from sfd_gui.workspace import Workspace


class Comparing(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._sessions = Sessions()
        self._wanted: dict[str, Sequence[str]] = {}
        self._asked: object = None
        self._edits: Edits | None = None
        self._pending: dict[str, Job] = {}
        self._warm: set[str] = set()
        for signal in (
            *(workspace.edited, workspace.changed),
            *(workspace.measured, workspace.display_changed),
        ):
            signal.connect(self._update)

    def want(self, view: str, methods: Sequence[str]) -> None:
        self._wanted[view] = methods
        self._update()

    def cancel(self) -> None:
        document, pending = self._workspace.document, self._workspace.jobs.comparing.jobs
        stopped = [method for method, job in self._pending.items() if job in pending]
        self._workspace.jobs.comparing.cancel()
        for method in stopped:
            if document is not None:
                document.set_compared(
                    method, Compared(document.edits, error="Stopped. F5 goes on.")
                )

    def resume(self) -> None:
        self._asked = None
        self._update()

    def _methods(self, own: str) -> tuple[str, ...]:
        display = self._workspace.display
        lower = {"method": [display.other_method], "score": {"speaker-weighted"} - {own}}
        wanted = [method for methods in self._wanted.values() for method in methods]
        return tuple(dict.fromkeys([*lower.get(display.second_view, ()), *wanted]))

    def _update(self) -> None:
        document, worker = self._workspace.document, self._workspace.jobs.comparing
        methods = self._methods(document.settings.method) if document else ()
        if (
            document is None
            or not methods
            or (document.outdated and self._workspace.jobs.decoding.jobs)
        ):
            self._asked = None
            worker.cancel()
            return
        edits, source = document.edits, document.target_source
        criterion_db = self._workspace.display.criterion_db
        if not self._wanted.get("table"):  # only the table shows words, so Whisper can rest
            edits = replace(edits, settings=replace(edits.settings, whisper=None))
        same_edits = self._edits is not None and edits.decodes_like(self._edits)
        if not same_edits or self._asked != (methods, source, criterion_db):
            self._edits, self._asked = edits, (methods, source, criterion_db)
            worker.cancel()
            for method in methods:
                work = partial(self._compare, edits, method, source, criterion_db)
                stage = f"Comparing: {METHOD_TITLES[method]}"
                self._pending[method] = worker.submit(
                    stage, work, partial(document.set_compared, method)
                )

    def _compare(
        self, edits: Edits, method: str, source: int, criterion_db: float, job: Job
    ) -> Compared:
        from sfd_engine.analysis import recognise
        from sfd_engine.evaluation.scores import score

        settings, title = replace(edits.settings, method=method), job.stage

        def progress(stage: str, done: float) -> None:
            job.progress(title, done)

        try:
            require_local_whisper(settings)
            if method not in self._warm and edits.recording.duration_s <= LONG_S:
                Session(edits.sound, settings).decode(edits, progress)  # loading is not timed
                self._warm.add(method)
            session = self._sessions.get(edits.sound, settings)
            result = replace(session.decode(edits, progress).result, settings=settings)
            result = recognise(edits.recording, result, progress)
        except SfdError as error:
            return Compared(edits, error=str(error))
        scores = score(edits.sound.scene, result, source, criterion_db)
        return Compared(edits, result, scores, session.elapsed_s)
