"""`sfd decode`."""

import json
import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sfd_engine.basics import SfdError
from sfd_engine.cli import INTERRUPTED, options
from sfd_engine.cli.terminal import ProgressBar
from sfd_engine.export.formats import DEFAULT_FORMATS, FORMATS
from sfd_engine.forced import TALKERS, check_forced, parse_typed
from sfd_engine.models.profile import Profile

if TYPE_CHECKING:
    from sfd_engine.batch import Outcome

_EXTRA_FORMATS = tuple(entry.key for entry in FORMATS if not entry.default)


@click.command("decode", cls=options.MethodCommand)
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.method_options
@click.option("--target", metavar="T", help="female, male, louder or a profile.  [default: louder]")
@click.option("--masker", metavar="PROFILE", help="The other talker's profile.")
@click.option(
    "--candidate",
    "candidates",
    multiple=True,
    metavar="PROFILE[:PRIOR]",
    help="One of the speakers among whom speaker-weighted chooses. Repeat it.",
)
@click.option("--swap/--no-swap", "swapped", default=None, help="Exchange the two talkers.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each file.")
@click.option(
    "--out",
    type=options.PATH,
    metavar="DIR",
    help="Write the transcript, JSON, TextGrid, masks and separated audio here.",
)
@click.option(
    "--also",
    multiple=True,
    metavar="F,F",
    help=f"More formats for --out: {', '.join(_EXTRA_FORMATS)}, or all.",
)
@click.option("--channel", type=click.IntRange(min=1), metavar="N", help="Read only this channel.")
@click.option(
    "--start", type=click.FloatRange(min=0), default=0.0, metavar="S", help="Read from this second."
)
@click.option("--end", type=click.FloatRange(min=0), metavar="S", help="Read up to this second.")
@click.option(
    "--raw-rate",
    type=click.IntRange(min=1000),
    metavar="HZ",
    help="The rate of files that are mono 16-bit samples with no header.",
)
@click.option(
    "--byte-order",
    type=click.Choice(("little", "big")),
    help="Their byte order.  [default: little]",
)
@click.option(
    "--sources",
    nargs=2,
    type=options.PATH,
    metavar="TARGET MASKER",
    help="The clean sources, for --a-priori and for the a priori mask in exports.",
)
@click.option(
    "--force",
    multiple=True,
    metavar="LABEL:S-S[:HZ-HZ]",
    help="Force cells to target or background, as in target:1.2-1.5:300-900. Repeat it.",
)
@click.option(
    "--type",
    "typed",
    multiple=True,
    metavar="TALKER:S-S:WORD",
    help="Type over what target or other said, as in target:1.2-1.5:nine. Repeat it.",
)
@options.jobs_option
def command(
    files: tuple[str, ...],
    target: str | None,
    masker: str | None,
    candidates: tuple[str, ...],
    as_json: bool,
    out: Path | None,
    also: tuple[str, ...],
    channel: int | None,
    start: float,
    end: float | None,
    raw_rate: int | None,
    byte_order: str | None,
    sources: tuple[Path, Path] | None,
    force: tuple[str, ...],
    typed: tuple[str, ...],
    jobs: int | None,
    **settings: Any,
) -> None:
    """Separate and transcribe audio files, or repeat saved .sfd analyses.

    A file that fails does not stop the others. The exit status is 0 if all were decoded, 1 if any
    failed, and 2 for wrong usage.
    """
    if end is not None and not start < end:
        raise click.BadParameter("it must come after --start", param_hint="--end")
    if byte_order and not raw_rate:
        raise click.UsageError("--byte-order needs --raw-rate")
    _check_edits(force, typed)
    formats = _formats(also, out)
    changes = options.setting_changes(settings)
    if target:
        changes["target"] = options.target(target)
        if changes.get("method") == "plain":
            click.echo("The plain method takes no target, so --target has no effect.", err=True)
    if masker:
        changes["masker"] = options.profile(masker, "--masker")
    if candidates:
        changes["candidates"] = tuple(map(_candidate, candidates))
        changes.setdefault("method", "speaker-weighted")

    from sfd_engine.audio.reading import RawFormat
    from sfd_engine.batch import Request, decode_files

    raw = RawFormat(raw_rate, byte_order or "little") if raw_rate else None
    request = Request(changes, channel, start, end, raw, sources or (), force, typed, out, formats)
    with ProgressBar() as progress:
        printer = _Printer(progress, as_json, out)
        try:
            outcomes = decode_files(files, request, jobs, progress, printer.add)
        except KeyboardInterrupt:
            printer.flush()
            progress.echo(f"Interrupted, with {printer.count} of {len(files)} done.", err=True)
            sys.exit(INTERRUPTED)
    sys.exit(1 if any(outcome.error for outcome in outcomes) else 0)


