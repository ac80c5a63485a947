"""Heck and Mao's Tables 1 to 4."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from sfd_engine.basics import Progress, no_progress
from sfd_engine.evaluation.condition import Condition
from sfd_engine.evaluation.items import MixtureItem, read_items
from sfd_engine.evaluation.plot import Panel, line_plot
from sfd_engine.evaluation.printing import aligned
from sfd_engine.evaluation.words import WordErrors, word_errors
from sfd_engine.export.tables import csv_text
from sfd_engine.features.scene import Scene
from sfd_engine.features.voice import voice_features
from sfd_engine.methods.frame_recogniser import FrameRecogniser
from sfd_engine.methods.settings import Settings
from sfd_engine.methods.speaker_weighted import score_and_weights, speaker_evidence
from sfd_engine.methods.weighting_settings import WeightingSettings
from sfd_engine.models.model import load_model
from sfd_engine.models.speech import near_speech
from sfd_engine.storage import write_text

_WINDOWS_MS = (30.0, 70.0, 130.0, 170.0, 270.0, 520.0)
_THRESHOLDS = (-2.0, -1.5, -1.0, -0.5, -0.25, 0.0, 0.25, 0.5)
_PENALTIES = (0.0, 15.0, 30.0, 45.0, 60.0, 75.0, 90.0, 120.0)
# The title, who is enrolled, what is done with discounted frames, and the paper's best reduction.
_TABLES = {
    1: ("weighting, both talkers enrolled", "both", "weight", 45.1),
    2: ("weighting, the target alone enrolled", "target", "weight", 28.6),
    3: ("waveform cutting, the target alone enrolled", "target", "cut", 19.6),
    4: ("frame removal, the target alone enrolled", "target", "remove", 17.9),
}
_HEADER = ("", "D (ms)", "θ", "b", "Ins", "Del", "Sub", "WER %", "ERR %", "F WER %", "F ERR %")
_CSV_HEADER = (
    *("table", "row", "window_ms", "threshold", "slope", "insertions", "deletions"),
    *("substitutions", "wer_percent", "reduction_percent"),
    *("female_wer_percent", "female_reduction_percent"),
)


@dataclass(frozen=True)
class System:
    """`enrolled` is "both", "target", or None for the baseline."""

    enrolled: str | None
    weighting: WeightingSettings
    known_length: bool = False


@dataclass(frozen=True)
class Line:
    """A system's errors on all targets and on the female ones, and those of its baseline."""

    table: int
    label: str
    system: System
    errors: tuple[WordErrors, WordErrors]
    baseline: tuple[WordErrors, WordErrors]

    def reduction(self, group: int = 0) -> float | None:
        before = self.baseline[group].errors
        return 100 * (before - self.errors[group].errors) / before if before else None

    def cells(self) -> list[Any]:
        weighting, (errors, female) = self.system.weighting, self.errors
        slope = np.inf if weighting.step else weighting.slope
        shape = [weighting.window_ms, weighting.threshold, slope]
        rates = (
            errors.wer,
            self.reduction(),
            female.wer if female.words else None,
            self.reduction(1),
        )
        return [
            self.label,
            *(shape if self.system.enrolled else [None] * 3),
            *(errors.insertions, errors.deletions, errors.substitutions),
            *(None if rate is None else round(rate, 1) for rate in rates),
        ]


def run_tables(
    list_path: Path,
    corpus: Path | None = None,
    out: Path | None = None,
    settings: Settings | None = None,
    progress: Progress = no_progress,
) -> str:
    """The tables as text, and as `tables-1-4.csv` and `tables-1-4.svg` in `out`."""
    items = read_items(list_path, Condition("profile", enrol_masker=True), corpus)
    lines = sweep(
        [i for i in items if isinstance(i, MixtureItem)], settings or Settings(), progress
    )
    if out:
        rows = ([line.table, *line.cells()] for line in lines)
        write_text(out / "tables-1-4.csv", csv_text(_CSV_HEADER, rows))
        write_text(out / "tables-1-4.svg", _plot(lines))
    parts = [f"Heck and Mao's tables on {len(items)} rows, with the target given by profile."]
    for table, (title, _, _, paper) in _TABLES.items():
        texts = (_as_text(line.cells()) for line in lines if line.table == table)
        parts.append(f"Table {table}: {title} (the paper's best ERR is {paper}%)")
        parts.append(aligned([_HEADER, *texts]))
    parts.append(
        "ERR is the share of the baseline's errors that is removed; F is for female targets.\n"
        "The baseline is `plain` with the word penalty that is best on this very list.\n"
        "With a known length, both systems are told the number of words in each row."
    )
    return "\n\n".join(parts)


