"""Which lanes make up the window's view and Coy and Barker's Figure 2."""

from functools import cache

from sfd_gui.display import A_PRIORI_VIEWS, NEEDS_SOURCES, SECOND_VIEWS
from sfd_gui.document import OVERVIEW_S
from sfd_gui.views.cells import APrioriLane, ComparisonLane, LayeredLane
from sfd_gui.views.correlogram import CorrelogramLane
from sfd_gui.views.curves import CountsLane, ScoreLane
from sfd_gui.views.lane import Lane, NoteLane, Subject
from sfd_gui.views.waveform import OverviewLane, WaveformLane
from sfd_gui.views.words import WordsLane

OVERVIEW, WAVEFORM, WORDS = OverviewLane(), WaveformLane(), WordsLane()
MAIN = LayeredLane(stretch=1.45)
CORRELOGRAM = CorrelogramLane()
_SECOND: dict[str, Lane] = {
    "comparison": ComparisonLane(),
    "a_priori": APrioriLane(),
    "counts": CountsLane(stretch=0.7),
    "score": ScoreLane(),
    "correlogram": CORRELOGRAM,
}
FIGURE_2 = (
    (
        LayeredLane({"level": 1}, "fragment", "Mixed speech"),
        LayeredLane({"level": 1, "watershed": 1}, "fragment", "Inharmonic fragments"),
    ),
    (
        LayeredLane({"level": 1, "harmonic": 1}, "fragment", "Harmonic regions", stretch=1.11),
        CountsLane("fragment", ("before",), stretch=0.5),
        CountsLane("fragment", ("after",), stretch=0.5),
    ),
)


@cache
def _method_lane(method: str) -> Lane:
    return LayeredLane({"level": 1, "labelling": 1, "outlines": 0.7}, method, stretch=MAIN.stretch)


@cache
def _unavailable(view: str) -> Lane:
    return NoteLane(f"“{SECOND_VIEWS[view]}” {NEEDS_SOURCES}.")


def window_lanes(subject: Subject, for_print: bool = False) -> list[Lane]:
    document, display = subject.document, subject.display
    lanes: list[Lane] = [OVERVIEW] if document.duration_s > OVERVIEW_S and not for_print else []
    lanes += [WAVEFORM, WORDS, MAIN] if display.words or not for_print else [WAVEFORM, MAIN]
    view = display.second_view
    if view in A_PRIORI_VIEWS and not document.recording.sources:
        return lanes if for_print else [*lanes, _unavailable(view)]
    if view == "method":
        return [*lanes, _method_lane(display.other_method)]
    return [*lanes, _SECOND[view]] if view in _SECOND else lanes
