"""The grammar: a flat loop of left-to-right word models, and the graph that the search walks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sfd_engine.basics import Array

SILENCE = "[silence]"


class Graph(NamedTuple):
    """Chains of nodes between junctions. Paths run from the first junction to the last.

    Each field has one entry per node. `source` is the junction that leads to the node, or -1 if
    the node before it does. `sink` is the junction that it leads to, or -1 for the next node.
    `stay`, `leave` and `entry` are log scores.
    """

    state: Array
    source: Array
    sink: Array
    stay: Array
    leave: Array
    entry: Array


@dataclass(frozen=True, eq=False)
class WordLoop:
    """States are numbered word by word, then silence, then one for each of the `fillers`.

    `stay` is each state's probability of repeating. Fillers may stand wherever silence may.
    """

    words: tuple[str, ...]
    state_counts: tuple[int, ...]
    stay: Array
    fillers: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        return (*self.words, SILENCE, *self.fillers)

    @cached_property
    def label_of_state(self) -> Array:
        """Each state's index in `labels`."""
        counts = [*self.state_counts, *[1] * (1 + len(self.fillers))]
        return np.repeat(np.arange(len(counts)), counts)

    @property
    def state_count(self) -> int:
        return len(self.label_of_state)

    @property
    def silence_state(self) -> int:
        return sum(self.state_counts)

    def states(self, label: str) -> Array:
        return self._states[label]

    @cached_property
    def _states(self) -> dict[str, Array]:
        return {
            label: np.flatnonzero(self.label_of_state == i) for i, label in enumerate(self.labels)
        }

    def graph(
        self,
        word_penalty: float = 0.0,
        filler_penalty: float = 0.0,
        slots: Sequence[Sequence[str]] | None = None,
    ) -> Graph:
        """The free loop, or exactly one label from each of the `slots` in turn."""
        if slots is None:
            chains = [(label, 0, 0) for label in self.labels]
        else:
            pauses = (SILENCE, *self.fillers)
            chains = [(label, i, i + 1) for i, slot in enumerate(slots) for label in slot]
            chains += [(label, i, i) for i in range(len(slots) + 1) for label in pauses]
        penalties = dict.fromkeys(self.words, word_penalty)
        penalties |= dict.fromkeys(self.fillers, filler_penalty) | {SILENCE: 0.0}
        labels, sources, sinks = zip(*chains, strict=True)
        states = [self.states(label) for label in labels]
        lengths = np.array([len(chain) for chain in states])
        last = np.cumsum(lengths) - 1
        first = last - lengths + 1
        state = np.concatenate(states)
        source, sink = np.full(len(state), -1), np.full(len(state), -1)
        entry = np.zeros(len(state))
        source[first], sink[last] = sources, sinks
        entry[first] = [-penalties[label] for label in labels]
        stay = np.asarray(self.stay, np.float64)[state]
        with np.errstate(divide="ignore"):
            return Graph(state, source, sink, np.log(stay), np.log1p(-stay), entry)
