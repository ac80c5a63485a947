"""The acoustic network's opinion on doubtful cuts: a wrong swap breaks the words around it.

That network looks across frames, so it cannot score inside the search. Instead it hears the
streams as they are and with doubtful cuts swapped, and the difference enters the cost of each cut.
"""

from dataclasses import replace

import numpy as np

from sfd_engine.basics import Array, Progress
from sfd_engine.features.pieces import spans
from sfd_engine.features.scene import Scene
from sfd_engine.fragments.groups import Groups
from sfd_engine.fragments.streams import local_view, turned
from sfd_engine.methods.network_words import frame_fit
from sfd_engine.models.networks import Networks

_CORE_FRAMES = 600
_REACH_FRAMES = 36  # how far a swap changes the scores; cuts twice as far apart share a trial
_TRIALS = 2
_DOUBTFUL_HOLD = 2.0
# A logistic regression on whether the streams truly swap: see benchmarks/group_search.py.
_BIAS, _PRIOR_WEIGHT, _WORDS_WEIGHT = 0.1, 0.78, 0.48


def _trials(cuts: Array, holds: Array, candidates: Array) -> list[list[int]]:
    """The most doubtful cuts, shared among a few trials so that none disturbs another."""
    trials: list[list[int]] = [[] for _ in range(_TRIALS)]
    for link in candidates[np.argsort(holds[candidates], kind="stable")]:
        free = (t for t in trials if (np.abs(cuts[t] - cuts[link]) >= 2 * _REACH_FRAMES).all())
        next(free, []).append(link)
    return [trial for trial in trials if trial]


def word_evidence(
    groups: Groups, masks: Array, scene: Scene, networks: Networks, progress: Progress
) -> Array:
    """For each cut, how much better the words fit without a swap. NaN where it was not tried."""
    cuts, sounding = groups.edges[1:-1], scene.sounding
    evidence = np.full(len(cuts), np.nan)
    for span in spans(sounding.stop, _CORE_FRAMES, 2 * _REACH_FRAMES, sounding.start):
        progress("Keeping each talker whole", span.core.start / scene.frame_count)
        inside = (span.core.start <= cuts) & (cuts < span.core.stop)
        trials = _trials(
            cuts, groups.holds, np.flatnonzero(inside & (groups.holds < _DOUBTFUL_HOLD))
        )
        if not trials:
            continue
        ratemap = local_view(scene, span.frames)[1]
        frames = np.arange(span.frames.start, span.frames.stop)
        fits = []
        for trial in [[], *trials]:
            signs = (-1) ** (frames[:, None] >= cuts[trial]).sum(1)
            scores = networks.state_scores(ratemap, turned(masks[:, span.frames], signs))
            fits.append(frame_fit(scores[0]) + frame_fit(scores[1]))
        for trial, fit in zip(trials, fits[1:], strict=True):
            near = np.abs(frames - cuts[trial][:, None]) <= _REACH_FRAMES
            evidence[trial] = np.arcsinh(near @ (fits[0] - fit) / 5)
    return evidence


def rescored(groups: Groups, evidence: Array) -> Groups:
    heard = _BIAS + _PRIOR_WEIGHT * groups.holds + _WORDS_WEIGHT * evidence
    return replace(groups, holds=np.where(np.isnan(evidence), groups.holds, heard))
