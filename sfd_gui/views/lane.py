"""A lane is one plot. It draws a document, and keeps no state of its own."""

from dataclasses import dataclass
from functools import cached_property

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QPainter

from sfd_engine.basics import Array
from sfd_engine.methods.result import Result
from sfd_gui.display import METHOD_TITLES, Display
from sfd_gui.document import Document
from sfd_gui.state import Spoken
from sfd_gui.theme import PAPER, Colours
from sfd_gui.views.legend import Key
from sfd_gui.views.painting import CENTRE, Axes, Columns, pen

Ticks = list[tuple[float, str]]


@dataclass(frozen=True, eq=False)
class Subject:
    """What the lanes draw, and how."""

    document: Document
    display: Display
    colours: Colours

    @cached_property
    def ratemap(self) -> Array:
        return self.document.sound.scene.ratemap

    @property
    def changed_words(self) -> frozenset[Spoken]:
        """They mean nothing to the reader of a figure."""
        return frozenset() if self.colours is PAPER else self.document.changed_words

    def columns(self, axes: Axes) -> Columns:
        return Columns.visible(axes, self.document.sound.loudness)

    def result(self, method: str | None) -> Result | None:
        """The document's result, or that of another method."""
        if method is None:
            return self.document.result
        compared = self.document.compared.get(method)
        return compared.result if compared else None

    def awaited(self, method: str) -> str:
        """Why another method has no result to show."""
        compared = self.document.compared.get(method)
        return compared.error if compared else f"Decoding with {METHOD_TITLES[method]}…"


class Lane:
    """`lines` is a fixed height in lines of text; lanes without one share the rest by `stretch`."""

    lines = 0.0
    stretch = 1.0
    unit = ""
    on_time_axis = True
    x_title = ""
    level_bar = False

    def title(self, subject: Subject) -> str:
        return ""

    def keys(self, subject: Subject) -> list[Key]:
        return []

    def x_range(self, subject: Subject) -> tuple[float, float]:
        return subject.document.view_s

    def y_range(self, subject: Subject) -> tuple[float, float]:
        return 0.0, 1.0

    def ticks(self, subject: Subject, axes: Axes) -> Ticks:
        return []

    def inputs(self, subject: Subject) -> object:
        """All that the picture depends on besides its axes, so that it is redrawn only then."""
        return object()

    def draw(self, painter: QPainter, subject: Subject, axes: Axes) -> None:
        raise NotImplementedError


class NoteLane(Lane):
    """Stands in for a view that cannot be drawn, and says what that needs."""

    lines = 2.2

    def __init__(self, text: str) -> None:
        self._text = text

    def draw(self, painter: QPainter, subject: Subject, axes: Axes) -> None:
        draw_note(painter, subject, axes, self._text)


def draw_note(painter: QPainter, subject: Subject, axes: Axes, text: str) -> None:
    painter.setPen(pen(subject.colours.muted))
    painter.drawText(axes.rect.adjusted(8, 0, -8, 0), CENTRE | Qt.TextFlag.TextWordWrap, text)
