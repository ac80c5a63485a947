"""How an action is declared, once, and kept in step with the state that it depends on."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from PyQt6.QtCore import QObject
from PyQt6.QtGui import QAction, QActionGroup, QKeySequence

from sfd_gui.document import Document
from sfd_gui.theme import Theme, icon
from sfd_gui.workspace import Workspace

Rule = Callable[[Document], object]


@dataclass(frozen=True)
class Spec:
    """`run` and `when` get the current document, and `anytime` is for an action that needs none.

    `keys` are separated by spaces. Checkable actions of one `group` are alternatives.
    """

    text: str
    keys: str = ""
    run: Callable[[Document], object] | None = None
    when: Rule = lambda document: True
    anytime: Callable[[], object] | None = None
    checked: Callable[[], object] | None = None
    group: str = ""
    icon: Callable[[], tuple[str, str]] | str = ""
    short: str = ""
    help: str = ""


class Actions(Mapping[str, QAction]):
    def __init__(
        self, specs: Mapping[str, Spec], parent: QObject, workspace: Workspace, theme: Theme
    ) -> None:
        self._specs, self._workspace, self._theme = specs, workspace, theme
        self._actions = {name: QAction(spec.text, parent) for name, spec in specs.items()}
        self._icons: dict[str, tuple[str, str]] = {}
        groups = {spec.group: QActionGroup(parent) for spec in specs.values() if spec.group}
        for name, spec in specs.items():
            action = self._actions[name]
            action.setShortcuts([QKeySequence(key) for key in spec.keys.split()])
            action.setCheckable(spec.checked is not None)
            action.setStatusTip(spec.help)
            action.setIconVisibleInMenu(spec.checked is None)
            if spec.short:
                action.setIconText(spec.short)
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(f"{spec.help or action.iconText()}{f'  ({keys})' * bool(keys)}")
            if spec.group:
                groups[spec.group].addAction(action)
                groups[spec.group].setExclusionPolicy(
                    QActionGroup.ExclusionPolicy.ExclusiveOptional
                )
            action.triggered.connect(lambda _, spec=spec: self._run(spec))
        self.refresh()

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._actions)

    def __len__(self) -> int:
        return len(self._actions)

    def refresh(self) -> None:
        document = self._workspace.document
        for name, spec in self._specs.items():
            action = self._actions[name]
            action.setEnabled(bool(spec.anytime or (document and spec.when(document))))
            if spec.checked is not None:
                action.setChecked(bool(spec.checked()))
            if spec.icon:
                look = spec.icon() if callable(spec.icon) else (spec.icon, self._theme.colours.text)
                if self._icons.get(name) != look:
                    self._icons[name] = look
                    action.setIcon(icon(*look))
        for name in ("undo", "redo"):
            step = getattr(document.undo_stack, f"{name}Text")() if document else ""
            self._actions[name].setText(f"{self._specs[name].text} {step}".strip())

    def _run(self, spec: Spec) -> None:
        document = self._workspace.document
        if spec.anytime:
            spec.anytime()
        elif spec.run and document is not None:
            spec.run(document)
        self.refresh()
