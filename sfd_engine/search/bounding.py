"""Keeping the search small, whatever the input."""

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.search.lattice import alive_counts
from sfd_engine.search.missing_data import extents


def merge_to_bound(fragments: Array, weights: Array, most_alive: int, apart: int = 0) -> Array:
    """For each fragment, the one that it joins so that no frame has more than `most_alive`.

    In the most crowded frame, the lightest fragment joins its nearest neighbour in frequency.
    The first `apart` fragments stay as they are, so fewer than `most_alive` of them may overlap.
    """
    starts, stops = extents(fragments)
    inside = fragments >= 0
    numbers = fragments[inside]
    mass = np.bincount(numbers, weights[inside])
    channel = np.bincount(numbers, np.nonzero(inside)[1]) / np.bincount(numbers)
    counts = alive_counts(len(fragments), starts, stops)
    joined = np.arange(len(starts))
    while counts.max() > most_alive:
        frame = counts.argmax()
        alive = np.flatnonzero((starts <= frame) & (frame < stops))
        alive = alive[alive >= apart]
        light, *others = alive[np.argsort(mass[alive], kind="stable")]
        near = others[np.argmin(np.abs(channel[others] - channel[light]))]
        counts[max(starts[light], starts[near]) : min(stops[light], stops[near])] -= 1
        starts[near], stops[near] = min(starts[[light, near]]), max(stops[[light, near]])
        mass[near] += mass[light]
        stops[light] = 0
        joined[joined == light] = near
    return joined
