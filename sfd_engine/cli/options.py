"""The options that choose a method and its settings, shared by `decode` and `evaluate`."""

from collections.abc import Callable
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

import click

from sfd_engine.analysis import changed
from sfd_engine.basics import SfdError
from sfd_engine.methods.fragment_settings import FragmentSettings
from sfd_engine.methods.settings import A_PRIORI_MODES, CUES, METHODS, Settings
from sfd_engine.methods.weighting_settings import WeightingSettings
from sfd_engine.models.profile import Profile

PATH = click.Path(path_type=Path, readable=False)
_GROUPS = {"fragment": FragmentSettings, "weighting": WeightingSettings}
_SECTIONS = {
    "fragment": "Settings of fragment and tracked",
    "weighting": "Settings of speaker-weighted and plain",
}

jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Processes.  [default: all cores]"
)


class _Control(click.Option):
    """An option that is made from a `control` field, and is listed under its group."""

    def __init__(self, group: str, field: Field[Any]) -> None:
        name, about = field.name.replace("_", "-"), field.metadata
        unit = f" {about['unit']}" if about.get("unit") else ""
        text = f"{about['label']}. {about['help']}  [default: {field.default}{unit}]"
        if isinstance(field.default, bool):
            super().__init__([f"--{name}/--no-{name}"], default=None, help=text)
        else:
            kind = click.Choice(about["choices"]) if "choices" in about else type(field.default)
            super().__init__([f"--{name}"], type=kind, help=text)
        self.group = group


class MethodCommand(click.Command):
    """A command that also takes every setting of the methods."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.params += [
            _Control(group, field)
            for group, settings in _GROUPS.items()
            for field in fields(settings)
            if field.metadata
        ]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                title = _SECTIONS[option.group] if isinstance(option, _Control) else "Options"
                sections.setdefault(title, []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


def method_options(function: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option("--method", type=click.Choice(METHODS), help="[default: learned]"),
        click.option(
            "--model",
            type=PATH,
            help="A file from `sfd train`, or a folder from `sfd train-networks`.",
        ),
        click.option(
            "--whisper",
            metavar="MODEL",
            help="Transcribe any words, with the Whisper model of this name or folder.",
        ),
        click.option(
            "--word-count",
            type=click.IntRange(min=1),
            metavar="N",
            help="The target says exactly this many words.",
        ),
        click.option(
            "--a-priori",
            type=click.Choice(A_PRIORI_MODES),
            help="Take the pitches, or the whole mask, from the clean sources.",
        ),
    )
    for option in reversed(options):
        function = option(function)
    return function


def setting_changes(options: dict[str, Any]) -> dict[str, Any]:
    """The fields of `Settings` that were given, from a command's remaining keyword arguments."""
    given = {name: value for name, value in options.items() if value is not None}
    for group, settings in _GROUPS.items():
        given[group] = {f.name: given.pop(f.name) for f in fields(settings) if f.name in given}
    try:
        changed(Settings(), given)
    except SfdError as error:
        raise click.UsageError(str(error)) from error
    return given


def profile(text: str, option: str) -> Profile:
    if not Path(text).exists():
        cues = f"use {', '.join(CUES)}, or " if option == "--target" else ""
        raise click.BadParameter(
            f"{text} does not exist: {cues}give a profile from `sfd enroll`", param_hint=option
        )
    from sfd_engine.speakers import load_profile

    return load_profile(text)


def target(text: str) -> str | Profile:
    return text.lower() if text.lower() in CUES else profile(text, "--target")
