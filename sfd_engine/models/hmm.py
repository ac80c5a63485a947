"""Whole-word HMMs over any features."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.models.gaussians import Gaussians
from sfd_engine.search.word_loop import WordLoop


@dataclass(frozen=True, eq=False)
class WordModels:
    """A word loop, and a Gaussian mixture for each of its states."""

    loop: WordLoop
    gaussians: Gaussians

    def to_arrays(self, prefix: str) -> dict[str, Array]:
        return {
            f"{prefix}.state_counts": np.array(self.loop.state_counts),
            f"{prefix}.stay": self.loop.stay,
            **self.gaussians.to_arrays(prefix),
        }

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, Array], prefix: str, words: tuple[str, ...]
    ) -> "WordModels":
        counts = tuple(arrays[f"{prefix}.state_counts"].tolist())
        loop = WordLoop(words, counts, arrays[f"{prefix}.stay"])
        gaussians = Gaussians.from_arrays(arrays, prefix)
        if len(counts) != len(words) or {len(loop.stay), len(gaussians.means)} != {
            loop.state_count
        }:
            raise ValueError(f"the states of {prefix} do not fit its words")
        return cls(loop, gaussians)
