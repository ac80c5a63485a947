"""Coy and Barker's section 5: each stretch of a pitch track is a fragment for the search to label.

Pitch and speaker evidence enter the search as a prior on each stretch, two stretches that sound
together are held to different talkers, and what the target leaves must sound like speech too.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sfd_engine.basics import Array, Progress
from sfd_engine.fragments.harmonic import continues, harmonic_odds, probability, track_stretches
from sfd_engine.fragments.numbering import joined, renumbered
from sfd_engine.fragments.pitch_tracks import Tracks
from sfd_engine.methods.fragment_search import Evidence, FragmentSearch
from sfd_engine.methods.likeness import Likeness, adapted, pitch_fit
from sfd_engine.models.hmm import WordModels
from sfd_engine.models.profile import Profile
from sfd_engine.search.chain import label_chain
from sfd_engine.search.missing_data import Cells, Scorer

_HARMONIC_ODDS = 0.4  # the least log-odds at which a cell joins a track
_MOST_SURE = 0.99
_INHARMONIC_SURE = 0.7
_SPEAKER_WEIGHT = 2.0
_PROFILE_PITCH_SHARE = 0.3
_KNOWN_ODDS = 1000.0  # per frame, where there is nothing to tell apart
_LONE_ODDS = 2.0
_SWAP_COST, _SWAP_COST_PER_TRACK = 10.0, 20.0
_OWN_WEIGHT, _CONTEXT_WEIGHT = 1.0, 0.7
_TOGETHER_COST = 20.0
_DOUBT_SCALE = 0.02
_INHARMONIC_UNSURE = 0.05


class Tracked(FragmentSearch):
    def _find(self, tracks: Tracks, progress: Progress) -> Evidence:
        odds = harmonic_odds(tracks, self._scene.ratemap)
        track, choice, likenesses = self._choose(tracks, odds)
        centres_hz = tracks.centres_hz[[track, 1 - track]]
        frame_odds = self._frame_odds(tracks, track, [] if choice.no_match else likenesses)
        going_on = continues(tracks.pitch_hz).sum(axis=1)[1:]
        chain = label_chain(frame_odds @ [1, -1], _SWAP_COST + _SWAP_COST_PER_TRACK * going_on)
        # From here on, the first track is the one that this evidence gives to the target.
        tracks = tracks.exchanged(chain.signs < 0)
        odds[chain.signs < 0] *= -1

        regions = (np.abs(odds) > _HARMONIC_ODDS) * np.where(odds > 0, np.int8(1), np.int8(2))
        stretches = track_stretches(tracks.pitch_hz)
        stretches *= np.stack([(regions == voice).any(axis=1) for voice in (1, 2)], axis=1)
        stretches = renumbered(stretches)
        margins = np.bincount(stretches.ravel(), (chain.margins[:, None] * [1, -1]).ravel())
        self._regions, self._stretches = regions, stretches
        own = np.where(chain.signs[:, None] < 0, frame_odds[:, ::-1], frame_odds)
        self._odds = _CONTEXT_WEIGHT * margins / np.bincount(stretches.ravel()).clip(1)
        self._odds += _OWN_WEIGHT * np.bincount(stretches.ravel(), own.ravel())

        harmonic = np.where(regions == 1, stretches[:, :1], stretches[:, 1:])
        harmonic *= regions > 0
        inharmonic, rest, layers = self._inharmonic(regions, tracks.pitch_hz, progress)
        fragments = joined(harmonic, inharmonic)
        presence = np.where(inharmonic > 0, np.float16(_INHARMONIC_SURE), rest)
        presence[regions > 0] = probability(np.abs(odds[regions > 0])).clip(0, _MOST_SURE)
        unsure = np.full(fragments.max() + 1, _INHARMONIC_UNSURE)
        unsure[: len(margins)] = probability(-_DOUBT_SCALE * np.abs(self._odds))
        return Evidence(
            fragments=fragments,
            searched=len(unsure) - 1,
            presence=presence,
            voiced=regions > 0,
            unsure=unsure,
            models=self._word_models(centres_hz, choice.no_match),
            choice=choice,
            layers=layers,
            apart=len(margins) - 1,
        )

    def _frame_odds(
        self, tracks: Tracks, track: int, likenesses: Sequence[Likeness | None]
    ) -> Array:
        """Frames × 2: the log-odds that each track is the target's there, and 0 if unvoiced."""
        centres_hz, odds = tracks.centres_hz[[track, 1 - track]], np.zeros(tracks.pitch_hz.shape)
        for talker, profile in enumerate(likenesses):
            if profile:
                side = talker ^ self._settings.swapped
                centres_hz[side] *= (profile.pitch_hz / centres_hz[side]) ** _PROFILE_PITCH_SHARE
                odds += (1 - 2 * side) * _SPEAKER_WEIGHT * profile.ratios
        if self._settings.a_priori == "none" and not np.isnan(centres_hz).any():
            own, other = (pitch_fit(tracks.pitch_hz, hz) for hz in centres_hz)
            odds += own - other
        else:  # one track may still be two alike voices in turn, which only a profile can tell
            odds += np.where(np.arange(2) == track, 1, -1) * (
                _LONE_ODDS if odds.any() else _KNOWN_ODDS
            )
        return np.where(tracks.voiced, odds, 0)

    def _adapted(self, models: WordModels, talker: str | Profile | None) -> WordModels:
        return adapted(models, talker, self._model) if isinstance(talker, Profile) else models

    @cached_property
    def _background(self) -> Scorer:
        return Scorer(self._model.background, self._settings.fragment.alpha)

    def _priors(self, frames: slice, cells: Cells, numbers: Array, forced: Array) -> Array | None:
        if self._settings.a_priori == "mask":
            return None
        lattice, stretches = cells.lattice, self._stretches[frames]
        frame = lattice.row_frames
        # Each track's label in each row: +1 or -1 by the row, or else by its forced cells.
        is_track = np.append(numbers, -1)[lattice.alive][:, None] == stretches[:, :, None]
        signs = np.einsum("rvb,rb->rv", is_track[frame], 2 * lattice.row_bits - 1)
        votes = [forced.sum(axis=1, where=self._regions[frames] == voice) for voice in (1, 2)]
        signs = np.where(signs == 0, np.sign(votes).T[frame], signs)
        shares = self._odds[stretches] / np.bincount(stretches.ravel())[stretches]
        priors = (signs * shares[frame]).sum(axis=1) / 2
        priors -= _TOGETHER_COST * (signs[:, 0] * signs[:, 1] > 0)
        return priors + self._background(cells.complement())
