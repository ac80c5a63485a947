"""Unsaved work is copied aside as it is done, and comes back after a crash."""

import shutil
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from uuid import uuid4

import numpy as np
from PyQt6.QtCore import QLockFile, QObject

from sfd_engine.analysis import Analysis
from sfd_engine.audio.recording import Recording
from sfd_engine.features.grid import GRID
from sfd_engine.saved import load_analysis, save_analysis
from sfd_gui.analyses import Opened, snapshot
from sfd_gui.document import Document
from sfd_gui.jobs import Job, delayed, describe
from sfd_gui.sound import Sound
from sfd_gui.state import Edits
from sfd_gui.workspace import Notice, Workspace

_AFTER_MS = 400
_AUDIO, _LABELS = "audio.sfd", "labels.sfd"


class _Copy:
    """One document's folder. It is locked for as long as its window is alive."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.edits: Edits | None = None
        self._sound: Sound | None = None
        self._lock = QLockFile(str(folder.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def write(self, analysis: Analysis, sound: Sound, job: Job) -> None:
        """The audio, which may be large, is written only when it has changed."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self.claim()
        if sound is not self._sound:
            save_analysis(Analysis(analysis.recording), self.folder / _AUDIO)
            self._sound = sound
        blank = Recording(np.zeros(sound.scene.frame_count, np.float32), GRID.frames(1))
        save_analysis(replace(analysis, recording=blank, result=None), self.folder / _LABELS)

    def read(self, job: Job) -> Opened:
        recording = load_analysis(self.folder / _AUDIO).recording
        return Opened.of(replace(load_analysis(self.folder / _LABELS), recording=recording))

    def remove(self, job: Job | None = None) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self._lock.unlock()


class Recovery(QObject):
    def __init__(self, workspace: Workspace, folder: Path) -> None:
        super().__init__(workspace)
        self._workspace, self._folder = workspace, folder
        self._worker = workspace.jobs.autosaving
        self._copies: dict[Document, _Copy] = {}
        self._warned = False
        self._timer = delayed(self, _AFTER_MS, self._update)
        workspace.edited.connect(self._schedule)
        workspace.listed.connect(self._schedule)

    def restore(self) -> None:
        """Open the work of windows that did not close."""
        with suppress(OSError):
            for labels in sorted(self._folder.glob(f"*/{_LABELS}")):
                copy = _Copy(labels.parent)
                if copy.claim():
                    done, failed = partial(self._restored, copy), partial(self._damaged, copy)
                    self._workspace.jobs.reading.submit("Recovering", copy.read, done, failed)

    def discard(self) -> None:
        """The user has saved or given up all work, and the workers have been told to stop."""
        self._timer.stop()
        self._worker.wait(None)
        for copy in self._copies.values():
            copy.remove()
        self._copies.clear()

    def _restored(self, copy: _Copy, opened: Opened) -> None:
        document = opened.document()
        document.undo_stack.resetClean()
        document.recovered = True
        self._copies[document] = copy
        self._workspace.add(document)
        text = f"SFD did not close last time. Your unsaved work on “{document.title}” is back."
        self._workspace.notify(Notice(text, "warning"))

    def _damaged(self, copy: _Copy, error: Exception) -> None:
        text = f"Unsaved work could not be recovered. {describe(error)}"
        self._workspace.notify(Notice(text, "error", "Discard it", copy.remove))

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _update(self) -> None:
        unsaved = [document for document in self._workspace.documents if document.unsaved]
        for document in self._copies.keys() - unsaved:
            self._worker.submit("", self._copies.pop(document).remove, lambda _: None)
        if self._worker.jobs:
            self._timer.start()
            return
        for document in unsaved:
            copy = self._copies.setdefault(document, _Copy(self._folder / uuid4().hex))
            if copy.edits is not document.edits:
                copy.edits = document.edits
                work = partial(
                    copy.write, snapshot(document, self._workspace.display), document.sound
                )
                self._worker.submit("", work, lambda _: None, self._unwritable)

    def _unwritable(self, error: Exception) -> None:
        if not self._warned:
            self._warned = True
            text = f"No safety copy of your labels can be kept, so save often. {describe(error)}"
            self._workspace.notify(Notice(text, "warning"))
