"""The learned method: a grouping network, a search over groups, and a mask-aware recogniser."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from sfd_engine.basics import Array, Progress, SfdError
from sfd_engine.features.scene import Scene
from sfd_engine.features.spectrum import FRAMES_PER_STEP, steps_of
from sfd_engine.fragments.groups import find_groups
from sfd_engine.fragments.learned import find_fragments
from sfd_engine.fragments.spreading import with_forced
from sfd_engine.fragments.streams import local_view, separate, turned
from sfd_engine.methods.clicks import Clicks
from sfd_engine.methods.enrolled import fit_profile
from sfd_engine.methods.method import Method, Piece, Plan
from sfd_engine.methods.network_words import decode_talkers
from sfd_engine.methods.result import Choice, Layers, Talker, Word
from sfd_engine.methods.settings import Settings
from sfd_engine.methods.talkers import Assignment, assign
from sfd_engine.models.classes import DIGITS
from sfd_engine.models.model import load_model
from sfd_engine.models.networks import load_networks
from sfd_engine.models.profile import Profile


class Learned(Method):
    def __init__(self, scene: Scene, settings: Settings, progress: Progress) -> None:
        if settings.a_priori == "pitch":
            raise SfdError("the learned method uses no pitch: choose the a priori mask or none")
        self._scene, self._settings = scene, settings
        model = Path(settings.model) if settings.model else None
        self._networks = load_networks(model if model and model.is_dir() else None)
        self._model = load_model(model) if model and not model.is_dir() else None
        self.model_hash = (self._model or self._networks).hash
        self.vocabulary = self._model.vocabulary if self._model else DIGITS
        a_priori = settings.a_priori == "mask"
        streams = separate(scene, self._networks, progress, a_priori)
        self._masks, self._bonds = streams.masks, streams.bonds
        groups = find_groups(streams, scene.ratemap)
        if a_priori:
            sign = -1 if settings.swapped else 1
            assignment = Assignment.fixed(groups, sign, Choice("the a priori mask"))
        else:
            given = (groups, streams, scene, self._networks, progress)
            fits = [
                fit_profile(cue, *given) if isinstance(cue, Profile) else None
                for cue in (settings.target, settings.masker)
            ]
            assignment = assign(groups, settings, streams.space.female, *fits)
        if assignment.alone:
            self._masks[0] += self._masks[1]
            self._masks[1] = self._bonds[:] = 0
        fragments = find_fragments(streams, scene.ratemap, groups.edges, progress)
        self.fragments = fragments.numbers
        self._clicks = Clicks(scene.ratemap, streams.masks, groups, fragments, assignment)

    def plan(self, forced: Array) -> Plan:
        steered = self._clicks.steer(forced)
        choice = steered.choice
        return Plan(
            cues=(forced, steered.frame_signs, np.full(len(forced), choice.no_match)),
            choice=choice,
            layers=Layers(watershed=self.fragments),
            doubt=steered.doubt,
            swap_points_s=steered.swap_points_s,
        )

    def decode_piece(self, frames: slice, cues: tuple[Array, ...]) -> Piece:
        forced, signs, no_match = cues
        masks = turned(self._masks[:, frames], signs)
        bonds = self._bonds[steps_of(frames)] * signs[::FRAMES_PER_STEP, None, None]
        masks = with_forced(masks, bonds.astype(np.float32), self._scene.ratemap[frames], forced)
        timelines = self._words(frames, masks) if self._scene.gain else ((), ())
        if no_match[0]:
            return Piece(((), timelines[1]), np.zeros_like(masks[0]), masks[1])
        return Piece(timelines, masks[0], masks[1])

    def _words(self, frames: slice, masks: Array) -> tuple[tuple[Word, ...], ...]:
        ratemap = local_view(self._scene, frames)[1]
        counts = (self._settings.word_count, None)
        heard = decode_talkers(self._networks, ratemap, masks, counts[0])
        if self._model is None:
            return heard
        from sfd_engine.methods.soft_decoding import decode_soft_mask

        # The acoustic network does not know these words, but it does know who speaks at all.
        return tuple(
            decode_soft_mask(self._model, ratemap, mask, replace(self._settings, word_count=count))
            if words
            else ()
            for words, mask, count in zip(heard, masks, counts, strict=True)
        )

    def doubt(self, plan: Plan, talkers: tuple[Talker, ...]) -> Array | None:
        return None if plan.doubt is None else self._clicks.with_words(plan.doubt, talkers)
