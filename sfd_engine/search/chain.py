"""The exact search over a chain of groups, each of which is either kept or swapped."""

from dataclasses import dataclass

import numpy as np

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


def _messages(odds: list[float], holds: list[float]) -> list[float]:
    """The best score with sign +1 less that with -1, for each group and all before it."""
    messages = odds[:1]
    last = odds[0]
    for own, hold in zip(odds[1:], holds, strict=True):
        last = own + (hold if last > hold else -hold if last < -hold else last)
        messages.append(last)
    return messages


def label_chain(odds: Array, holds: Array) -> Labelling:
    """Maximise `chain_score`: Viterbi with two states, run both ways to give the margins.

    `odds` are each group's log-odds of +1. `holds` are the costs of a change of sign between
    neighbours, and may be negative.
    """
    # Turning every group after a negative link leaves the same problem with positive links.
    turns = np.cumprod([1, *np.where(holds < 0, -1, 1).tolist()])
    turned = _label(odds * turns, np.abs(holds))
    signs = turned[0] * turns
    return Labelling(signs, chain_score(signs, odds, holds), *turned[1:])


def _label(odds: Array, holds: Array) -> tuple[Array, Array, Array]:
    forward = np.array(_messages(odds.tolist(), holds.tolist()))
    backward = np.array(_messages(odds[::-1].tolist(), holds[::-1].tolist())[::-1])
    backtrace = [1 if forward[-1] >= 0 else -1]
    for message, hold in zip(forward[-2::-1].tolist(), holds[::-1].tolist(), strict=True):
        backtrace.append(-backtrace[-1] if backtrace[-1] * message < -hold else backtrace[-1])
    signs = np.array(backtrace[::-1])
    same = np.abs(forward[:-1] + backward[1:]) / 2
    changed = np.abs(forward[:-1] - backward[1:]) / 2 - holds
    margins = np.abs(forward + backward - odds)
    return signs, margins, np.abs(same - changed)
