"""Clicks that spread: forced cells as evidence in the search over groups."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import distance_transform_edt

from sfd_engine.basics import Array
from sfd_engine.features.grid import GRID
from sfd_engine.fragments.groups import Groups
from sfd_engine.fragments.hearing import audibility
from sfd_engine.fragments.learned import LearnedFragments
from sfd_engine.methods.result import Choice, Talker
from sfd_engine.methods.talkers import Assignment
from sfd_engine.search.chain import label_chain

_SURE_ODDS = 8.0
_ENOUGH_MASS = 10.0  # the audibility at which a forced fragment counts in full
# The odds for the automatic choice of target, in a recording of `_SHORT_FRAMES`, by how much of it
# is in dispute. Where the network seldom errs, a click against it is meant to pick the target.
_DISPUTES, _TARGET_ODDS = (0.35, 0.55), (1.5, 6.5)
_FIRM_TARGET_ODDS = 20.0  # more than any one click, which then only relabels its own stretch
_SHORT_FRAMES = 600
_ANCHOR = 0.1  # per unit of audibility: keeps groups where they were unless a click says otherwise
_DOUBTFUL_MARGIN = 2.0
_SURE_WORD = 0.05
_TEMPERATURE = 2.0
_LEAST_VARIANCE = 1e-3
_CLICK_FRAMES = 15
_BY_CLICKS = Choice("the talker that the forced labels pick")


@dataclass(frozen=True, eq=False)
class Steered:
    frame_signs: Array
    choice: Choice
    doubt: Array
    swap_points_s: tuple[float, ...]


class Clicks:
    """The groups of one recording, ready to be labelled again after each click."""

    def __init__(
        self,
        ratemap: Array,
        masks: Array,
        groups: Groups,
        fragments: LearnedFragments,
        assignment: Assignment,
    ) -> None:
        self._ratemap, self._masks = ratemap, masks
        self._groups, self._fragments, self._assignment = groups, fragments, assignment
        self._group_of = np.searchsorted(groups.edges, fragments.frames, "right") - 1
        self._odds = assignment.odds + _ANCHOR * assignment.signs * groups.masses.sum(0)

    def _evidence(self, forced: Array, rows: Array) -> Array:
        """The log-odds that the forced cells give each group.

        Only a fragment that the network was sure of, which leans as far as its purity allows,
        tells whose its whole group is.
        """
        weights = audibility(self._ratemap[rows]) * np.abs(forced[rows])
        lean = forced[rows] * (self._masks[0, rows] - self._masks[1, rows])
        touched, numbers = np.unique(self._fragments.numbers[rows], return_inverse=True)
        mass, agreed = (
            np.bincount(numbers.ravel(), values.ravel()) for values in (weights, weights * lean)
        )
        agreed = agreed / (mass + 1e-9)
        sure = np.minimum(np.abs(agreed) / (self._fragments.purities[touched] + 0.05), 1)
        odds = _SURE_ODDS * agreed * sure**4 * np.minimum(mass / _ENOUGH_MASS, 1)
        return np.bincount(self._group_of[touched], odds, len(self._odds))

    def steer(self, forced: Array) -> Steered:
        """Label the groups. Clicks may pick the other talker as the target, or repair a swap."""
        clicked = np.asarray(forced.view(np.int64).any(1))
        evidence, holds = self._evidence(forced, np.flatnonzero(clicked)), self._groups.holds
        choice, turn = self._assignment.choice, 1
        kept = label_chain(self._odds + evidence, holds)
        if evidence.any():
            turned = label_chain(evidence - self._odds, holds)
            # In a long recording one click is more likely a local repair than a change of target.
            prior = float(np.interp(self._groups.dispute, _DISPUTES, _TARGET_ODDS))
            prior = _FIRM_TARGET_ODDS if self._assignment.firm else prior
            prior *= max(1, len(forced) / _SHORT_FRAMES)
            if turned.score - kept.score > (0 if choice.no_match else prior):
                kept, choice, turn = turned, _BY_CLICKS, -1
        if choice.no_match and (forced > 0).any():
            choice = _BY_CLICKS
        # The anchor is caution and not knowledge, so it must not hide any doubt.
        known = label_chain(turn * self._assignment.odds + evidence, holds)
        edges = self._groups.edges
        masses = self._groups.masses.sum(0)
        audible = np.minimum(masses[:-1], masses[1:]) > 0.1 * _ENOUGH_MASS
        doubtful = edges[1:-1][audible & (known.link_margins < _DOUBTFUL_MARGIN)]
        return Steered(
            frame_signs=np.repeat(kept.signs.astype(np.int8), np.diff(edges)),
            choice=choice,
            doubt=self._doubt(known.margins, clicked),
            swap_points_s=tuple(GRID.seconds(frame) for frame in doubtful),
        )

    def _doubt(self, margins: Array, clicked: Array) -> Array:
        """How much there is to learn from each fragment's label.

        That is most where it is all one talker's, but nobody knows whose: neither the network,
        nor the search over groups, nor a click nearby. A fragment that holds both voices has
        no right label.
        """
        fragments = self._fragments
        swapped = 1 / (1 + np.exp(np.minimum(margins / _TEMPERATURE, 30)))
        lean = (fragments.shares[0] - fragments.shares[1]) * (1 - swapped[self._group_of])
        variance = np.maximum(fragments.purities**2 - lean**2, _LEAST_VARIANCE)
        distance = distance_transform_edt(~clicked) if clicked.any() else np.inf + clicked
        unasked = 1 - np.exp(-distance[fragments.frames] / _CLICK_FRAMES)
        return fragments.masses * variance**2 * unasked

    def with_words(self, doubt: Array, talkers: tuple[Talker, ...]) -> Array:
        """The same, weighted towards the words that the recogniser is unsure of."""
        unsure = np.full(len(self._ratemap), _SURE_WORD)
        for word in (word for talker in talkers for word in talker.timeline):
            if word.confidence < 1 - _SURE_WORD / 2:
                unsure[GRID.frames(word.start_s) : GRID.frames(word.end_s)] += 1 - word.confidence
        return doubt * unsure[self._fragments.frames]
