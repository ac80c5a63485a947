"""Every change that can be undone. A gesture is one step."""

from dataclasses import replace
from typing import Any

import numpy as np
from PyQt6.QtGui import QUndoCommand

from sfd_engine.basics import Array
from sfd_engine.methods.result import BACKGROUND, FREE, TARGET, Word
from sfd_engine.methods.settings import Settings
from sfd_engine.models.profile import Profile
from sfd_gui.document import Document
from sfd_gui.regions import Region

_FORCING = {TARGET: "force to target", BACKGROUND: "force to background", FREE: "release"}


class _Patch:
    """The forced cells that differ between two states; whole arrays would fill the memory."""

    def __init__(self, where: Array, before: Array, after: Array) -> None:
        self._where, self.before, self.after = where, before, after

    def applied(self, forced: Array, values: Array) -> Array:
        patched = forced.copy()
        patched[self._where] = values
        return patched


class _Change(QUndoCommand):
    """Steps of one `gesture`, such as the drag of a slider, merge into one."""

    def __init__(
        self,
        document: Document,
        text: str,
        patch: _Patch | None = None,
        gesture: object = None,
        **fields: Any,
    ) -> None:
        super().__init__(text)
        self._document, self._patch, self._gesture = document, patch, gesture
        self._before = {name: getattr(document.edits, name) for name in fields}
        self._after = fields

    def id(self) -> int:
        return -1 if self._gesture is None else 1

    def mergeWith(self, other: QUndoCommand | None) -> bool:
        if not isinstance(other, _Change) or other._gesture is not self._gesture:
            return False
        self._after = other._after
        return True

    def redo(self) -> None:
        self._set(self._after, self._patch.after if self._patch else None)

    def undo(self) -> None:
        self._set(self._before, self._patch.before if self._patch else None)

    def _set(self, fields: dict[str, Any], values: Array | None) -> None:
        edits = self._document.edits
        if self._patch is not None and values is not None:
            fields = {**fields, "forced": self._patch.applied(edits.forced, values)}
        self._document.set_edits(replace(edits, **fields))


def change(document: Document, text: str, gesture: object = None, **fields: Any) -> None:
    """Replace some fields of the document's edits."""
    document.undo_stack.push(_Change(document, text, None, gesture, **fields))


def set_settings(document: Document, text: str, settings: Settings, gesture: object = None) -> None:
    if settings != document.settings:
        change(document, text, gesture, settings=settings)


def choose_method(document: Document, method: str) -> None:
    """Candidates are for `speaker-weighted` alone."""
    candidates = document.settings.candidates if method == "speaker-weighted" else ()
    settings = replace(document.settings, method=method, candidates=candidates)
    set_settings(document, "change method", settings)


def choose_talker(document: Document, role: str, who: str | Profile | None) -> None:
    """Name the `target`, which undoes an earlier swap, or the `masker`."""
    fields: dict[str, Any] = {"swapped": False, "candidates": ()} if role == "target" else {}
    fields[role] = who
    set_settings(document, f"change {role}", replace(document.settings, **fields))


def force(document: Document, region: Region, label: int) -> None:
    before = document.edits.forced[region.frames]
    after = np.where(region.cells, np.int8(label), before)
    if not np.array_equal(before, after):
        patch = _Patch(np.arange(region.frames.start, region.frames.stop), before.copy(), after)
        document.undo_stack.push(_Change(document, _FORCING[label], patch))


def toggle(document: Document, region: Region, label: int) -> None:
    """Force a region, or release it if it has that label already."""
    same = bool((region.values(document.edits.forced) == label).all())
    force(document, region, FREE if same else label)


def _scaled_labels(document: Document, factor: int) -> _Patch:
    forced = document.edits.forced
    frames = np.flatnonzero(forced.any(axis=1))
    return _Patch(frames, forced[frames], forced[frames] * np.int8(factor))


def release_all(document: Document) -> None:
    document.undo_stack.push(_Change(document, "release all labels", _scaled_labels(document, 0)))


def swap(document: Document) -> None:
    """Exchange the talkers. Labels and typed words stay with their voices."""
    settings = replace(document.settings, swapped=not document.settings.swapped)
    typed = tuple((1 - talker, word) for talker, word in document.edits.typed)
    patch = _scaled_labels(document, -1)
    document.undo_stack.push(_Change(document, "swap", patch, settings=settings, typed=typed))


def retype(document: Document, talker: int, old: Word | None, new: Word) -> None:
    """Put the user's word in the place of another, or of none. An empty word deletes."""
    erased = ((talker, replace(old, word="")),) if old else ()
    typed = (*document.edits.typed, *erased, (talker, new))
    change(document, "edit word" if new.word else "delete word", typed=typed)
