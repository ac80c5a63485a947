"""What the decoder asks of a method."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from sfd_engine.basics import Array, Progress
from sfd_engine.features.scene import Scene
from sfd_engine.methods.result import Choice, Layers, Talker, Word
from sfd_engine.methods.settings import Settings


@dataclass(frozen=True, eq=False)
class Plan:
    """What forced labels mean for the whole recording. It must be quick to make.

    `cues` are arrays with frames first. A piece is decoded again only if its frames of them
    changed, so they must hold all that varies from one plan to the next.
    """

    cues: tuple[Array, ...]
    choice: Choice
    layers: Layers = field(default_factory=Layers)
    doubt: Array | None = None
    swap_points_s: tuple[float, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Piece:
    """The decoding of a few seconds. Times and frames count from the start of the piece.

    `timelines` has the target's words, and then the other talker's if the method decodes them.
    """

    timelines: tuple[tuple[Word, ...], ...]
    soft_mask: Array
    other_mask: Array
    notes: tuple[str, ...] = ()


class Method(ABC):
    """A method prepared for one recording: the constructor does all that no click can change."""

    fragments: Array
    model_hash: str
    vocabulary: tuple[str, ...]

    @abstractmethod
    def __init__(self, scene: Scene, settings: Settings, progress: Progress) -> None: ...

    @abstractmethod
    def plan(self, forced: Array) -> Plan: ...

    @abstractmethod
    def decode_piece(self, frames: slice, cues: tuple[Array, ...]) -> Piece:
        """Decode some frames, given just those frames of the plan's cues."""

    def doubt(self, plan: Plan, talkers: tuple[Talker, ...]) -> Array | None:
        """How much each fragment is worth a look, now that the words are known."""
        return plan.doubt
