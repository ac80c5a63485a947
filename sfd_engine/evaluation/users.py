"""Simulated users, who know the a priori mask and force one fragment at a time."""

import numpy as np

from sfd_engine.basics import Array, Progress
from sfd_engine.corrections import doubtful_fragments, force_fragment
from sfd_engine.evaluation.masks import fragment_sums
from sfd_engine.features.ratemap import cell_energy
from sfd_engine.methods.decoder import Decoder
from sfd_engine.methods.result import BACKGROUND, TARGET, Result


def click(
    decoder: Decoder, result: Result, source: int, user: str, clicks: int, progress: Progress
) -> Result:
    """The result after some clicks, each of which gives a fragment to its main source.

    The `worst` user picks the fragment whose forcing corrects the most energy. The `guided` user
    answers for the most doubtful fragment, whether or not its label was wrong.
    """
    a_priori = decoder.scene.a_priori_mask(source)
    energy = cell_energy(decoder.scene.ratemap)
    own, others = (fragment_sums(result.fragments, energy * m) for m in (a_priori, ~a_priori))
    for _ in range(clicks):
        candidates = doubtful_fragments(result)
        if user == "worst":
            wrong = fragment_sums(result.fragments, energy * (result.mask != a_priori))
            candidates = _by_gain(candidates, wrong - np.minimum(own, others))
        if not len(candidates):
            break
        fragment = int(candidates[0])
        label = TARGET if own[fragment] > others[fragment] else BACKGROUND
        result = decoder.decode(force_fragment(result, fragment, label), progress)
    return result


def _by_gain(fragments: Array, gain: Array) -> Array:
    gaining = fragments[gain[fragments] > 0]
    return gaining[np.argsort(-gain[gaining], kind="stable")]
