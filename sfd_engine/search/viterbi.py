"""The one HMM search: exact over words and fragment labels. Plain Viterbi has no fragments."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numba import njit

from sfd_engine.basics import Array, SfdError
from sfd_engine.search.lattice import Lattice
from sfd_engine.search.word_loop import SILENCE, WordLoop

_MAX_BACK_POINTERS = 200_000_000


@dataclass(frozen=True)
class Segment:
    """A word or a filler, from frame `start` up to frame `stop`."""

    label: str
    start: int
    stop: int


@dataclass(frozen=True, eq=False)
class Path:
    """The best path. `states` and `rows` give the column and row of its score in each frame.

    `segments` leave silence out. `labels` says of each fragment whether it is the target's.
    """

    score: float
    states: Array
    segments: tuple[Segment, ...]
    rows: Array
    labels: Array


def search(
    scores: Array,
    loop: WordLoop,
    *,
    lattice: Lattice | None = None,
    word_penalty: float = 0.0,
    filler_penalty: float = 0.0,
    word_count: int | None = None,
    transcript: Sequence[str] | None = None,
    transition_weights: Array | None = None,
    penalty_weights: Array | None = None,
) -> Path:
    """Find the words, and the labels of the fragments, with the highest total log score.

    `scores` is frames × states, or with a `lattice`, its rows × states. A penalty is subtracted
    for each word or filler. `word_count` fixes the number of words, and `transcript` the words
    themselves. The weights, one per frame, scale the log transition probabilities and the
    penalties paid on entering that frame. A path ends on leaving a word, a filler or silence.
    """
    lattice = lattice or Lattice.without_fragments(len(scores))
    frame_count = len(lattice.kept)
    if scores.shape != (lattice.offsets[-1], loop.state_count):
        raise ValueError(f"scores of shape {scores.shape} do not fit the lattice and the loop")
    if not frame_count:
        return Path(0.0, lattice.kept, (), lattice.kept, np.zeros(0, bool))
    slots: list[Sequence[str]] | None = None
    if transcript is not None:
        slots = [(word,) for word in transcript]
    elif word_count is not None:
        if word_count * loop.state_count * len(scores) > _MAX_BACK_POINTERS:
            raise SfdError(
                f"the recording is too long to decode as exactly {word_count} words: "
                "take a range of it, or leave the number of words open"
            )
        slots = [loop.words] * word_count
    graph = loop.graph(word_penalty, filler_penalty, slots)
    weights = np.ones((2, frame_count))
    for row, given in zip(weights, (transition_weights, penalty_weights), strict=True):
        if given is not None:
            row[:] = given
    nodes, most = len(graph.state), int(np.diff(lattice.offsets).max())
    back = np.empty((len(scores), nodes), np.int32)
    trace = np.zeros((3, frame_count), np.int64)
    junctions = graph.sink.max() + 1
    score = _search(
        np.require(scores, np.float32, ["C", "W"]),
        lattice.offsets,
        lattice.kept,
        *graph,
        weights,
        np.full((2, most, nodes), -np.inf),
        np.empty(nodes, np.int64),
        np.empty(junctions),
        np.zeros(junctions, np.int64),
        back,
        trace,
    )
    if not np.isfinite(score):
        raise SfdError(
            f"no sequence of {'words' if slots is None else f'{len(slots)} words'} fits the "
            "recording: it may be too short for so many"
        )
    states, rows = graph.state[trace[0]], trace[1]
    return Path(score, states, _segments(loop, states, trace[2]), rows, lattice.labels(rows))


def _segments(loop: WordLoop, states: Array, entered: Array) -> tuple[Segment, ...]:
    edges = [*np.flatnonzero(entered).tolist(), len(states)]
    labels = loop.labels
    return tuple(
        Segment(label, start, stop)
        for start, stop in pairwise(edges)
        if (label := labels[loop.label_of_state[states[start]]]) != SILENCE
    )


@njit(cache=True, nogil=True)
def _search(
    scores: Array,
    offsets: Array,
    kept: Array,
    state: Array,
    source: Array,
    sink: Array,
    stay: Array,
    leave: Array,
    entry: Array,
    weights: Array,
    tokens: Array,
    parent: Array,
    junction: Array,
    junction_node: Array,
    back: Array,
    trace: Array,
) -> float:
    """Token passing with 2^n tokens per node. The caller allocates, which halves compile time.

    A back pointer packs the labelling and node of the frame before, and whether a chain began.
    `trace` receives the node, the row and that flag for each frame.
    """
    frames, nodes = len(kept), len(state)
    count = 1
    for t in range(frames):
        old, new = t & 1, 1 - (t & 1)
        weight = weights[0, t]
        ended = (count - 1) & ~kept[t]
        survivors, base = 0, 0
        while True:  # over the labellings of the fragments that live on, in increasing order
            for n in range(nodes):
                parent[n] = base
            subset = ended
            while subset:  # an ended fragment keeps the better token of each pair
                for n in range(nodes):
                    if tokens[old, base | subset, n] > tokens[old, base, n]:
                        tokens[old, base, n] = tokens[old, base | subset, n]
                        parent[n] = base | subset
                subset = (subset - 1) & ended
            for j in range(len(junction)):
                junction[j] = 0.0 if t == 0 and j == 0 else -np.inf
            for n in range(nodes):
                if sink[n] >= 0 and tokens[old, base, n] + weight * leave[n] > junction[sink[n]]:
                    junction[sink[n]] = tokens[old, base, n] + weight * leave[n]
                    junction_node[sink[n]] = n
            for n in range(nodes):
                if source[n] >= 0:
                    best = junction[source[n]] + weights[1, t] * entry[n]
                    before, began = junction_node[source[n]], 1
                else:
                    best = tokens[old, base, n - 1] + weight * leave[n - 1]
                    before, began = n - 1, 0
                stayed = tokens[old, base, n] + weight * stay[n]
                if stayed >= best:
                    best, before, began = stayed, n, 0
                tokens[new, survivors, n] = best
                back[offsets[t] + survivors, n] = 2 * (parent[before] * nodes + before) + began
            survivors += 1
            base = (base - kept[t]) & kept[t]
            if base == 0:
                break
        count = offsets[t + 1] - offsets[t]
        for labelling in range(count - 1, -1, -1):  # a new fragment doubles the tokens
            row, twin = offsets[t] + labelling, labelling & (survivors - 1)
            for n in range(nodes):
                tokens[new, labelling, n] = tokens[new, twin, n] + scores[row, state[n]]
                back[row, n] = back[offsets[t] + twin, n]

    best, at = -np.inf, 0
    for labelling in range(count):
        for n in range(nodes):
            total = tokens[frames & 1, labelling, n] + weights[0, frames - 1] * leave[n]
            if sink[n] == len(junction) - 1 and total > best:
                best, at = total, labelling * nodes + n
    if best > -np.inf:
        for t in range(frames - 1, -1, -1):
            trace[0, t], trace[1, t] = at % nodes, offsets[t] + at // nodes
            pointer = back[trace[1, t], trace[0, t]]
            trace[2, t], at = pointer & 1, pointer >> 1
    return best
