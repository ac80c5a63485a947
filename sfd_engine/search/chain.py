"""The exact search over a chain of groups, each of which is either kept or swapped."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from sfd_engine.basics import Array


@dataclass(frozen=True, eq=False)
class Labelling:
    """`signs` is +1 or -1 for each group, and `score` is the total of that labelling.

    `margins` is what the best labelling with the other sign for a group would lose, and
    `link_margins` what the best one that decides a link the other way would lose.
    """

    signs: Array
    score: float
    margins: Array
    link_margins: Array


def chain_score(signs: Array, odds: Array, holds: Array) -> float:
    return float(signs @ odds / 2 - holds[signs[1:] != signs[:-1]].sum())


@njit(cache=True, nogil=True)
def _messages(odds: Array, holds: Array) -> Array:
    """The best score with sign +1 less that with -1, for each group and all before it."""
    messages = odds.copy()
    for i in range(len(holds)):
        messages[i + 1] += max(-holds[i], min(messages[i], holds[i]))
    return messages


@njit(cache=True, nogil=True)
def _backtrace(forward: Array, holds: Array) -> Array:
    signs = np.empty(len(forward), np.int64)
    signs[-1] = 1 if forward[-1] >= 0 else -1
    for i in range(len(holds) - 1, -1, -1):
        signs[i] = -signs[i + 1] if signs[i + 1] * forward[i] < -holds[i] else signs[i + 1]
    return signs


def label_chain(odds: Array, holds: Array) -> Labelling:
    """Maximise `chain_score`: Viterbi with two states, run both ways to give the margins.

    `odds` are each group's log-odds of +1. `holds` are the costs of a change of sign between
    neighbours, and may be negative.
    """
    # Turning every group after a negative link leaves the same problem with positive links.
    turns = np.cumprod(np.append(1, np.where(holds < 0, -1, 1)))
    turned = _label((odds * turns).astype(float), np.abs(holds).astype(float))
    signs = turned[0] * turns
    return Labelling(signs, chain_score(signs, odds, holds), *turned[1:])


def _label(odds: Array, holds: Array) -> tuple[Array, Array, Array]:
    forward = _messages(odds, holds)
    backward = _messages(odds[::-1].copy(), holds[::-1].copy())[::-1]
    signs = _backtrace(forward, holds)
    same = np.abs(forward[:-1] + backward[1:]) / 2
    changed = np.abs(forward[:-1] - backward[1:]) / 2 - holds
    margins = np.abs(forward + backward - odds)
    return signs, margins, np.abs(same - changed)
