"""Coy and Barker's section 5: each stretch of a pitch track is a fragment for the search to label.

Pitch and speaker evidence enter the search as a prior on each stretch, and two stretches that
sound together are held to different talkers.
"""

from dataclasses import replace

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.fragments.harmonic import continues, harmonic_odds, track_stretches
from sfd_engine.fragments.numbering import joined, renumbered
from sfd_engine.fragments.pitch_tracks import Tracks
from sfd_engine.methods.fragment_search import Evidence, FragmentSearch
from sfd_engine.methods.voice_choice import enrolled, pitch_fit, probability
from sfd_engine.models.hmm import WordModels
from sfd_engine.models.profile import Profile
from sfd_engine.search.chain import label_chain
from sfd_engine.search.missing_data import Cells, labelling_scores

_HARMONIC_ODDS = 0.5
_MOST_SURE = 0.99
_INHARMONIC_SURE = 0.7
_PITCH_WEIGHT = 4.0
_SPEAKER_WEIGHT = 2.0
_PROFILE_PITCH_SHARE = 0.3
_HOLD, _HOLD_ACROSS_GAPS = 60.0, 10.0
_PRIOR_WEIGHT = 1.0
_TOGETHER_COST = 20.0
_LONE_ODDS = 20.0
_BACKGROUND_WEIGHT = 1.0
_SHIFT_SOFTNESS = 0.2
_SHIFT = 1.0
_DOUBT_SCALE = 0.02
_INHARMONIC_UNSURE = 0.05


class Tracked(FragmentSearch):
    def _find(self, tracks: Tracks) -> Evidence:
        cells, settings = self._scene.ratemap, self._settings
        odds = harmonic_odds(tracks, cells)
        ratios = [self._ratios(talker, odds) for talker in (settings.target, settings.masker)]
        track, choice = self._choose(tracks, odds, ratios[0])
        centres_hz = tracks.centres_hz[[track, 1 - track]]
        if settings.a_priori == "pitch" or np.isnan(centres_hz).any():
            frame_odds = np.where(
                tracks.voiced, _LONE_ODDS * (np.arange(2) == track) - _LONE_ODDS / 2, 0
            )
        else:
            frame_odds = self._frame_odds(tracks, centres_hz, [] if choice.no_match else ratios)
        # From here on, the first track is the one that the evidence gives to the target.
        going_on = continues(tracks.pitch_hz).sum(axis=1)[1:]
        chain = label_chain(frame_odds @ [1, -1], _HOLD_ACROSS_GAPS + _HOLD * going_on)
        exchanged = chain.signs < 0
        tracks = tracks.exchanged(exchanged)
        odds[exchanged] *= -1

        regions = (np.abs(odds) > _HARMONIC_ODDS) * np.where(odds > 0, np.int8(1), np.int8(2))
        stretches = track_stretches(tracks.pitch_hz)
        stretches *= np.stack([(regions == voice).any(axis=1) for voice in (1, 2)], axis=1)
        self._stretches = stretches = renumbered(stretches)
        self._odds = np.zeros(stretches.max() + 1)
        np.add.at(self._odds, stretches, chain.margins[:, None] * [1, -1])
        self._odds /= np.bincount(stretches.ravel()).clip(1)

        harmonic = np.where(regions == 1, stretches[:, :1], stretches[:, 1:]) * (regions > 0)
        inharmonic, rest, layers = self._inharmonic(regions, tracks.pitch_hz)
        fragments = joined(harmonic, inharmonic)
        presence = np.where(inharmonic > 0, np.float16(_INHARMONIC_SURE), rest)
        presence[regions > 0] = probability(np.abs(odds[regions > 0])).clip(0, _MOST_SURE)
        unsure = np.full(fragments.max() + 1, _INHARMONIC_UNSURE)
        unsure[: len(self._odds)] = probability(-_DOUBT_SCALE * np.abs(self._odds))
        models = self._word_models(centres_hz, choice.no_match)
        return Evidence(
            fragments,
            len(unsure) - 1,
            presence,
            regions > 0,
            unsure,
            models,
            choice,
            layers,
            apart=len(self._odds) - 1,
        )

    def _frame_odds(self, tracks: Tracks, centres_hz: Array, ratios: list[Array | None]) -> Array:
        """Frames × 2: the log-odds that each track is the target's there, and 0 if unvoiced."""
        settings, centres_hz, odds = self._settings, centres_hz.copy(), 0.0
        for talker, (profile, ratio) in enumerate(
            zip((settings.target, settings.masker), ratios, strict=False)
        ):
            if isinstance(profile, Profile) and ratio is not None:
                side = talker ^ settings.swapped
                own_hz = enrolled(profile, self._model).pitch_hz
                centres_hz[side] *= (own_hz / centres_hz[side]) ** _PROFILE_PITCH_SHARE
                odds = odds + (1 - 2 * side) * _SPEAKER_WEIGHT * ratio
        own, other = (pitch_fit(tracks.pitch_hz, hz) for hz in centres_hz)
        return np.where(tracks.voiced, odds + _PITCH_WEIGHT * (own - other), 0)

    def _adapted(self, models: WordModels, talker: str | Profile | None) -> WordModels:
        """Move each Gaussian as the profile moved the background's Gaussians around it."""
        if not isinstance(talker, Profile):
            return models
        background, means = self._model.background, models.gaussians.means
        near = _SHIFT_SOFTNESS * background.log_components(means.reshape(-1, means.shape[-1]))
        near = np.exp(near - near.max(axis=1, keepdims=True))
        shifts = near @ (enrolled(talker, self._model).mixture.means - background.means)
        shifts /= near.sum(axis=1, keepdims=True)
        gaussians = replace(models.gaussians, means=means + _SHIFT * shifts.reshape(means.shape))
        return replace(models, gaussians=gaussians)

    def _priors(self, frames: slice, cells: Cells, numbers: Array, forced: Array) -> Array | None:
        if self._settings.a_priori == "mask":
            return None
        lattice, stretches = cells.lattice, self._stretches[frames]
        frame, bits = lattice.row_frames, lattice.row_bits
        # Each track's label in each row: +1 or -1 by the row, or else by its forced cells.
        alive = np.append(numbers, -1)[lattice.alive[frame]]
        signs = np.einsum("rvb,rb->rv", alive[:, None] == stretches[frame, :, None], 2 * bits - 1)
        regions = self._evidence.layers.harmonic[frames]
        votes = np.stack([(forced * (regions == voice)).sum(axis=1) for voice in (1, 2)], axis=1)
        signs = np.where(signs == 0, np.sign(votes[frame]), signs)
        lengths = np.bincount(stretches.ravel())
        shares = self._odds[stretches] / lengths[stretches]
        priors = _PRIOR_WEIGHT * (signs * shares[frame]).sum(axis=1) / 2
        priors -= _TOGETHER_COST * (signs[:, 0] * signs[:, 1] > 0)
        others = labelling_scores(
            self._model.background, cells.complement(), self._settings.fragment.alpha
        )
        return priors + _BACKGROUND_WEIGHT * others
