"""The toolbar, with the three choices that matter most: method, target and recogniser."""

from collections.abc import Mapping
from pathlib import Path

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QAction, QResizeEvent
from PyQt6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from sfd_engine.methods.settings import CUES, METHODS, Settings
from sfd_engine.models.profile import Profile
from sfd_gui import commands
from sfd_gui.display import METHOD_HELP, METHOD_TITLES
from sfd_gui.playback import TRACKS
from sfd_gui.widgets import Choice, label
from sfd_gui.workspace import Workspace

#: The buttons that show their names. Where room is short, the last groups give them up first.
_NAMED = (TRACKS, ("compare",), ("open", "mix", "export"))


class Toolbar(QToolBar):
    """A choice's value is either a setting's, or the action that it stands for."""

    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__("Toolbar")
        self.setObjectName("toolbar")
        self.setMovable(False)
        self.setIconSize(QSize(18, 18))
        self._workspace, self._actions = workspace, actions
        self.method = Choice([(METHOD_TITLES[m], actions[f"method.{m}"]) for m in METHODS])
        for index, method in enumerate(METHODS):
            self.method.explain(index, METHOD_HELP[method])
        self.target, self.recogniser = Choice(), Choice()
        self._add("open", "save", "mix", "export", "", "undo", "redo", "", *TRACKS, "loop", "")
        self._add_choice("Method", self.method, "Speaker-weighted")
        self._add_choice("Target", self.target, "Louder voice")
        self._add("swap")
        self._add_choice("Words", self.recogniser, "Whisper small")
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(spacer)
        self._add("compare")
        for signal in (workspace.edited, workspace.switched, workspace.listed):
            signal.connect(self._refresh)
        self._refresh()

    def button(self, name: str) -> QToolButton:
        button = self.widgetForAction(self._actions[name])
        assert isinstance(button, QToolButton)
        return button

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        styles = Qt.ToolButtonStyle
        for named in range(len(_NAMED), -1, -1):
            for index, names in enumerate(_NAMED):
                style = (
                    styles.ToolButtonTextBesideIcon if index < named else styles.ToolButtonIconOnly
                )
                for name in names:
                    self.button(name).setToolButtonStyle(style)
            if self.sizeHint().width() <= self.width():
                break

    def _add(self, *names: str) -> None:
        for name in names:
            if name:
                self.addAction(self._actions[name])
            else:
                self.addSeparator()

    def _add_choice(self, title: str, choice: Choice, widest: str) -> None:
        name = label(title, "note")
        name.setWordWrap(False)
        name.setContentsMargins(6, 0, 4, 0)
        choice.setAccessibleName(title)
        choice.setFixedWidth(self.fontMetrics().horizontalAdvance(widest) + 34)
        choice.chosen.connect(self._choose)
        self.addWidget(name)
        self.addWidget(choice)

    def _choose(self, value: object) -> None:
        document = self._workspace.document
        if isinstance(value, QAction):
            value.trigger()
        elif document is not None and isinstance(value, Profile):
            commands.choose_talker(document, "target", value)
        self._refresh()

    def _refresh(self) -> None:
        document, actions = self._workspace.document, self._actions
        settings = document.settings if document else Settings()
        self.method.show_value(actions[f"method.{settings.method}"])

        targets: list[tuple[str, object]] = [
            (actions[f"target.{c}"].text(), actions[f"target.{c}"]) for c in CUES
        ]
        targets += [(profile.name, profile) for profile in self._workspace.profiles]
        if settings.candidates or actions["candidates"].isEnabled():
            targets.append(("Any enrolled voice", actions["candidates"]))
        targets += [("Enrol a talker…", actions["enrol"]), ("Open a profile…", actions["profile"])]
        self.target.offer(targets)
        cue = (
            actions[f"target.{settings.target}"]
            if isinstance(settings.target, str)
            else settings.target
        )
        self.target.show_value(actions["candidates"] if settings.candidates else cue)

        built_in = settings.model.stem if settings.model else "Digits"
        recognisers = [(built_in, actions["built_in"]), ("Whisper…", actions["whisper_model"])]
        if settings.whisper:
            model = Path(settings.whisper).name.removeprefix("whisper-")
            recognisers.insert(1, (f"Whisper {model}", actions["whisper"]))
        self.recogniser.offer(recognisers)
        self.recogniser.setCurrentIndex(bool(settings.whisper))
        self.method.setEnabled(document is not None)
        self.recogniser.setEnabled(document is not None)
        self.target.setEnabled(document is not None and settings.method != "plain")