def sweep(
    items: Sequence[MixtureItem], settings: Settings, progress: Progress = no_progress
) -> list[Line]:
    """Every line of the tables. D and θ each vary with the other as it is in the settings."""
    given = replace(settings.weighting, mode="weight")
    plain = [
        System(None, replace(given, word_penalty=p)) for p in (given.word_penalty, *_PENALTIES)
    ]
    counted = System(None, given, known_length=True)
    layout = {table: list(_systems(table, given)) for table in _TABLES}
    systems = {*plain, counted, *(system for rows in layout.values() for _, system in rows)}
    pooled = [defaultdict[System, WordErrors](WordErrors) for _ in ("all", "female")]
    for index, item in enumerate(items):
        progress("Sweeping D and θ", index / len(items))
        for system, errors in _errors(item, settings, systems):
            for group in pooled[: 1 + (item.pair.target.gender == "f")]:
                group[system] += errors
    best = min(plain, key=lambda system: pooled[0][system].errors)

    def line(table: int, label: str, system: System) -> Line:
        against = counted if system.known_length else best
        errors, baseline = ((pooled[0][s], pooled[1][s]) for s in (system, against))
        return Line(table, label, system, errors, baseline)

    lines = []
    for table, rows in layout.items():
        lines.append(line(table, f"Baseline, penalty {best.weighting.word_penalty:g}", best))
        for label, system in rows:
            if system.known_length:
                lines.append(line(table, "Baseline, known length", counted))
            lines.append(line(table, label, system))
    return lines


def _systems(table: int, given: WeightingSettings) -> Iterator[tuple[str, System]]:
    _, enrolled, mode, _ = _TABLES[table]
    weighted = mode == "weight"
    base = given if weighted else replace(given, mode=mode, step=True)
    yield "As set", System(enrolled, base)
    for window_ms in _WINDOWS_MS if weighted else ():
        yield "Window", System(enrolled, replace(base, window_ms=window_ms))
    for threshold in _THRESHOLDS:
        yield "Threshold", System(enrolled, replace(base, threshold=threshold))
    if weighted:
        yield "No level bound", System(enrolled, replace(base, level_bound=0.0))
        yield "The paper's rule", System(enrolled, replace(base, level_bound=0.0, step=True))
        yield "Known length", System(enrolled, base, known_length=True)


def _errors(
    item: MixtureItem, settings: Settings, systems: set[System]
) -> Iterator[tuple[System, WordErrors]]:
    """One row under every system. They share the features and the state scores."""
    recording, cued = item.load(replace(settings, method="speaker-weighted"))
    scene, reference = Scene(recording), recording.references[0]
    features = voice_features(scene.signal)
    speech = near_speech(features).astype(np.float32)
    recogniser = FrameRecogniser(scene.signal, features, load_model(settings.model).mfcc)
    ratios = {
        "both": speaker_evidence(features, cued)[0],
        "target": speaker_evidence(features, replace(cued, masker=None))[0],
    }
    for system in systems:
        weights = speech
        if system.enrolled:
            weights = speech * score_and_weights(ratios[system.enrolled], system.weighting)[1]
        count = len(reference) if system.known_length else None
        words = recogniser.words(weights, system.weighting, count)
        yield system, word_errors(reference, [word.word for word in words])


def _as_text(cells: list[Any]) -> list[str]:
    forms = ("", "g", "g", "g", "d", "d", "d", ".1f", ".1f", ".1f", ".1f")
    texts = ("" if c is None else format(c, form) for c, form in zip(cells, forms, strict=True))
    return ["∞" if text == "inf" else text for text in texts]


def _plot(lines: Sequence[Line]) -> str:
    def curves(label: str, setting: str) -> dict[str, list[tuple[float, float]]]:
        return {
            f"Table {table}: {title}": [
                (getattr(line.system.weighting, setting), line.errors[0].wer)
                for line in lines
                if (line.table, line.label) == (table, label)
            ]
            for table, (title, *_) in _TABLES.items()
        }

    panels = [
        Panel("Window D (ms)", curves("Window", "window_ms")),
        Panel("Threshold θ (nats)", curves("Threshold", "threshold")),
    ]
    return line_plot(panels, "Word error rate (%)", ("Baseline", lines[0].errors[0].wer))
