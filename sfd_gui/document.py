"""One open recording: its state and signals, and no widgets."""

from pathlib import Path

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtGui import QUndoStack

from sfd_engine.audio.recording import Recording
from sfd_engine.basics import Array
from sfd_engine.corrections import with_typed
from sfd_engine.features.grid import GRID
from sfd_engine.methods.result import Result, Word
from sfd_engine.methods.settings import Settings
from sfd_gui.changes import WordChanges, word_changes
from sfd_gui.jobs import delayed
from sfd_gui.measures import Compared, Measures, Preview
from sfd_gui.regions import Region
from sfd_gui.sound import Sound
from sfd_gui.state import Edits, Outcome, Spoken

LONG_S = 20.0
OVERVIEW_S = 10.0  # a longer recording opens on its start, under an overview strip
_FIRST_VIEW_S = 5.0
_CLOSEST_VIEW_S = 0.05
_ECHO_MS = 50  # an answer that comes sooner is painted together with the edit
_GRACE_MS = 200  # and one that comes sooner than this should not make the picture flicker


class Document(QObject):
    """`result` is what the window shows: the outcome's, with the typed words put in."""

    edited = pyqtSignal()
    changed = pyqtSignal()
    measured = pyqtSignal()
    moved = pyqtSignal()
    pointed = pyqtSignal()

    def __init__(self, edits: Edits, title: str = "", path: Path | None = None) -> None:
        super().__init__()
        self.edits = edits
        self.title = title or edits.recording.name
        self.path = path
        self.recovered = False
        self._first_references = edits.recording.references
        self.undo_stack = QUndoStack(self)
        self.has_forced = bool(edits.forced.any())

        self.outcome: Outcome | None = None
        self.stored: Outcome | None = None  # from its file, perhaps by another model
        self.result: Result | None = None
        self.changes = WordChanges()
        self.measures: Measures | None = None
        self.compared: dict[str, Compared] = {}
        self.preview: Preview | None = None
        self.heard_pitch: tuple[Region, float | None] | None = None
        self.correlogram: tuple[int, Array] | None = None  # a frame, and its lags × channels
        self.showing_automatic = False
        self._settled: Result | None = None

        whole_s = self.duration_s
        self.view_s = (0.0, whole_s if whole_s <= OVERVIEW_S else _FIRST_VIEW_S)
        self.selection_s: tuple[float, float] | None = None
        self.word: Spoken | None = None
        self.highlight: Region | None = None
        self.focus: Region | None = None
        self.hovered: Region | None = None
        self.pointer: tuple[float, float | None] | None = None  # seconds and channel
        self.visited: set[int] = set()

        self._echo = delayed(self, _ECHO_MS, self.changed.emit)
        self._grace = delayed(self, _GRACE_MS, self.changed.emit)

    @property
    def recording(self) -> Recording:
        return self.edits.recording

    @property
    def settings(self) -> Settings:
        return self.edits.settings

    @property
    def sound(self) -> Sound:
        return self.edits.sound

    @property
    def frame_count(self) -> int:
        return len(self.edits.forced)

    @property
    def duration_s(self) -> float:
        return GRID.seconds(self.frame_count)

    @property
    def outdated(self) -> bool:
        """Whether the mask answers older edits than the present ones."""
        return self.outcome is None or not self.outcome.edits.decodes_like(self.edits)

    @property
    def finished(self) -> bool:
        return self.outcome is not None and self.outcome.complete and not self.outdated

    @property
    def looks_outdated(self) -> bool:
        return self.outcome is not None and self.outdated and not self._grace.isActive()

    @property
    def words_look_outdated(self) -> bool:
        awaiting_whisper = bool(self.settings.whisper) and not self.outdated and not self.finished
        return self.looks_outdated or awaiting_whisper

    @property
    def unsaved(self) -> bool:
        """Whether closing would lose work. Trying settings on a recording is not yet work."""
        worked_on = self.has_forced or self.edits.typed or self.path or self.recovered
        transcribed = self.recording.references != self._first_references
        return bool(worked_on or transcribed) and not self.undo_stack.isClean()

    @property
    def target_source(self) -> int:
        """Which clean source the target is compared with."""
        return self.measures.scores.source if self.measures else int(self.settings.swapped)

    @property
    def changed_words(self) -> frozenset[Spoken]:
        return self.changes.added

    @property
    def wrong_words(self) -> frozenset[Spoken]:
        return self.measures.wrong if self.measures else frozenset()

    @property
    def inspected(self) -> Region | None:
        return self.hovered or self.focus

    def words(self, talker: int) -> tuple[Word, ...]:
        result = self.result
        return () if result is None else (result.other if talker else result.target).timeline

    def frames(self, start_s: float, end_s: float) -> slice:
        """At least one frame, all within the recording."""
        start = min(max(0, GRID.frames(start_s)), self.frame_count - 1)
        return slice(start, min(max(start + 1, GRID.frames(end_s)), self.frame_count))

    def region_at(self, time_s: float, channel: float) -> Region | None:
        frame, row = GRID.frame_at(time_s), round(channel)
        if self.outcome is None or not (0 <= frame < self.frame_count and 0 <= row < GRID.channels):
            return None
        return self.outcome.index.at(frame, row, self.edits.forced)

    def set_edits(self, edits: Edits) -> None:
        """For commands only, which make it undoable."""
        before, self.edits = self.edits, edits
        if edits.forced is not before.forced:
            self.has_forced = bool(edits.forced.any())
        if self.showing_automatic:
            self.showing_automatic = False
            self._show(settled=True, mark=False)
        self.changes, self.preview = WordChanges(), None
        if edits.decodes_like(before):
            self.word = None
            self._show(settled=self.finished, mark=False)
            self.edited.emit()
            self.changed.emit()
            return
        if self.outcome and self.outcome.edits.decodes_like(before):
            self._grace.start()
        if not self._echo.isActive():
            self._echo.start()
        self.edited.emit()

    def set_outcome(self, outcome: Outcome) -> None:
        if self.outcome is None or outcome.index is not self.outcome.index:
            self.focus = self.hovered = None
            self.visited.clear()
        news = self.outcome is None or self.outdated or outcome.result is not self.outcome.result
        self.outcome = outcome
        self._echo.stop()
        self._grace.stop()
        self._show(settled=outcome.complete, mark=news)
        self.point(self.pointer)
        self.changed.emit()

    def show_automatic(self, automatic: bool) -> None:
        self.showing_automatic = automatic
        self._show(settled=self.finished, mark=True)
        self.changed.emit()

    def set_measures(self, measures: Measures) -> None:
        self.measures = measures
        self.measured.emit()

    def set_compared(self, method: str, compared: Compared) -> None:
        self.compared[method] = compared
        self.measured.emit()

    def set_preview(self, preview: Preview) -> None:
        self.preview = preview
        self.pointed.emit()

    def set_heard_pitch(self, region: Region, pitch_hz: float | None) -> None:
        self.heard_pitch = (region, pitch_hz)
        self.pointed.emit()

    def set_correlogram(self, frame: int, lags: Array) -> None:
        self.correlogram = (frame, lags)
        self.pointed.emit()

    def _show(self, settled: bool, mark: bool) -> None:
        outcome = self.outcome
        if outcome is None:
            return
        if self.showing_automatic and outcome.automatic is not None:
            self.result = outcome.automatic
        else:
            self.result = with_typed(outcome.result, self.edits.typed)
        if settled:
            earlier = self._settled
            if mark and earlier and earlier.settings.whisper == self.result.settings.whisper:
                self.changes = word_changes(earlier, self.result)
            self._settled = self.result
        self._highlight_word()

    def show_range(self, start_s: float, end_s: float) -> None:
        length_s = min(max(end_s - start_s, _CLOSEST_VIEW_S), self.duration_s)
        start_s = min(max(0.0, start_s), self.duration_s - length_s)
        if self.view_s != (start_s, start_s + length_s):
            self.view_s = (start_s, start_s + length_s)
            self.moved.emit()

    def zoom(self, factor: float, around_s: float | None = None) -> None:
        start_s, end_s = self.view_s
        factor = min(factor, (end_s - start_s) / _CLOSEST_VIEW_S)
        at_s = (start_s + end_s) / 2 if around_s is None else around_s
        self.show_range(at_s - (at_s - start_s) / factor, at_s + (end_s - at_s) / factor)

    def pan(self, by_s: float) -> None:
        self.show_range(self.view_s[0] + by_s, self.view_s[1] + by_s)

    def reveal(self, start_s: float, end_s: float) -> None:
        """Bring a range into view, close enough to see fragments."""
        length_s = self.view_s[1] - self.view_s[0]
        if length_s > LONG_S or start_s < self.view_s[0] or end_s > self.view_s[1]:
            length_s = max(_FIRST_VIEW_S if length_s > LONG_S else length_s, end_s - start_s)
            self.show_range((start_s + end_s - length_s) / 2, (start_s + end_s + length_s) / 2)

    def select(self, range_s: tuple[float, float] | None, word: Spoken | None = None) -> None:
        if range_s is not None:
            start_s, end_s = (min(max(0.0, t), self.duration_s) for t in sorted(range_s))
            range_s = (start_s, end_s) if end_s > start_s else None
        self.selection_s, self.word, self.focus = range_s, word, None
        self._highlight_word()
        self.pointed.emit()

    def select_word(self, talker: int, word: Word) -> None:
        self.select((word.start_s, word.end_s), (talker, word))

    def set_focus(self, region: Region | None) -> None:
        self.focus = region
        self.pointed.emit()

    def point(self, pointer: tuple[float, float | None] | None) -> None:
        self.pointer = pointer
        time_s, channel = pointer or (0.0, None)
        self.hovered = None if channel is None else self.region_at(time_s, channel)
        self.pointed.emit()

    def _highlight_word(self) -> None:
        self.highlight = None
        if self.word and self.outcome and self.result:
            talker, word = self.word
            share = self.result.other_mask if talker else self.result.soft_mask
            self.highlight = self.outcome.index.owned(self.frames(word.start_s, word.end_s), share)
