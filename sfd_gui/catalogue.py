"""Every action of the window, with its keys and the rule that enables it."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from sfd_engine.methods.result import BACKGROUND, FREE, TARGET
from sfd_engine.methods.settings import CUES, METHODS
from sfd_gui import commands
from sfd_gui.actions import Spec
from sfd_gui.dialogs.enrol import EnrolDialog
from sfd_gui.dialogs.export import ExportDialog
from sfd_gui.dialogs.figure_two import FigureTwoDialog
from sfd_gui.dialogs.help import show_about, show_keys
from sfd_gui.dialogs.mix import MixDialog
from sfd_gui.dialogs.sources import SourcesDialog
from sfd_gui.dialogs.whisper import use_whisper
from sfd_gui.display import (
    A_PRIORI_VIEWS,
    CUE_TITLES,
    LAYERS,
    METHOD_HELP,
    METHOD_TITLES,
    SECOND_VIEWS,
)
from sfd_gui.document import Document
from sfd_gui.playback import TRACKS
from sfd_gui.regions import Region
from sfd_gui.theme import MODES

if TYPE_CHECKING:
    from sfd_gui.main_window import MainWindow

_ZOOM = 1.6


def specs(window: "MainWindow") -> dict[str, Spec]:
    return _file(window) | _edit(window) | _decode(window) | _play(window) | _view(window)


def _file(window: "MainWindow") -> dict[str, Spec]:
    workspace, opening, saving = window.workspace, window.opening, window.saving
    return {
        "open": Spec(
            "&Open…", "Ctrl+O", anytime=opening.choose, icon="open",
            help="Open recordings or a saved analysis",
        ),
        "part": Spec(
            "Open a channel or range of this file…",
            run=lambda d: opening.choose_part(d.recording.path) if d.recording.path else None,
            when=lambda d: d.recording.path,
        ),
        "mix": Spec(
            "&Mix two talkers…", "Ctrl+M", anytime=lambda: MixDialog(window, workspace).open(),
            icon="mix", short="Mix", help="Make a mixture of two recordings",
        ),
        "attach": Spec(
            "&Attach sources and transcripts…",
            run=lambda d: SourcesDialog(window, workspace.jobs.reading, d).open(),
            help="Give the clean recordings and their words, to score the result",
        ),
        "save": Spec("&Save", "Ctrl+S", saving.save, icon="save", help="Save the analysis"),
        "save_as": Spec("Save as…", "Ctrl+Shift+S", saving.save_as),
        "export": Spec(
            "&Export…", "Ctrl+E",
            lambda d: ExportDialog(window, workspace, window.timeline.subject).open(),
            lambda d: d.result, icon="export", help="Export transcripts, masks, audio and figures",
        ),
        "close": Spec("&Close recording", "Ctrl+W", saving.close),
        "quit": Spec("&Quit", "Ctrl+Q", anytime=window.close),
        "keys": Spec("&Mouse and keys", "F1", anytime=lambda: show_keys(window, window.commands)),
        "about": Spec("&About SFD", anytime=lambda: show_about(window)),
    }  # fmt: skip


def _subject(document: Document) -> Region | None:
    """What T, B and R act on."""
    if document.focus is None and document.selection_s is not None:
        return Region.of_frames(document.frames(*document.selection_s))
    return document.focus or document.hovered


def _forcing(text: str, keys: str, label: int) -> Spec:
    def run(document: Document) -> None:
        if region := _subject(document):
            commands.force(document, region, label)

    about = "Acts on the fragment in focus, the selected time, or the fragment under the pointer"
    return Spec(text, keys, run, lambda d: d.focus or d.selection_s or d.hovered, help=about)


def _edit(window: "MainWindow") -> dict[str, Spec]:
    workspace, saving = window.workspace, window.saving
    return {
        "undo": Spec(
            "&Undo", "Ctrl+Z", lambda d: d.undo_stack.undo(), lambda d: d.undo_stack.canUndo(),
            icon="undo",
        ),
        "redo": Spec(
            "&Redo", "Ctrl+Shift+Z Ctrl+Y", lambda d: d.undo_stack.redo(),
            lambda d: d.undo_stack.canRedo(), icon="redo",
        ),
        "select_all": Spec("Select &all", "Ctrl+A", lambda d: d.select((0.0, d.duration_s))),
        "cancel": Spec("Cancel or deselect", "Esc", anytime=lambda: _cancel(window)),
        "edit_word": Spec(
            "Type over the selected &word", "F2",
            lambda d: window.timeline.edit_word(*d.word) if d.word else None,
            lambda d: d.word and workspace.display.words,
        ),
        "copy_transcript": Spec(
            "&Copy transcript", "Ctrl+C", saving.copy_transcript, lambda d: d.result
        ),
        "copy_command": Spec(
            "Copy command &line", "Ctrl+Shift+C", saving.copy_command,
            help="The “sfd decode” command that repeats this analysis, with your labels",
        ),
        "doubt": Spec(
            "&Next doubtful fragment", "N", lambda d: window.decoding.go_to_doubt(),
            lambda d: d.outcome and d.outcome.index.count,
            help="Go to the fragment whose label is most worth a look",
        ),
        "force_target": _forcing("Force to &target", "T", TARGET),
        "force_background": _forcing("Force to &background", "B", BACKGROUND),
        "release": _forcing("&Release", "R Del", FREE),
        "release_all": Spec(
            "Release all", "Shift+R", commands.release_all, lambda d: d.has_forced,
            help="Drop all forced labels; Undo brings them back",
        ),
        "swap": Spec(
            "&Swap target and other", "X", commands.swap, lambda d: d.settings.method != "plain",
            checked=lambda: workspace.document and workspace.document.settings.swapped,
            icon="swap",
        ),
        "automatic": Spec(
            "Show the &automatic result", "A", lambda d: d.show_automatic(not d.showing_automatic),
            lambda d: d.has_forced and d.finished and d.outcome and d.outcome.automatic,
            checked=lambda: workspace.document and workspace.document.showing_automatic,
            help="Look at the result without your labels, which are kept",
        ),
    }  # fmt: skip


def _cancel(window: "MainWindow") -> None:
    """One thing at a time, the most fleeting first."""
    workspace, document = window.workspace, window.workspace.document
    if window.timeline.cancel_drag():
        return
    if window.player.playing:
        window.player.stop()
    elif workspace.jobs.current is not None:
        window.commands["stop_work"].trigger()
    elif document is not None and (document.focus or document.selection_s):
        document.select(None)
    else:
        workspace.dismiss()


def _decode(window: "MainWindow") -> dict[str, Spec]:
    workspace = window.workspace

    def setting(name: str) -> object:
        return getattr(workspace.document.settings, name) if workspace.document else None

    def change(what: str, document: Document, **fields: Any) -> None:
        commands.set_settings(document, f"change {what}", replace(document.settings, **fields))

    def stop_work() -> None:
        window.comparing.cancel()
        window.decoding.cancel()

    def resume(document: Document) -> None:
        window.decoding.resume()
        window.comparing.resume()

    def any_enrolled(document: Document) -> None:
        candidates = tuple((p, 1 / len(workspace.profiles)) for p in workspace.profiles)
        change(
            "target", document, candidates=candidates, target="louder", masker=None, swapped=False
        )

    methods = {
        f"method.{method}": Spec(
            METHOD_TITLES[method], f"Ctrl+{number}", partial(commands.choose_method, method=method),
            checked=partial(lambda m: setting("method") == m, method), group="method",
            help=METHOD_HELP[method],
        )
        for number, method in enumerate(METHODS, 1)
    }  # fmt: skip
    cues = {
        f"target.{cue}": Spec(
            CUE_TITLES[cue], "", partial(commands.choose_talker, role="target", who=cue),
            lambda d: d.settings.method != "plain",
            checked=partial(lambda c: setting("target") == c and not setting("candidates"), cue),
            group="target",
        )
        for cue in CUES
    }  # fmt: skip
    return methods | cues | {
        "candidates": Spec(
            "Any enrolled voice", "", any_enrolled,
            lambda d: d.settings.method == "speaker-weighted" and len(workspace.profiles) > 1,
            checked=lambda: setting("candidates"), group="target",
            help="Have the Speaker-weighted method name the speaker among all profiles",
        ),
        "enrol": Spec(
            "&Enrol a talker…", "Ctrl+N", anytime=lambda: EnrolDialog(window, workspace).open(),
            help="Make a speaker profile from the selection or from files",
        ),
        "profile": Spec("Open a &profile…", run=lambda d: window.opening.choose_profile()),
        "built_in": Spec(
            "The model's vocabulary", "", partial(change, "recogniser", whisper=None),
            checked=lambda: not setting("whisper"), group="words",
        ),
        "whisper": Spec(
            "Any words, with Whisper", "",
            lambda d: None if d.settings.whisper else use_whisper(window, workspace, d, ask=False),
            checked=lambda: setting("whisper"), group="words",
        ),
        "whisper_model": Spec(
            "Choose a Whisper model…", run=lambda d: use_whisper(window, workspace, d, ask=True)
        ),
        "model": Spec(
            "Open word &models…", run=lambda d: window.opening.choose_model(),
            help="Decode with another vocabulary, from “sfd train”",
        ),
        "bundled_model": Spec(
            "Back to the bundled models", "", partial(change, "word models", model=None),
            lambda d: d.settings.model,
        ),
        "stop_work": Spec("Cancel the work in progress", anytime=stop_work),
        "decode": Spec("&Go on decoding", "F5", resume, help="Take up work that was cancelled"),
        "compare": Spec(
            "&Compare methods", "C", anytime=lambda: window.toggle_dock("comparison"),
            checked=lambda: window.shows_dock("comparison"), icon="compare", short="Compare",
            help="Compare all methods on this recording",
        ),
        "figure_2": Spec(
            "Coy and Barker's &Figure 2", "F",
            lambda d: FigureTwoDialog(window, workspace, window.comparing, window.theme).show(),
        ),
        "batch": Spec("&Run a test set…", "Ctrl+B", anytime=window.show_batch),
    }  # fmt: skip


def _play(window: "MainWindow") -> dict[str, Spec]:
    player, theme = window.player, window.theme

    def track(name: str, number: int) -> Spec:
        def look() -> tuple[str, str]:
            colours = theme.colours
            tint = (colours.text, colours.target, colours.other)[number]
            return "stop" if player.playing == name else "play", tint

        return Spec(
            f"Hear the {name}", str(number + 1), lambda d: player.play(name),
            lambda d: not player.unavailable and (not number or d.result),
            icon=look, short=name.capitalize(),
            help=f"Hear the {name}{' talker' * (name == 'other')}",
        )  # fmt: skip

    return {name: track(name, number) for number, name in enumerate(TRACKS)} | {
        "play": Spec(
            "&Play or stop", "Space", lambda d: player.toggle(), lambda d: not player.unavailable
        ),
        "loop": Spec(
            "&Loop", "L", lambda d: player.set_looping(not player.looping),
            lambda d: not player.unavailable, checked=lambda: player.looping, icon="loop",
        ),
    }  # fmt: skip


def _view(window: "MainWindow") -> dict[str, Spec]:
    workspace = window.workspace

    def zoom(factor: float, document: Document) -> None:
        region_s = document.focus.span_s if document.focus else document.selection_s
        around_s = document.pointer[0] if document.pointer else region_s and sum(region_s) / 2
        document.zoom(factor, around_s or None)

    def pan(share: float, document: Document) -> None:
        document.pan(share * (document.view_s[1] - document.view_s[0]))

    def switch(name: str, text: str, keys: str, about: str = "") -> Spec:
        def flip() -> None:
            workspace.change_display(**{name: not getattr(workspace.display, name)})

        return Spec(
            text, keys, anytime=flip, checked=lambda: getattr(workspace.display, name), help=about
        )

    def layer(name: str) -> Spec:
        def shown() -> bool:
            return name in workspace.display.shown

        return Spec(
            LAYERS[name].title, "",
            lambda d: workspace.set_display(workspace.display.showing(name, not shown())),
            lambda d: LAYERS[name].available(d.result, d.recording),
            checked=shown, help=LAYERS[name].help,
        )  # fmt: skip

    def second(name: str, number: int) -> Spec:
        return Spec(
            SECOND_VIEWS[name], f"Alt+{number}",
            lambda d: workspace.change_display(second_view=name),
            lambda d: d.recording.sources or name not in A_PRIORI_VIEWS,
            checked=lambda: workspace.display.second_view == name, group="second",
        )  # fmt: skip

    def look(mode: str) -> Spec:
        return Spec(
            mode.capitalize(), anytime=lambda: window.theme.choose(mode),
            checked=lambda: window.theme.mode == mode, group="theme",
        )  # fmt: skip

    return {
        "zoom_in": Spec("Zoom &in", "+ =", partial(zoom, _ZOOM)),
        "zoom_out": Spec("Zoom &out", "-", partial(zoom, 1 / _ZOOM)),
        "zoom_all": Spec("Show &all", "0", lambda d: d.show_range(0, d.duration_s)),
        "zoom_selection": Spec(
            "Zoom to the &selection", "Z", lambda d: d.show_range(*d.selection_s or d.view_s),
            lambda d: d.selection_s,
        ),
        "earlier": Spec("Earlier", "PgUp ,", partial(pan, -0.8)),
        "later": Spec("Later", "PgDown .", partial(pan, 0.8)),
        "words": switch("words", "&Words", "W", "Hide the words, to listen without being primed"),
        "spectrogram": switch("spectrogram", "Ordinary spectrogram", "S"),
        "reset_layout": Spec("Reset the layout", anytime=window.reset_layout),
        **{f"layer.{name}": layer(name) for name in LAYERS},
        **{f"second.{name}": second(name, number) for number, name in enumerate(SECOND_VIEWS, 1)},
        **{f"theme.{mode}": look(mode) for mode in MODES},
    }  # fmt: skip
