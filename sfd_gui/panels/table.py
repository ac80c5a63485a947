"""The table that the comparison of methods and the batch results share."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PyQt6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

if TYPE_CHECKING:
    from sfd_engine.evaluation.scores import Scores

#: Its text, and the number that it sorts by if it has one.
Cell = tuple[str, float | None]
SCORE_COLUMNS = {
    "Errors": "The target's word errors, of the words in its reference",
    "Hit": "The share of the target's cells that were labelled as the target",
    "FA": "False alarms: the share of the background's cells that were labelled as the target",
    "HIT−FA": "Hits less false alarms, by cell, against the a priori mask from the clean sources",
}
_LEAST = float("-inf")


def score_cells(scores: "Scores | None") -> list[Cell]:
    words, masks = (scores.target, scores.masks) if scores else (None, None)
    cells: list[Cell] = [
        (f"{words.errors} of {words.words}", words.errors) if words else ("–", _LEAST)
    ]
    if masks is None:
        return [*cells, *[("–", _LEAST)] * 3]
    rates = (masks.by_cell.hit, masks.by_cell.false_alarm, masks.by_cell.hit_minus_fa)
    return [*cells, *((f"{rate:z.0f}%", rate) for rate in rates)]


class TableRow(QTreeWidgetItem):
    def __init__(self, subject: object) -> None:
        super().__init__()
        self.subject = subject
        self._cells: Sequence[Cell] = ()

    def fill(self, cells: Sequence[Cell]) -> None:
        self._cells = cells
        for column, (text, number) in enumerate(cells):
            self.setText(column, text[:400])
            if number is None:
                self.setToolTip(column, f"<qt>{escape(text[:2000])}</qt>" if text else "")
            else:
                self.setTextAlignment(
                    column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                )

    def key(self, column: int) -> tuple[float, str]:
        text, number = self._cells[column]
        return number or 0.0, text

    def __lt__(self, other: QTreeWidgetItem) -> bool:
        table = self.treeWidget()
        column = table.sortColumn() if table else 0
        return isinstance(other, TableRow) and self.key(column) < other.key(column)


class Table(QTreeWidget):
    """`columns` maps each title to its explanation. The `wide` ones share the spare room."""

    def __init__(self, columns: dict[str, str], wide: Sequence[int]) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAlternatingRowColors(True)
        self.setAllColumnsShowFocus(True)
        titles = QTreeWidgetItem(list(columns))
        self.setHeaderItem(titles)
        header = self.header()
        assert header is not None
        header.setStretchLastSection(False)
        header.setResizeContentsPrecision(30)
        for column, about in enumerate(columns.values()):
            titles.setToolTip(column, about)
            modes = QHeaderView.ResizeMode
            header.setSectionResizeMode(
                column, modes.Stretch if column in wide else modes.ResizeToContents
            )

    @property
    def rows(self) -> list[TableRow]:
        items = map(self.topLevelItem, range(self.topLevelItemCount()))
        return [item for item in items if isinstance(item, TableRow)]

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        clipboard = QGuiApplication.clipboard()
        if (
            event is not None
            and clipboard is not None
            and event.matches(QKeySequence.StandardKey.Copy)
        ):
            items, columns = (
                filter(None, [self.headerItem(), *self.rows]),
                range(self.columnCount()),
            )
            clipboard.setText("\n".join("\t".join(map(item.text, columns)) for item in items))
        else:
            super().keyPressEvent(event)
