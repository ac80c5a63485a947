"""Questions and file choosers. None runs an event loop of its own: the answer is a callback."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFileDialog, QMessageBox, QWidget

from sfd_engine.audio.reading import AUDIO_SUFFIXES, RAW_SUFFIXES

Answer = Callable[[], object]


def file_filter(title: str, suffixes: Sequence[str]) -> str:
    patterns = " ".join(f"*{s}" for s in dict.fromkeys([*suffixes, *map(str.upper, suffixes)]))
    return f"{title} ({patterns})"


def audio_filter(*more: str) -> str:
    title = "Recordings and analyses" if more else "Recordings"
    return file_filter(title, (*AUDIO_SUFFIXES, *RAW_SUFFIXES, *more))


def _box(parent: QWidget | None, icon: QMessageBox.Icon, text: str, detail: str) -> QMessageBox:
    box = QMessageBox(icon, "SFD", "", parent=parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(f"{text}\n\n{detail}" if detail else text)
    return box


def ask(
    parent: QWidget, text: str, detail: str, answers: Mapping[str, Answer], safe: bool = True
) -> None:
    """Offer some answers and Cancel. Enter gives the first if that is `safe`, else Cancel."""
    box = _box(parent, QMessageBox.Icon.Question, text, detail)
    roles = QMessageBox.ButtonRole
    buttons = [
        box.addButton(label, roles.DestructiveRole if index else roles.AcceptRole)
        for index, label in enumerate(answers)
    ]
    cancel = box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(buttons[0] if safe else cancel)
    chosen = dict(zip(buttons, answers.values(), strict=True))
    box.finished.connect(lambda _: chosen.get(box.clickedButton(), lambda: None)())  # type: ignore[arg-type]
    box.open()


def complain(parent: QWidget | None, text: str, detail: str, technical: str = "") -> QMessageBox:
    box = _box(parent, QMessageBox.Icon.Warning, text, detail)
    box.setDetailedText(technical)
    box.open()
    return box


def inform(parent: QWidget, text: str, detail: str) -> None:
    _box(parent, QMessageBox.Icon.Information, text, detail).open()


def _chooser(parent: QWidget, title: str, start: Path | None, filters: str) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(start or ""), filters)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    return dialog


def choose_files(
    parent: QWidget,
    title: str,
    filters: str,
    chosen: Callable[[list[Path]], object],
    several: bool = False,
    start: Path | None = None,
) -> None:
    dialog = _chooser(parent, title, start, f"{filters};;All files (*)")
    modes = QFileDialog.FileMode
    dialog.setFileMode(modes.ExistingFiles if several else modes.ExistingFile)
    dialog.accepted.connect(lambda: chosen([Path(name) for name in dialog.selectedFiles()]))
    dialog.open()


def choose_folder(
    parent: QWidget, title: str, chosen: Callable[[Path], object], start: Path | None = None
) -> None:
    dialog = _chooser(parent, title, start, "")
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
    dialog.open()


def choose_output(
    parent: QWidget,
    title: str,
    proposal: Path,
    kinds: Mapping[str, str],
    chosen: Callable[[Path], object],
) -> None:
    """`kinds` names each allowed suffix. The user is asked before a file is replaced."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    dialog = _chooser(parent, title, proposal.parent, ";;".join(filters))
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails, False)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(proposal.name)

    def accepted() -> None:
        path = Path(dialog.selectedFiles()[0])
        if path.suffix.lower() in kinds:
            chosen(path)
        else:  # the chooser has not checked the name with its suffix
            suffix = filters.get(dialog.selectedNameFilter(), proposal.suffix)
            path = path.with_name(path.name + suffix)
            confirm_replacing(parent, [path], lambda: chosen(path))

    dialog.accepted.connect(accepted)
    dialog.open()


def confirm_replacing(parent: QWidget, paths: Sequence[Path], go_on: Answer) -> None:
    existing = [path.name for path in paths if os.path.lexists(path)]
    if existing:
        text = "Replace this file?" if len(existing) == 1 else f"Replace {len(existing)} files?"
        ask(parent, text, "\n".join(existing), {"Replace": go_on}, safe=False)
    else:
        go_on()
