"""Coy and Barker's Table 1."""

from dataclasses import replace
from pathlib import Path

from sfd_engine.basics import Progress, SfdError, no_progress
from sfd_engine.evaluation.condition import Condition
from sfd_engine.evaluation.evaluate import evaluate
from sfd_engine.evaluation.items import read_items
from sfd_engine.evaluation.printing import aligned, interval_text
from sfd_engine.evaluation.report import FEMALE, MALE, TARGET, Report
from sfd_engine.export.tables import csv_text
from sfd_engine.methods.settings import Settings
from sfd_engine.storage import write_text

# The name, the a priori mode, whether inharmonic cells are ignored, and the paper's overall figure.
_COLUMNS = (
    ("A priori mask", "mask", False, 96.5),
    ("Harmonic only, a priori pitch", "pitch", True, 69.4),
    ("Harmonic only, estimated pitch", "none", True, 61.8),
    ("With fragments, a priori pitch", "pitch", False, 79.5),
    ("With fragments, estimated pitch", "none", False, 65.1),
)
_HEADER = (
    "Condition",
    "M",
    "F",
    "Overall",
    "95% interval",
    "Paper",
    "Sub",
    "Del",
    "Ins",
    "HIT",
    "FA",
)


def run_table(
    list_path: Path,
    corpus: Path | None = None,
    out: Path | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> str:
    """The table's five conditions on a list, as text, and as `table-1.csv` in `out`."""
    items = read_items(list_path, Condition("gender"), corpus)
    base, rows = replace(settings or Settings(), method="fragment"), []
    for index, (name, a_priori, harmonic_only, paper) in enumerate(_COLUMNS):

        def step(stage: str, done: float, index: int = index) -> None:
            progress(_COLUMNS[index][0], (index + done) / len(_COLUMNS))

        fragment = replace(base.fragment, harmonic_only=harmonic_only)
        report = evaluate(
            items, replace(base, a_priori=a_priori, fragment=fragment), jobs=jobs, progress=step
        )
        if error := next((row.error for row in report.rows if row.error), None):
            raise SfdError(error)
        rows.append(_row(name, report, paper))
    if out:
        write_text(out / "table-1.csv", csv_text(_HEADER, rows))
    return (
        f"Coy and Barker's Table 1 on {len(items)} rows, with the target given by gender.\n\n"
        f"{aligned([_HEADER, *rows])}\n\n"
        "Word accuracy in % for male and female targets. Overall pools them, and its interval\n"
        "comes from resampling speakers. HIT and FA are in % of cells."
    )


def _row(name: str, report: Report, paper: float) -> list[str]:
    figures, overall = report.figures, report.figures[TARGET]
    errors, cells = overall.errors, report.masks.by_cell if report.masks else None
    return [
        name,
        *(f"{figures[g].accuracy:.1f}" if g in figures else "" for g in (MALE, FEMALE, TARGET)),
        interval_text(overall),
        f"{paper:.1f}",
        *map(str, (errors.substitutions, errors.deletions, errors.insertions)),
        *((f"{cells.hit:.1f}", f"{cells.false_alarm:.1f}") if cells else ("", "")),
    ]
