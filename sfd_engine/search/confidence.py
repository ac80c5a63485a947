"""Word confidences, from the posterior probabilities of the word loop's states."""

import numpy as np
from numba import njit

from sfd_engine.basics import Array
from sfd_engine.search.viterbi import Path
from sfd_engine.search.word_loop import WordLoop

_LOG_FLOOR = -60.0  # keeps a path alive through any frame in double precision


def state_posteriors(scores: Array, loop: WordLoop, word_penalty: float = 0.0) -> Array:
    """The probability of each state in each frame of the free loop, given all the frames."""
    graph = loop.graph(word_penalty)
    relative = scores - scores.max(axis=1, keepdims=True)
    likelihood = np.exp(np.maximum(relative, _LOG_FLOOR), dtype=np.float64, order="C")
    stay, leave = np.exp(graph.stay), np.exp(graph.leave)
    enter = np.where(graph.source >= 0, np.exp(graph.entry), 0.0)
    finish, advance = np.where(graph.sink >= 0, leave, 0.0), np.where(graph.sink < 0, leave, 0.0)
    # The backward pass is the forward pass of the loop with time and states reversed.
    forward, backward = np.empty_like(likelihood), np.empty_like(likelihood)
    _forward(likelihood, stay, np.roll(advance, 1), enter, finish, forward)
    stay, advance, finish, enter = np.flip([stay, advance, finish, enter], axis=1).copy()
    _forward(np.flip(likelihood).copy(), stay, advance, finish, enter, backward)
    joint = forward * likelihood * np.flip(backward)
    return joint / np.maximum(joint.sum(axis=1, keepdims=True), np.finfo(float).tiny)


def confidences(
    scores: Array, loop: WordLoop, path: Path, scale: float = 1.0, word_penalty: float = 0.0
) -> list[float]:
    """For each segment of a path, the mean posterior of its label over the middle of its frames.

    `scores` are those that the search had. `scale` flattens them and the penalty, since
    neighbouring frames are not the independent evidence that an HMM takes them for.
    """
    if not path.segments:
        return []
    posteriors = state_posteriors(scale * scores[path.rows], loop, scale * word_penalty)
    values = []
    for segment in path.segments:
        edge = (segment.stop - segment.start) // 4
        middle = posteriors[segment.start + edge : segment.stop - edge, loop.states(segment.label)]
        values.append(min(1.0, float(middle.sum(axis=1).mean())))
    return values


@njit(cache=True, nogil=True)
def _forward(
    likelihood: Array, stay: Array, arrive: Array, enter: Array, finish: Array, out: Array
) -> None:
    """`out[t]` is proportional to the probability of each state given the frames before `t`."""
    frames, states = likelihood.shape
    for s in range(states):
        out[0, s] = enter[s]
    for t in range(1, frames):
        junction, total, before = 0.0, 1e-300, 0.0
        for s in range(states):
            junction += out[t - 1, s] * likelihood[t - 1, s] * finish[s]
            total += out[t - 1, s] * likelihood[t - 1, s]
        for s in range(states):
            here = out[t - 1, s] * likelihood[t - 1, s]
            out[t, s] = (here * stay[s] + before * arrive[s] + junction * enter[s]) / total
            before = here
