"""The live settings. Those of the papers describe themselves, and get their controls from that."""

from dataclasses import Field, fields, replace
from functools import partial
from typing import Any

from PyQt6.QtCore import QSignalBlocker
from PyQt6.QtWidgets import QCheckBox, QFormLayout, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from sfd_engine.methods.settings import Settings
from sfd_gui import commands
from sfd_gui.display import NEEDS_SOURCES
from sfd_gui.widgets import Choice, NumberControl, SpinBox, heading, label
from sfd_gui.workspace import Workspace

_GROUPS = {
    "weighting": ("Heck and Mao", ("speaker-weighted", "plain")),
    "fragment": ("Coy and Barker", ("fragment", "tracked")),
}
_PLAIN_SETTINGS = ("grammar_scale", "word_penalty")
_A_PRIORI = (("Nothing", "none"), ("The pitches", "pitch"), ("The mask", "mask"))


class SettingsPanel(QWidget):
    """`controls` has each of the papers' settings under its name."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.controls: dict[str, NumberControl | QCheckBox | Choice] = {}
        self._rows: dict[str, QWidget] = {}
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 0, 10, 8)
        self._groups = {group: self._group(group) for group in _GROUPS}
        self._none = label(
            "The Learned method has nothing to tune. Choose another method for the settings of the "
            "two papers.",
            "note",
        )
        self._none.setContentsMargins(0, 9, 0, 0)
        self.masker, self.a_priori = Choice(), Choice(_A_PRIORI)
        self.masker.setToolTip("The other talker's profile, if they are enrolled")
        self.word_count = SpinBox(0, 200, 1)
        self.word_count.setSpecialValueText("any")
        self.word_count.setToolTip("How many words the target says, if that is known")
        form = QFormLayout()
        form.addRow("Other talker", self.masker)
        form.addRow("Word count", self.word_count)
        form.addRow("A priori", self.a_priori)
        self._model = label(role="note")
        for widget in (self._none, *self._groups.values(), heading("What is known")):
            layout.addWidget(widget)
        layout.addLayout(form)
        layout.addWidget(self._model)
        layout.addStretch()
        self.masker.chosen.connect(lambda who: self._set("other talker", masker=who))
        self.a_priori.chosen.connect(lambda mode: self._set("a priori mode", a_priori=mode))
        self.word_count.valueChanged.connect(
            lambda n: self._set("word count", word_count=round(n) or None)
        )
        for signal in (
            workspace.edited,
            workspace.switched,
            workspace.listed,
            workspace.display_changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def _group(self, group: str) -> QWidget:
        widget = QWidget()
        layout = QVBoxLayout(widget)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(heading(_GROUPS[group][0]))
        defaults = getattr(Settings(), group)
        for field in fields(defaults):
            if "label" in field.metadata:
                row = self._rows[field.name] = self._control(group, field)
                row.setToolTip(f"<qt>{field.metadata['help']}</qt>")
                layout.addWidget(row)
        reset = QPushButton("Reset these settings")
        reset.clicked.connect(lambda: self._set("settings", **{group: defaults}))
        layout.addWidget(reset)
        return widget

    def _control(self, group: str, field: Field[Any]) -> QWidget:
        about, change = field.metadata, partial(self._set_field, group, field)
        default: Any = field.default
        if isinstance(default, bool):
            box = self.controls[field.name] = QCheckBox(about["label"])
            box.clicked.connect(lambda checked: change(checked))
            return box
        if "choices" in about:
            choice = self.controls[field.name] = Choice(
                [(c.capitalize(), c) for c in about["choices"]]
            )
            choice.chosen.connect(lambda value: change(value))
            row = QWidget()
            line = QHBoxLayout(row)
            line.setContentsMargins(0, 0, 0, 0)
            line.addWidget(label(about["label"]), 1)
            line.addWidget(choice)
            return row
        limits = (about["low"], about["high"], about["step"], about.get("unit", ""))
        number = self.controls[field.name] = NumberControl(about["label"], default, *limits)
        number.changed.connect(lambda value, gesture: change(type(default)(value), gesture))
        return number

    def _set_field(
        self, group: str, field: Field[Any], value: object, gesture: object = None
    ) -> None:
        if document := self._workspace.document:
            changed = replace(getattr(document.settings, group), **{field.name: value})
            self._set(field.metadata["label"], gesture, **{group: changed})

    def _set(self, what: str, gesture: object = None, **changes: Any) -> None:
        if document := self._workspace.document:
            settings = replace(document.settings, **changes)
            commands.set_settings(document, f"change {what}", settings, gesture)

    def _refresh(self) -> None:
        document, display = self._workspace.document, self._workspace.display
        self.setEnabled(document is not None)
        settings = document.settings if document else Settings()
        below = {"method": display.other_method, "score": "speaker-weighted"}.get(
            display.second_view
        )
        in_use = {settings.method, below}
        for group, (_, methods) in _GROUPS.items():
            self._groups[group].setVisible(bool(in_use.intersection(methods)))
            for name, value in vars(getattr(settings, group)).items():
                control = self.controls.get(name)
                if isinstance(control, QCheckBox):
                    control.setChecked(value)
                elif control is not None:
                    control.show_value(value)
                if control is not None and group == "weighting":
                    self._rows[name].setVisible(
                        "speaker-weighted" in in_use or name in _PLAIN_SETTINGS
                    )
        self.controls["slope"].setEnabled(not settings.weighting.step)
        self._none.setVisible(all(group.isHidden() for group in self._groups.values()))
        self.masker.offer([("Unknown", None), *((p.name, p) for p in self._workspace.profiles)])
        self.masker.show_value(settings.masker)
        sources = document is not None and bool(document.recording.sources)
        self.a_priori.setEnabled(sources)
        self.a_priori.setToolTip(
            "What the decoder may take from the clean sources"
            if sources
            else f"This {NEEDS_SOURCES}"
        )
        self.a_priori.show_value(settings.a_priori)
        with QSignalBlocker(self.word_count):
            self.word_count.setValue(settings.word_count or 0)
        self._model.setText(f"Word models: {settings.model.name}" if settings.model else "")
