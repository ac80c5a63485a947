"""The mouse and the keys on one page, and what SFD is."""

from collections.abc import Iterable, Mapping
from html import escape
from importlib.metadata import version

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QWidget

from sfd_gui.dialogs.prompts import inform
from sfd_gui.widgets import heading, label

_MOUSE = (
    ("Click", "Force a fragment to the target"),
    ("Right-click", "Force it to the background"),
    ("The same again", "Release it"),
    ("Ctrl-drag", "Lasso cells for the target"),
    ("Ctrl-right-drag", "Lasso cells for the background"),
    ("Shift-click", "Hear a fragment alone"),
    ("Drag", "Pan"),
    ("Drag the waveform", "Select a time range"),
    ("Wheel", "Zoom around the pointer"),
    ("Shift-wheel", "Pan"),
    ("Click a word", "Select it, and show its fragments"),
    ("Double-click a word", "Type over it"),
    ("Drag a word's edge", "Move it"),
)
_KEYS = {
    "Labels and listening": "doubt force_target force_background release release_all swap "
    "automatic edit_word play mixture target other loop",
    "Seeing and files": "zoom_in zoom_out zoom_all zoom_selection words compare figure_2 "
    "open save export copy_command select_all cancel",
}


def _table(rows: Iterable[tuple[str, str]]) -> str:
    cells = (f"<tr><td><b>{escape(key)}</b>&nbsp;&nbsp;<td>{escape(text)}" for key, text in rows)
    return f"<table cellpadding=2 style='white-space:nowrap'>{''.join(cells)}</table>"


def show_keys(parent: QWidget, actions: Mapping[str, QAction]) -> None:
    native = QKeySequence.SequenceFormat.NativeText
    columns = {"Mouse": list(_MOUSE)} | {
        title: [
            (action.shortcut().toString(native), action.text().replace("&", "").rstrip("…"))
            for action in map(actions.__getitem__, names.split())
        ]
        for title, names in _KEYS.items()
    }
    dialog = QDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("Mouse and keys")
    layout = QGridLayout(dialog)
    layout.setHorizontalSpacing(26)
    for column, (title, rows) in enumerate(columns.items()):
        text = label(_table(rows), rich=True)
        text.setWordWrap(False)
        layout.addWidget(heading(title), 0, column)
        layout.addWidget(text, 1, column, Qt.AlignmentFlag.AlignTop)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close, dialog)
    buttons.rejected.connect(dialog.reject)
    layout.addWidget(buttons, 2, 0, 1, len(columns))
    dialog.show()


def show_about(parent: QWidget) -> None:
    inform(
        parent,
        f"SFD {version('sfd')}",
        "Separates, transcribes and lets you correct recordings of two people talking at once. "
        "It builds on Coy and Barker's speech fragment decoder and Heck and Mao's speaker-weighted "
        "decoder.\n\nThe voices in the examples are synthetic. A match with a speaker profile is "
        "no forensic identification.\n\nFree software under the GNU General Public License 3.",
    )
