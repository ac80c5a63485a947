"""What the user chose to see, whichever recording is open."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from sfd_engine.audio.recording import Recording
from sfd_engine.methods.result import Result
from sfd_engine.methods.settings import METHODS

METHOD_TITLES = {
    "learned": "Learned",
    "tracked": "Tracked",
    "fragment": "Fragment",
    "speaker-weighted": "Speaker-weighted",
    "plain": "Plain",
}
METHOD_HELP = {
    "learned": "Fragments from a grouping network, and the words of both talkers",
    "tracked": "Fragments from pitch tracks, for talkers of the same gender too",
    "fragment": "Coy and Barker's fragment decoder, for a woman and a man",
    "speaker-weighted": "Heck and Mao's decoder, which discounts the other talker's frames",
    "plain": "An ordinary recogniser that takes no notice of the second talker",
}
CUE_TITLES = {"louder": "Louder voice", "female": "Female voice", "male": "Male voice"}
TALKER_TITLES = ("Target", "Other")
NEEDS_SOURCES = "needs the clean sources (File ▸ Attach sources)"


@dataclass(frozen=True)
class Layer:
    """`evidence` names the field of the result's layers that it draws, if any."""

    title: str
    help: str
    opacity: float = 1.0
    evidence: str = ""
    needs: str = ""

    def available(self, result: Result | None, recording: Recording) -> bool:
        if self.evidence:
            return result is not None and getattr(result.layers, self.evidence) is not None
        return self.needs != NEEDS_SOURCES or bool(recording.sources)


_PITCH_METHODS = "needs the Fragment or Tracked method"
LAYERS = {
    "level": Layer("Level", "The ratemap or the ordinary spectrogram"),
    "labelling": Layer("Labelling", "Whose each cell is"),
    "outlines": Layer("Fragment outlines", "The regions that a click forces", 0.7),
    "harmonic": Layer("Harmonic regions", "Cells that fit a pitch", 1, "harmonic", _PITCH_METHODS),
    "watershed": Layer(
        "Watershed", "Inharmonic fragments before onset grouping", 1, "watershed", _PITCH_METHODS
    ),
    "onset_groups": Layer(
        "Onset groups", "Inharmonic fragments after it", 1, "onset_groups", _PITCH_METHODS
    ),
    "pitch": Layer("Pitch tracks", "Up to two pitches a frame", 1, "pitch_hz", _PITCH_METHODS),
    "a_priori": Layer("A priori mask", "Where the clean target is louder", 1, "", NEEDS_SOURCES),
    "weights": Layer(
        "Frame weights",
        "Dims the frames that count for less",
        0.6,
        "frame_weights",
        "needs the Speaker-weighted method",
    ),
}
SECOND_VIEWS = {
    "comparison": "Against the a priori mask",
    "a_priori": "A priori mask",
    "method": "Another method",
    "counts": "Fragments per frame",
    "score": "Speaker score and weights",
    "correlogram": "Correlogram at the pointer",
    "none": "Nothing",
}
A_PRIORI_VIEWS = ("comparison", "a_priori")


@dataclass(frozen=True)
class Display:
    shown: tuple[str, ...] = ("level", "labelling", "outlines", "weights")
    opacity: Mapping[str, float] = field(default_factory=dict)
    spectrogram: bool = False
    second_view: str = "comparison"
    other_method: str = "fragment"
    criterion_db: float = 0.0
    words: bool = True

    def opacity_of(self, layer: str) -> float:
        return self.opacity.get(layer, LAYERS[layer].opacity)

    @property
    def layers(self) -> dict[str, float]:
        """The opacity of each visible layer."""
        return {name: self.opacity_of(name) for name in LAYERS if name in self.shown}

    def showing(self, layer: str, visible: bool) -> "Display":
        rest = tuple(name for name in self.shown if name != layer)
        return replace(self, shown=(*rest, layer) if visible else rest)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Display":
        """What a later version may have added is left out."""
        known = {f.name: stored[f.name] for f in fields(cls) if f.name in stored}
        display = cls(**known)
        if display.second_view not in SECOND_VIEWS or display.other_method not in METHODS:
            return cls()
        return replace(display, shown=tuple(display.shown))
