"""Between a document and the engine's saved analysis."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sfd_engine.analysis import Analysis
from sfd_gui.display import Display
from sfd_gui.document import Document
from sfd_gui.regions import FragmentIndex
from sfd_gui.state import Edits, Outcome


def snapshot(document: Document, display: Display) -> Analysis:
    """An outdated result is left out, to be decoded again on opening."""
    edits, outcome = document.edits, document.outcome
    result = None
    if outcome is not None and document.finished:
        result = replace(outcome.result, settings=edits.settings, forced=edits.forced)
    view = {"title": document.title, "range_s": document.view_s, "display": display.to_json()}
    return Analysis(edits.recording, edits.settings, edits.forced, edits.typed, result, view)


@dataclass(frozen=True, eq=False)
class Opened:
    """A document before it has reached the window's thread."""

    edits: Edits
    outcome: Outcome | None
    view: dict[str, Any]

    @classmethod
    def of(cls, analysis: Analysis) -> "Opened":
        """Slow, so a worker calls it."""
        edits = replace(Edits.fresh(analysis.recording, analysis.settings), typed=analysis.typed)
        if analysis.forced is not None:
            edits = replace(edits, forced=analysis.forced)
        result, outcome = analysis.result, None
        if (
            result is not None
            and result.decoded_frames == len(edits.forced)
            and result.settings == edits.settings
            and np.array_equal(result.forced, edits.forced)
        ):
            outcome = Outcome(edits, result, FragmentIndex(result.fragments))
        return cls(edits, outcome, analysis.view)

    def document(self) -> Document:
        document = Document(self.edits, str(self.view.get("title", "")))
        with suppress(LookupError, TypeError):
            document.show_range(*self.view["range_s"])
        if self.outcome is not None:
            document.stored = self.outcome
            document.set_outcome(self.outcome)
        return document

    @property
    def display(self) -> Display | None:
        with suppress(LookupError, TypeError):
            return Display.from_json(self.view["display"])
        return None
