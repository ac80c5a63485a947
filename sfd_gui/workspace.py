"""The open documents, and what belongs to none of them. No widgets."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QObject, QSettings, Qt, pyqtSignal

from sfd_engine.bundled import resource
from sfd_engine.methods.settings import Settings
from sfd_engine.models.profile import Profile
from sfd_gui.display import Display
from sfd_gui.document import Document
from sfd_gui.jobs import Jobs

_REMEMBERED = 10


@dataclass(frozen=True)
class Notice:
    """A message above the plots, of `kind` hint, warning or error, with at most one way on."""

    text: str
    kind: str = "hint"
    button: str = ""
    action: Callable[[], object] | None = None


class Workspace(QObject):
    """Passes on the signals of the current document, so that views need not follow a switch."""

    edited = pyqtSignal()
    changed = pyqtSignal()
    measured = pyqtSignal()
    moved = pyqtSignal()
    pointed = pyqtSignal()
    switched = pyqtSignal()
    listed = pyqtSignal()
    display_changed = pyqtSignal()
    noticed = pyqtSignal()

    def __init__(self, home: Path, parent: QObject) -> None:
        super().__init__(parent)
        self.home = home
        self.preferences = QSettings(str(home / "window.ini"), QSettings.Format.IniFormat, self)
        self.jobs = Jobs(self)
        self.documents: list[Document] = []
        self.document: Document | None = None
        self.profiles: list[Profile] = []
        self.notices: list[Notice] = []
        self.display = Display()
        with suppress(ValueError, TypeError):
            stored = Display.from_json(json.loads(self.preferences.value("display", "{}")))
            self.display = replace(stored, criterion_db=0.0, words=True)
        self.jobs.failed.connect(lambda text: self.notify(Notice(text, "error")))
        self.edited.connect(self.dismiss)
        self._weighting = False
        self.edited.connect(self._follow_method)
        self.switched.connect(self._follow_method)

    def add(self, document: Document, show: bool = True) -> None:
        self.documents.append(document)
        # Queued, because a stack also signals while it is being destroyed.
        for signal in (document.undo_stack.indexChanged, document.undo_stack.cleanChanged):
            signal.connect(self.listed, Qt.ConnectionType.QueuedConnection)  # type: ignore[call-arg]
        for profile in (document.settings.target, document.settings.masker):
            if isinstance(profile, Profile):
                self.add_profile(profile)
        if show or self.document is None:
            self.switch(document)
        self.listed.emit()

    def remove(self, document: Document) -> None:
        place = self.documents.index(document)
        self.documents.remove(document)
        if document is self.document:
            self.switch(self.documents[max(0, place - 1)] if self.documents else None)
        self.listed.emit()

    def switch(self, document: Document | None) -> None:
        if document is self.document:
            return
        for name in ("edited", "changed", "measured", "moved", "pointed"):
            if self.document is not None:
                getattr(self.document, name).disconnect(getattr(self, name))
            if document is not None:
                getattr(document, name).connect(getattr(self, name))
        self.document = document
        self.notices = [notice for notice in self.notices if notice.kind == "error"]
        self.switched.emit()
        self.changed.emit()

    def fresh_settings(self) -> Settings:
        """For a new recording: the present method and settings, without whom they are about."""
        settings = self.document.settings if self.document else Settings()
        return Settings(
            method=settings.method,
            model=settings.model,
            whisper=settings.whisper,
            fragment=settings.fragment,
            weighting=settings.weighting,
        )

    def set_display(self, display: Display) -> None:
        if display != self.display:
            self.display = display
            self.preferences.setValue("display", json.dumps(display.to_json()))
            self.display_changed.emit()

    def change_display(self, **fields: Any) -> None:
        self.set_display(replace(self.display, **fields))

    def _follow_method(self) -> None:
        """The speaker score takes the place of the default lower view while it is in use."""
        weighting = (
            self.document is not None and self.document.settings.method == "speaker-weighted"
        )
        views = ("comparison", "score") if weighting else ("score", "comparison")
        if weighting != self._weighting and self.display.second_view == views[0]:
            self.change_display(second_view=views[1])
        self._weighting = weighting

    def add_profile(self, profile: Profile) -> None:
        if profile not in self.profiles:
            others = [p for p in self.profiles if p.path is None or p.path != profile.path]
            self.profiles = [*others, profile]
            self.listed.emit()

    def notify(self, notice: Notice) -> None:
        """Errors gather until they are dismissed, so that none is missed among several files."""
        self.notices = [n for n in self.notices if n.kind == "error" and n.text != notice.text]
        self.notices.insert(0 if notice.kind == "error" else len(self.notices), notice)
        self.noticed.emit()

    def dismiss(self, notice: Notice | None = None) -> None:
        if self.notices:
            self.notices = [n for n in self.notices if notice is not None and n is not notice]
            self.noticed.emit()

    def remembered(self, kind: str) -> list[Path]:
        """Recent files of a kind, the latest first."""
        return [Path(path) for path in self.preferences.value(kind, [], list) if path]

    def output_folder(self, kind: str) -> Path:
        """Where such files last went; else beside the recording, unless that is a bundled one."""
        path = self.document.recording.path if self.document else None
        beside = [path.parent] if path and not path.is_relative_to(resource()) else []
        return next(filter(os.path.isdir, [*self.remembered(kind), *beside]), Path.home())

    def remember(self, kind: str, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.remembered(kind)])
        self.preferences.setValue(kind, [str(each) for each in paths][:_REMEMBERED])