def _check_edits(forced: tuple[str, ...], typed: tuple[str, ...]) -> None:
    try:
        for text in forced:
            check_forced(text)
        for text in typed:
            parse_typed(text)
    except SfdError as error:
        raise click.UsageError(str(error)) from error


def _formats(also: tuple[str, ...], out: Path | None) -> tuple[str, ...]:
    keys = [key.strip().lower() for text in also for key in text.split(",")]
    if keys and not out:
        raise click.UsageError("--also needs --out")
    if unknown := set(keys) - {*DEFAULT_FORMATS, *_EXTRA_FORMATS, "all"}:
        raise click.BadParameter(
            f"there is no format '{min(unknown)}': use {', '.join(_EXTRA_FORMATS)} or all",
            param_hint="--also",
        )
    return (*DEFAULT_FORMATS, *(key for key in _EXTRA_FORMATS if {key, "all"} & set(keys)))


def _candidate(text: str) -> tuple[Profile, float]:
    path, _, number = text.rpartition(":")
    try:
        prior = float(number)
    except ValueError:
        path, prior = text, 1.0
    if not 0 < prior < math.inf:
        raise click.BadParameter(f"the prior of {path} must be above 0", param_hint="--candidate")
    return options.profile(path, "--candidate"), prior


class _Printer:
    """Prints outcomes in the order of the inputs, whatever the order in which they finish."""

    def __init__(self, progress: ProgressBar, as_json: bool, out: Path | None) -> None:
        self._echo, self._as_json, self._out = progress.echo, as_json, out
        self._waiting: dict[int, Outcome] = {}
        self.count = 0

    def add(self, index: int, outcome: "Outcome") -> None:
        self._waiting[index] = outcome
        while self.count in self._waiting:
            self._print(self._waiting.pop(self.count))

    def flush(self) -> None:
        for index in sorted(self._waiting):
            self._print(self._waiting.pop(index))

    def _print(self, outcome: "Outcome") -> None:
        self.count += 1
        file = outcome.line["file"]
        if self._as_json:
            self._echo(json.dumps(outcome.line))
        elif not outcome.error:
            said = zip(TALKERS, outcome.transcripts, strict=False)
            lines = [f"  {talker + ':':7} {words}".rstrip() for talker, words in said]
            self._echo("\n".join([file, *(lines or ["  no talkers"])]))
            for remark in _remarks(outcome.line):
                self._echo(f"  ({remark})", err=True)
        if outcome.error:
            self._echo(f"Error: {outcome.error}", err=True)
        elif self._out and outcome.name != Path(file).stem:
            self._echo(
                f"{file} is written as {self._out / f'{outcome.name}.*'}, since its name is taken.",
                err=True,
            )


def _remarks(line: dict[str, Any]) -> list[str]:
    choice = line["target"]
    how = f"target: {choice['how']}" + "; a close call" * choice["close_call"]
    return [*([how] if line["talkers"] or choice["no_match"] else []), *line["notes"]]
