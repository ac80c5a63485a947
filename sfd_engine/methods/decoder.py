"""Decoding a recording of any length with any method, and again after each click."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from time import monotonic

import numpy as np

from sfd_engine.audio.recording import Recording
from sfd_engine.basics import Array, Progress, SfdError, no_progress
from sfd_engine.features.grid import GRID
from sfd_engine.features.pieces import Span, spans
from sfd_engine.features.scene import Scene
from sfd_engine.methods.method import Method, Plan
from sfd_engine.methods.result import TARGET, Result, Talker, Word
from sfd_engine.methods.seams import best_cut, joined, shifted
from sfd_engine.methods.settings import Settings

# Imported at first use, so that a method never pays for the libraries of another.
_METHODS = {
    "learned": ("learned", "Learned"),
    "tracked": ("tracked", "Tracked"),
    "fragment": ("fragment", "Fragment"),
    "speaker-weighted": ("speaker_weighted", "SpeakerWeighted"),
    "plain": ("plain", "Plain"),
}
_CORE_FRAMES = 360
_MARGIN_FRAMES = 80
_CUT_REACH_S = 0.4
_PARTIAL_EVERY_S = 0.5


@dataclass(frozen=True, eq=False)
class _Decoded:
    """What is kept of a piece. Its words are on the recording's clock."""

    cues: tuple[Array, ...]
    timelines: tuple[list[Word], ...]
    notes: tuple[str, ...]


class Decoder:
    """One recording under fixed settings. It keeps what forced labels cannot change.

    `decode` is a pure function of the forced cells. Use a decoder from one thread at a time.
    """

    def __init__(self, recording: Recording | Scene, settings: Settings | None = None) -> None:
        self.scene = recording if isinstance(recording, Scene) else Scene(recording)
        self.settings = settings or Settings()
        sounding = self.scene.sounding
        # A known number of words can only be counted over the whole recording.
        core = sounding.stop if self.settings.word_count else _CORE_FRAMES
        self._spans = spans(sounding.stop, core, _MARGIN_FRAMES, sounding.start)
        self._method: Method | None = None
        self._decoded: dict[int, _Decoded] = {}
        self._cuts_s: dict[int, list[float]] = {}  # before each later piece, for each talker
        # Read-only once a result holds them, and then copied before the next change.
        self._masks = np.zeros((2, self.scene.frame_count, GRID.channels), np.float32)

    def decode(
        self,
        forced: Array | None = None,
        progress: Progress = no_progress,
        on_partial: Callable[[Result], None] | None = None,
    ) -> Result:
        """Decode with some cells forced to `TARGET` or `BACKGROUND`.

        While a long recording is first decoded, `on_partial` gets the result so far.
        """
        shape = self._masks.shape[1:]
        forced = (
            np.zeros(shape, np.int8) if forced is None else np.array(forced, np.int8, order="C")
        )
        if forced.shape != shape:
            raise SfdError(f"the forced labels have shape {forced.shape}, not {shape}")
        if self._method is None:
            module, name = _METHODS[self.settings.method]
            method_type = getattr(import_module(f"sfd_engine.methods.{module}"), name)
            self._method = method_type(self.scene, self.settings, progress)
        method = self._method
        plan = method.plan(forced)
        due = monotonic() + _PARTIAL_EVERY_S
        for index, span in enumerate(self._spans):
            if on_partial and index == len(self._decoded) and index and monotonic() > due:
                started = monotonic()
                on_partial(self._join(method, plan, forced))
                due = monotonic() + max(_PARTIAL_EVERY_S, 10 * (monotonic() - started))
            cues = tuple(cue[span.frames] for cue in plan.cues)
            known = self._decoded.get(index)
            if known is None or not all(map(np.array_equal, cues, known.cues)):
                progress("Decoding", index / len(self._spans))
                self._decoded[index] = self._decode_span(method, span, cues)
                self._cut_before(index)
                self._cut_before(index + 1)
        return self._join(method, plan, forced)

    def _set_masks(self, frames: slice, target: Array, other: Array) -> None:
        if not self._masks.flags.writeable:
            self._masks = self._masks.copy()
        self._masks[0, frames], self._masks[1, frames] = target, other

    def _decode_span(self, method: Method, span: Span, cues: tuple[Array, ...]) -> _Decoded:
        piece = method.decode_piece(span.frames, cues)
        self._set_masks(span.core, piece.soft_mask[span.inner], piece.other_mask[span.inner])
        start_s = GRID.seconds(span.frames.start)
        return _Decoded(
            tuple(cue.copy() for cue in cues),  # a view would keep the whole plan alive
            tuple(shifted(words, start_s) for words in (*piece.timelines, ())[:2]),
            piece.notes,
        )

    def _cut_before(self, index: int) -> None:
        if 0 < index < len(self._decoded):
            seam_s = GRID.seconds(self._spans[index].core.start)
            pairs = zip(
                self._decoded[index - 1].timelines, self._decoded[index].timelines, strict=True
            )
            self._cuts_s[index] = [best_cut(*pair, seam_s, _CUT_REACH_S) for pair in pairs]

    def _join(self, method: Method, plan: Plan, forced: Array) -> Result:
        sounding = self.scene.sounding
        for silence in (slice(sounding.start), slice(sounding.stop, None)):
            held = forced[silence] == TARGET
            if not np.array_equal(held, self._masks[0, silence]):
                self._set_masks(silence, held, np.zeros_like(held))
        self._masks.flags.writeable = False
        pieces = list(self._decoded.values())
        notes = dict.fromkeys([*plan.notes, *(note for piece in pieces for note in piece.notes)])
        target, other = (
            Talker(
                joined(
                    [p.timelines[side] for p in pieces], [c[side] for c in self._cuts_s.values()]
                )
            )
            for side in (0, 1)
        )
        talkers = (target, other)[: 2 if other.timeline else 1 if target.timeline else 0]
        pending = self._spans[len(self._decoded) :]
        return Result(
            settings=self.settings,
            talkers=talkers,
            choice=plan.choice,
            soft_mask=self._masks[0],
            other_mask=self._masks[1],
            fragments=method.fragments,
            forced=forced,
            model_hash=method.model_hash,
            vocabulary=method.vocabulary,
            decoded_frames=pending[0].core.start if pending else len(forced),
            layers=plan.layers,
            doubt=method.doubt(plan, talkers),
            swap_points_s=plan.swap_points_s,
            notes=tuple(notes),
        )


def decode(
    recording: Recording | Scene,
    settings: Settings | None = None,
    forced: Array | None = None,
    progress: Progress = no_progress,
) -> Result:
    """Decode a recording once. To try several sets of forced labels, keep a `Decoder`."""
    return Decoder(recording, settings).decode(forced, progress)
