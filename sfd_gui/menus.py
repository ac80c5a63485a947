"""Where each action is in the menus."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import partial
from typing import TypeAlias

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QMenu, QMenuBar

from sfd_engine.examples import examples
from sfd_gui import commands
from sfd_gui.opening import Opening
from sfd_gui.workspace import Workspace

#: Names of actions separated by spaces, where "|" is a line and "kind.*" all of a kind; or a menu.
Entry: TypeAlias = "str | tuple[str, list[Entry]]"
MENUS: dict[str, list[Entry]] = {
    "&File": [
        "open",
        ("Open &recent", []),
        ("Open an e&xample", []),
        "part | mix attach | save save_as export | close quit",
    ],
    "&Edit": ["undo redo | select_all cancel | edit_word | copy_transcript copy_command"],
    "&Labels": ["doubt | force_target force_background release release_all | swap automatic"],
    "&Decode": [
        "method.* |",
        ("&Target", ["target.* candidates |"]),
        "enrol profile | built_in whisper whisper_model | model bundled_model | stop_work decode",
    ],
    "&Play": ["play | mixture target other | loop"],
    "&View": [
        "zoom_in zoom_out zoom_all zoom_selection earlier later | words spectrogram",
        ("&Layers", ["layer.*"]),
        ("Lower &view", ["second.*"]),
        "|",
        ("&Theme", ["theme.*"]),
        ("&Panels", []),
        "reset_layout",
    ],
    "&Tools": ["compare figure_2 batch"],
    "&Help": ["keys about"],
}


def _fill(menu: QMenu, entries: list[Entry], actions: Mapping[str, QAction]) -> dict[str, QMenu]:
    """Returns the menus within, by title."""
    inner = {}
    for entry in entries:
        if isinstance(entry, tuple):
            inner[entry[0].replace("&", "")] = child = QMenu(entry[0], menu)
            menu.addMenu(child)
            _fill(child, entry[1], actions)
            continue
        for name in entry.split():
            if name == "|":
                menu.addSeparator()
            else:
                menu.addActions(actions[n] for n in actions if fnmatchcase(n, name))
    return inner


def build_menus(
    bar: QMenuBar,
    actions: Mapping[str, QAction],
    panels: Iterable[QAction],
    workspace: Workspace,
    opening: Opening,
) -> None:
    inner: dict[str, QMenu] = {}
    for title, entries in MENUS.items():
        menu = QMenu(title, bar)
        bar.addMenu(menu)
        inner |= _fill(menu, entries, actions)
    inner["Panels"].addActions(panels)
    for example in examples():
        inner["Open an example"].addAction(example.title, partial(opening.open_example, example))
    inner["Open recent"].aboutToShow.connect(
        partial(_list_recent, inner["Open recent"], workspace, opening)
    )
    inner["Target"].aboutToShow.connect(partial(_list_profiles, inner["Target"], workspace))


def _list_recent(menu: QMenu, workspace: Workspace, opening: Opening) -> None:
    menu.clear()
    for path in workspace.remembered("recent"):
        menu.addAction(str(path).replace("&", "&&"), partial(opening.open, [path]))
    if menu.isEmpty() and (placeholder := menu.addAction("Nothing yet")):
        placeholder.setEnabled(False)


def _list_profiles(menu: QMenu, workspace: Workspace) -> None:
    for action in menu.actions():
        if action.parent() is menu and not action.isSeparator():
            menu.removeAction(action)
    document = workspace.document
    for profile in workspace.profiles if document and document.settings.method != "plain" else ():
        assert document is not None
        action = QAction(profile.name.replace("&", "&&"), menu)
        action.setCheckable(True)
        action.setChecked(document.settings.target is profile)
        action.triggered.connect(
            lambda _, who=profile: commands.choose_talker(document, "target", who)
        )
        menu.addAction(action)
