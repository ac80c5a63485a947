"""The right-hand dock: transcript, scores, the fragment under the pointer, and forced labels."""

from collections.abc import Mapping, Sequence
from html import escape

import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from sfd_engine.features.grid import GRID
from sfd_engine.methods.result import BACKGROUND, TARGET, Result
from sfd_gui.display import TALKER_TITLES
from sfd_gui.document import Document
from sfd_gui.panels.transcript import TranscriptPanel
from sfd_gui.regions import Region
from sfd_gui.theme import Theme
from sfd_gui.views.painting import clock
from sfd_gui.widgets import heading, label, scrolling
from sfd_gui.workspace import Workspace


class ResultsPanel(QWidget):
    def __init__(self, workspace: Workspace, theme: Theme, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workspace, self._theme = workspace, theme
        self.transcript = TranscriptPanel(workspace, theme)
        self.scores, self.fragment = label(rich=True), label(rich=True)
        self.scores.linkActivated.connect(lambda name: actions[name].trigger())
        self.fragment.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.fragment.setFixedHeight(7 * self.fontMetrics().lineSpacing() + 4)
        self._fragment_heading = heading("")
        self._fragment_heading.setTextFormat(Qt.TextFormat.RichText)
        self.forced = label(role="note")
        self.forced.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.forced.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self.buttons: dict[str, QPushButton] = {}
        buttons = QHBoxLayout()
        for name, text in (("doubt", "Next doubtful (N)"), ("release_all", "Release all")):
            button = self.buttons[name] = QPushButton(text)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.setToolTip(actions[name].statusTip())
            button.clicked.connect(actions[name].trigger)
            button.setEnabled(actions[name].isEnabled())
            actions[name].enabledChanged.connect(button.setEnabled)
            buttons.addWidget(button)
        upper = QWidget()
        above, below, layout = QVBoxLayout(upper), QVBoxLayout(), QVBoxLayout(self)
        for widget in (self.transcript, heading("Against the clean sources"), self.scores):
            above.addWidget(widget)
        above.addStretch()
        for widget in (self._fragment_heading, self.fragment, heading("Your labels"), self.forced):
            below.addWidget(widget)
        below.addLayout(buttons)
        for part in (above, below):
            part.setContentsMargins(10, 2, 10, 0)
            part.setSpacing(3)
        layout.setContentsMargins(0, 0, 0, 8)
        layout.setSpacing(0)
        layout.addWidget(scrolling(upper), 1)
        layout.addLayout(below)
        for signal in (
            workspace.changed,
            workspace.measured,
            workspace.display_changed,
            theme.changed,
        ):
            signal.connect(self._refresh)
        workspace.pointed.connect(self._show_fragment)
        self._refresh()

    def _refresh(self) -> None:
        document = self._workspace.document
        self.scores.setText(self._scores(document) if document else "")
        self.scores.setEnabled(document is not None and not document.looks_outdated)
        self.forced.setText(_forced(document) if document else "")
        self._show_fragment()

    def _scores(self, document: Document) -> str:
        recording, measures = document.recording, document.measures
        muted = self._theme.colours.muted
        if not recording.sources and not recording.references:
            return (
                f"<span style='color:{muted}'>Scores need the clean sources or a reference "
                "transcript.</span> <a href='attach'>Attach them…</a>"
            )
        if measures is None:
            return "…"
        scores, rows = measures.scores, []
        if masks := scores.masks:
            rates = (masks.by_cell, masks.by_energy)
            rows += [
                ("", *(f"<span style='color:{muted}'>{by}</span>" for by in ("cells", "energy"))),
                ("Hits", *(f"{rate.hit:.0f}%" for rate in rates)),
                ("False alarms", *(f"{rate.false_alarm:.0f}%" for rate in rates)),
                ("HIT−FA", *(f"<b>{rate.hit_minus_fa:z.0f}%</b>" for rate in rates)),
            ]
            if masks.purity is not None:
                rows.append(("Fragment purity", "", f"{masks.purity:.0f}%"))
        for talker, errors in enumerate((scores.target, scores.other)):
            if errors and (not talker or document.words(1)):
                title = f"{TALKER_TITLES[talker]}'s word errors"
                rows.append((title, f"{errors.errors} of {errors.words}"))
        note = f"<span style='color:{muted}'>Scored with talker 2 as the target.</span>"
        return self._table(rows) + note * scores.source

    def _table(self, rows: Sequence[Sequence[str]]) -> str:
        lines = [
            f"<tr><td style='color:{self._theme.colours.muted}; white-space:nowrap'>{title}</td>"
            + "".join(f"<td align=right colspan={2 // len(cells)}>{cell}</td>" for cell in cells)
            for title, *cells in rows
        ]
        return f"<table width=100% cellspacing=0>{'</tr>'.join(lines)}</tr></table>"

    def _show_fragment(self) -> None:
        document = self._workspace.document
        region = document.inspected if document else None
        in_focus = document is not None and region is not None and document.hovered is None
        swatch = f"<span style='color:{self._theme.colours.changed}'>■</span>"
        where = f"IN FOCUS {swatch}" if in_focus else "UNDER THE POINTER"
        self._fragment_heading.setText(f"FRAGMENT {where}")
        if document is None or document.result is None or region is None:
            about = "Point at the spectrogram to inspect a fragment, and Shift-click to hear it."
            if document and document.outcome and not document.outcome.index.count:
                about = "There are no fragments in this result."
            self.fragment.setText(f"<span style='color:{self._theme.colours.muted}'>{about}</span>")
        else:
            self.fragment.setText(self._table(self._facts(document, document.result, region)))

    def _facts(self, document: Document, result: Result, region: Region) -> list[tuple[str, str]]:
        from sfd_engine.export.masks import median_pitch_hz

        start, end = (clock(document.recording.start_s + time_s) for time_s in region.span_s)
        band_hz = GRID.centre_hz[region.cells.any(axis=0)]
        facts = [("Time", f"{start}–{end} s"), ("Band", f"{band_hz[0]:.0f}–{band_hz[-1]:.0f} Hz")]
        if pitch_hz := median_pitch_hz(result, region.frames, region.cells):
            facts.append(("Pitch", f"{pitch_hz:.0f} Hz"))
        elif (heard := document.heard_pitch) and region.same_as(heard[0]):
            facts.append(
                ("Pitch", f"about {heard[1]:.0f} Hz" if heard[1] else "none that is clear")
            )
        else:
            facts.append(
                ("Pitch", "…" if result.layers.pitch_hz is None and region.fragment else "none")
            )
        facts += _label(document, result, region)
        preview = document.preview
        if preview and region.same_as(preview.region) and self._workspace.display.words:
            phrases = [
                f"<span style='color:{self._theme.colours.talker(talker)}'>{escape(phrase)}</span>"
                for talker in range(2)
                if (phrase := preview.changes.phrase(talker, most=2))
            ]
            facts.append(("A flip changes", "<br>".join(phrases) or "no word"))
        return facts


def _label(document: Document, result: Result, region: Region) -> list[tuple[str, str]]:
    forced = region.values(document.edits.forced)
    for value, name in ((TARGET, "target"), (BACKGROUND, "background")):
        if (forced == value).all() and not document.showing_automatic:
            return [("Label", f"{name}, forced")]
    shares = region.values(result.soft_mask)
    share, outcome = float(shares.mean()), document.outcome
    name = "target" if share > 0.5 else "background"
    if (
        outcome
        and not document.showing_automatic
        and outcome.followers(region.frames)[region.cells].any()
    ):
        name += ", followed"
    confidence = f"{max(share, 1 - share):.0%}"
    if result.doubt is not None and np.isin(shares, (0, 1)).all():  # the search's labels are hard
        rank = 1 + np.count_nonzero(result.doubt[1:] > result.doubt[region.fragment])
        confidence = f"doubt ranks {rank} of {len(result.doubt) - 1}"
    return [("Label", name), ("Confidence", confidence)]


def _forced(document: Document) -> str:
    if not document.has_forced or document.measures is None:
        return "None yet: this result is automatic."
    if document.showing_automatic:
        return "Set aside for the automatic result. Press A to bring them back."
    patches, followers = len(document.measures.forced_starts), document.measures.followers
    text = f"{patches} forced {'patch' if patches == 1 else 'patches'}"
    text += f", and {followers} followed" * bool(followers)
    return f"{text}. Press A for the automatic result."
