"""Coy and Barker's decoder: a pitch cluster is the target's, and the search labels the rest."""

import numpy as np

from sfd_engine.basics import Progress
from sfd_engine.fragments.harmonic import connected_pieces, harmonic_odds, harmonic_regions
from sfd_engine.fragments.numbering import joined, region_sums
from sfd_engine.fragments.pitch_tracks import Tracks
from sfd_engine.methods.fragment_search import Evidence, FragmentSearch

_INHARMONIC_UNSURE = 0.3
_HARMONIC_UNSURE = 0.03


class Fragment(FragmentSearch):
    def _find(self, tracks: Tracks, progress: Progress) -> Evidence:
        cells = self._scene.ratemap
        odds = harmonic_odds(tracks, cells)
        track, choice, _ = self._choose(tracks, odds)
        regions = harmonic_regions(tracks)
        inharmonic, rest, layers = self._inharmonic(regions, tracks.pitch_hz, progress)
        fragments, searched = joined(inharmonic, connected_pieces(regions)), int(inharmonic.max())
        presence = np.where(fragments > 0, (regions == 0) | (regions == track + 1), rest)
        # A piece of a region is in doubt as far as its cells' neighbours follow the other pitch.
        disputed = region_sums(fragments, cells, (odds > 0) != (regions == 1))
        unsure = _HARMONIC_UNSURE + disputed / (region_sums(fragments, cells) + 1e-9)
        unsure[: searched + 1] = _INHARMONIC_UNSURE
        models = self._word_models(tracks.centres_hz[[track, 1 - track]], choice.no_match)
        return Evidence(fragments, searched, presence, regions > 0, unsure, models, choice, layers)
