"""A report as text, as JSON, and as a table of its rows."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sfd_engine.evaluation.items import MixtureItem
from sfd_engine.evaluation.masks import Detection
from sfd_engine.evaluation.report import BOTH, TARGET, Figure, Report, Row
from sfd_engine.export.tables import csv_text

_CUES = {
    "gender": "gender",
    "profile": "profile",
    "absent": "the profile of an absent speaker",
    "louder": "loudness",
    "female": "gender (female)",
    "male": "gender (male)",
}


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Columns of text: the first to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    )


def interval_text(figure: Figure) -> str:
    return "{:.1f} to {:.1f}".format(*figure.interval) if figure.interval else ""


def report_text(report: Report) -> str:
    parts = ["\n".join(_heading(report))]
    if report.figures:
        table: list[Sequence[str]]
        table = [("", "Words", "Sub", "Del", "Ins", "WER %", "Accuracy %", "95% interval")]
        for group, figure in report.figures.items():
            e = figure.errors
            counts = map(str, (e.words, e.substitutions, e.deletions, e.insertions))
            table.append(
                (group, *counts, f"{e.wer:.1f}", f"{e.accuracy:.1f}", interval_text(figure))
            )
        parts.append(aligned(table))
    if masks := report.masks:
        rates = [("Target's mask", "HIT %", "FA %", "HIT-FA %")]
        for name, rate in (("By cell", masks.by_cell), ("By energy", masks.by_energy)):
            rates.append(
                (name, f"{rate.hit:.1f}", f"{rate.false_alarm:.1f}", f"{rate.hit_minus_fa:.1f}")
            )
        parts.append(aligned(rates))
    parts.append("\n".join(_findings(report)))
    return "\n\n".join(filter(None, parts))


def _mixtures(report: Report) -> list[MixtureItem]:
    return [row.item for row in report.rows if isinstance(row.item, MixtureItem)]


def _heading(report: Report) -> list[str]:
    settings, mixtures = report.settings, _mixtures(report)
    how = [settings.method]
    if settings.a_priori != "none":
        how.append(f"a priori {settings.a_priori} (it sees the clean sources)")
    if settings.model:
        how.append(f"model {settings.model}")
    if settings.whisper:
        how.append(f"Whisper {settings.whisper}")
    cues = ", ".join(f"by {_CUES[cue]} in {count} rows" for cue, count in report.cues.items())
    failed = len(report.rows) - len(report.decoded)
    lines = [
        f"Method: {', '.join(how)}",
        f"Rows: {len(report.rows)}"
        + (f", of which {failed} failed and are not scored" * bool(failed)),
        f"Target given {cues}" if cues else "Target: this method takes none",
    ]
    if mixtures and (phrases := mixtures[0].condition.describe()):
        lines.append(f"Condition: {'; '.join(phrases)}")
    return lines


def _findings(report: Report) -> list[str]:
    lines, count, mixtures = [], len(report.decoded), _mixtures(report)
    if not count:
        return []
    for group in (TARGET, BOTH):
        if before := report.unaided_figures.get(group):
            was, now = before.errors.errors, report.figures[group].errors.errors
            gone = f", {100 * (was - now) / was:.0f}% gone" if was > now else ""
            lines.append(f"{group}: {was} errors before the clicks and {now} after{gone}.")
    if report.masks and report.masks.purity is not None:
        lines.append(f"Fragment purity: {report.masks.purity:.1f}% of the energy.")
    if report.cues.keys() & {"profile", "absent"}:
        lines.append(f'"No match" in {_share(report.no_matches, count)}.')
    if any(item.condition.alone for item in mixtures):
        lines.append(f"A second talker invented in {_share(report.second_talkers, count)}.")
    elif "louder" in report.cues and any(i.cue == "louder" and not i.pair.tir_db for i in mixtures):
        lines.append("At 0 dB loudness names neither talker, so go by the figure for both.")
    if not mixtures and len(report.figures) > 1:
        lines.append("Each file's target is scored against the reference that it fits better.")
    if not mixtures and not report.figures:
        lines.append(
            "No file has a reference: put a .txt beside each, with a line for each talker."
        )
    if any(figure.interval for figure in report.figures.values()):
        lines.append(f"Intervals come from resampling {'speakers' if mixtures else 'files'}.")
    return lines


def _share(part: int, count: int) -> str:
    return f"{part} of {count} rows ({100 * part / count:.1f}%)"


def _rates(detection: Detection) -> dict[str, float]:
    return {"hit": detection.hit, "false_alarm": detection.false_alarm}


def report_json(report: Report) -> dict[str, Any]:
    def figures(by_group: dict[str, Figure]) -> dict[str, Any]:
        return {
            group: asdict(f.errors) | {"accuracy": f.accuracy, "interval": f.interval}
            for group, f in by_group.items()
        }

    masks = report.masks
    return {
        "method": report.settings.method,
        "a_priori": report.settings.a_priori,
        "condition": next((asdict(item.condition) for item in _mixtures(report)), None),
        "cues": report.cues,
        "rows": len(report.rows),
        "failed": [row.error for row in report.rows if row.error],
        "no_matches": report.no_matches,
        "second_talkers": report.second_talkers,
        "figures": figures(report.figures),
        "unaided_figures": figures(report.unaided_figures),
        "masks": masks
        and {
            "by_cell": _rates(masks.by_cell),
            "by_energy": _rates(masks.by_energy),
            "purity": masks.purity,
        },
    }


def rows_csv(rows: Sequence[Row]) -> str:
    """A line for each row, for a spreadsheet."""
    header = (
        *("name", "target", "other", "target_reference", "other_reference", "words"),
        *("substitutions", "deletions", "insertions", "both_words", "both_errors"),
        *("hit_percent", "false_alarm_percent", "target_chosen", "error"),
    )
    return csv_text(header, map(_cells, rows))


def _cells(row: Row) -> list[Any]:
    target, both, masks = row.scores.target, row.scores.both, row.scores.masks
    references = row.references[::-1] if row.scores.source else row.references
    counts = target and (target.words, target.substitutions, target.deletions, target.insertions)
    rates = masks and [round(rate, 2) for rate in _rates(masks.by_cell).values()]
    return [
        row.name,
        *(*row.transcripts, "", "")[:2],
        *(*references, "", "")[:2],
        *(counts or [None] * 4),
        *((both.words, both.errors) if both else [None] * 2),
        *(rates or (None, None)),
        row.choice and row.choice.how,
        row.error,
    ]
