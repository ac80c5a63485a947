"""`sfd evaluate`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sfd_engine.analysis import changed
from sfd_engine.basics import SfdError
from sfd_engine.cli import INTERRUPTED, options
from sfd_engine.cli.terminal import ProgressBar
from sfd_engine.evaluation.condition import CUES, USERS, Condition
from sfd_engine.methods.settings import Settings

if TYPE_CHECKING:
    from sfd_engine.evaluation.report import Report, Row


@click.command("evaluate", cls=options.MethodCommand)
@click.argument("source", metavar="LIST.tsv|FOLDER", type=options.PATH)
@options.method_options
@click.option(
    "--corpus",
    type=options.PATH,
    metavar="DATA_DIR",
    help="The list's corpus.  [default: the nearest in or above its folder]",
)
@click.option(
    "--target",
    "--cue",
    metavar="T",
    help="For a list: gender, profile, louder, or absent for the profile of somebody else. The "
    "default is gender on cross-gender rows and profile on the rest. For a folder: as in decode.",
)
@click.option("--enrol-masker", is_flag=True, help="Give both talkers by profile.")
@click.option("--room", type=float, default=0.0, metavar="S", help="Add this much reverberation.")
@click.option("--noise", type=float, metavar="DB", help="Add pink noise this far below the speech.")
@click.option("--alone", is_flag=True, help="Leave out the masker.")
@click.option(
    "--clicks",
    type=click.IntRange(min=0),
    default=0,
    metavar="K",
    help="Simulate a user who knows the answer and forces K fragments.",
)
@click.option(
    "--user",
    type=click.Choice(USERS),
    default="worst",
    show_default=True,
    help="Whether that user forces the worst fragments, or answers where the N key leads.",
)
@click.option(
    "--tables",
    type=click.Choice(("coy-barker", "heck-mao")),
    help="Print a paper's tables instead: Coy and Barker's Table 1, or Heck and Mao's 1 to 4.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@click.option(
    "--out", type=options.PATH, metavar="DIR", help="Also write the figures and rows here."
)
@options.jobs_option
def command(
    source: Path,
    corpus: Path | None,
    target: str | None,
    enrol_masker: bool,
    room: float,
    noise: float | None,
    alone: bool,
    clicks: int,
    user: str,
    tables: str | None,
    as_json: bool,
    out: Path | None,
    jobs: int | None,
    **given: Any,
) -> None:
    """Decode and score the rows of a mixture list, or a folder of recordings.

    In a folder, the reference of NAME.wav is NAME.txt, with a line for each talker. The exit
    status is 1 if any row failed.
    """
    changes = options.setting_changes(given)
    if source.is_dir() and target:
        changes["target"], target = options.target(target), None
    if target and target not in CUES:
        raise click.BadParameter(f"for a list, use {', '.join(CUES[1:])}", param_hint="--target")
    try:
        condition = Condition(target or "auto", enrol_masker, room, noise, alone, clicks, user)
    except SfdError as error:
        raise click.UsageError(str(error)) from error
    if source.is_dir() and (condition != Condition() or tables or corpus):
        raise click.UsageError("these options need a mixture list: make one with `sfd make-list`")
    if tables and (condition != Condition() or as_json):
        raise click.UsageError("--tables runs the paper's own conditions: drop the other options")
    settings = changed(Settings(), changes)
    if out:  # an unwritable folder should show now, and not after the work
        from sfd_engine.storage import staging

        with staging(out):
            pass
    with ProgressBar() as progress:
        if tables:
            progress.echo(_tables(tables, source, corpus, settings, out, jobs, progress))
        else:
            sys.exit(_run(source, settings, condition, corpus, as_json, out, jobs, progress))


def _tables(
    paper: str,
    source: Path,
    corpus: Path | None,
    settings: Settings,
    out: Path | None,
    jobs: int | None,
    progress: ProgressBar,
) -> str:
    if paper == "heck-mao":
        from sfd_engine.evaluation.weighting_tables import run_tables

        return run_tables(source, corpus, out, settings, progress)
    from sfd_engine.evaluation.fragment_table import run_table

    return run_table(source, corpus, out, settings, jobs, progress)


def _run(
    source: Path,
    settings: Settings,
    condition: Condition,
    corpus: Path | None,
    as_json: bool,
    out: Path | None,
    jobs: int | None,
    progress: ProgressBar,
) -> int:
    from sfd_engine.evaluation.evaluate import evaluate
    from sfd_engine.evaluation.printing import report_json
    from sfd_engine.evaluation.report import Report

    rows: list[Row] = []
    errors = set()

    def keep(row: "Row") -> None:
        rows.append(row)
        if row.error and row.error not in errors:
            errors.add(row.error)
            progress.echo(f"Error: {row.error}", err=True)

    try:
        report = evaluate(source, settings, condition, corpus, jobs, progress, keep)
        status = 1 if errors else 0
    except KeyboardInterrupt:
        report, status = Report(settings, tuple(rows)), INTERRUPTED
        progress.echo(f"Interrupted: these figures are of {len(rows)} rows only.", err=True)
    progress.echo(json.dumps(report_json(report)) if as_json else str(report))
    if out:
        _write(report, out / f"{source.resolve().stem}.{settings.method}")
    return status


def _write(report: "Report", stem: Path) -> None:
    from sfd_engine.evaluation.printing import report_json, rows_csv
    from sfd_engine.storage import write_text

    write_text(f"{stem}.json", json.dumps(report_json(report), indent=2) + "\n")
    write_text(f"{stem}.csv", rows_csv(report.rows))
