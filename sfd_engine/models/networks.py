"""The bundled networks of the learned method, run by onnxruntime."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

from sfd_engine.basics import Array, SfdError
from sfd_engine.bundled import resource
from sfd_engine.features.spectrum import FRAMES_PER_STEP
from sfd_engine.storage import reading

_USUAL_COMMONNESS = 0.4  # for a voice network without a cohort; fitted on that of 0.1.0


def _whole_steps(cells: Array) -> Array:
    """Batch × frames × channels, with the last frame repeated to fill the last step."""
    extra = -cells.shape[1] % FRAMES_PER_STEP
    return np.pad(cells.astype(np.float32), ((0, 0), (0, extra), (0, 0)), "edge")


@dataclass(frozen=True, eq=False)
class VoiceSpace:
    """The direction of female voices, and the unit vectors of other people if there are any."""

    female: Array
    cohort: Array | None = None

    def commonness(self, voices: Array) -> Array:
        """The mean cosine of each unit vector with the tenth of the cohort nearest to it."""
        if self.cohort is None:
            return np.full(voices.shape[:-1], _USUAL_COMMONNESS)
        return np.sort(voices @ self.cohort.T)[..., -len(self.cohort) // 10 :].mean(-1)


class Networks:
    """`grouping.onnx`, `acoustic.onnx` and `voice.onnx` in a folder.

    `masks` are talkers × frames × channels throughout.
    """

    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the sums, and so the words, do not depend on the cores
        options.log_severity_level = 3
        digest = hashlib.sha256()
        sessions = []
        for name in ("grouping", "acoustic", "voice"):
            path = folder / f"{name}.onnx"
            with reading(path):
                data = path.read_bytes()
            digest.update(data)
            try:
                sessions.append(
                    onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"])
                )
            except Exception as error:  # onnxruntime's errors share no other base
                raise SfdError(f"{path} is damaged: restore it, or install SFD again") from error
        self._grouping, self._acoustic, self._voice = sessions
        self.hash = digest.hexdigest()

    def streams(self, ratemap: Array, spectrum: Array) -> tuple[Array, Array]:
        """The two talkers' shares of each cell, in no particular order, and the cells' bonds.

        Bonds are steps × channels × size. The product of two is 1 for cells of one talker and -1
        for cells of different talkers. A network without that output has only its masks to tell.
        """
        inputs = {"ratemap": _whole_steps(ratemap[None]), "spectrum": spectrum[None]}
        logits, *bonds = (output[0] for output in self._grouping.run(None, inputs))
        odds = np.exp(logits - logits.max(0))
        masks = odds[:2] / odds.sum(0)
        lean = (masks[0] - masks[1])[::FRAMES_PER_STEP, :, None]
        return masks[:, : len(ratemap)], bonds[0] if bonds else lean

    def state_scores(self, ratemap: Array, masks: Array) -> Array:
        """Log posteriors of the HMM states: talkers × frames × states."""
        masks = _whole_steps(masks)
        inputs = {
            "ratemap": _whole_steps(np.stack([ratemap, ratemap])),
            "mask": masks,
            "other_mask": masks[::-1].copy(),
        }
        return self._acoustic.run(None, inputs)[0][:, : len(ratemap)]

    def voices(self, ratemap: Array, spectrum: Array, masks: Array) -> tuple[Array, VoiceSpace]:
        """Voice vectors, talkers × steps × size, and the landmarks among them.

        The sum of a talker's vectors over any stretch points towards that voice.
        """
        inputs = {
            "ratemap": _whole_steps(np.stack([ratemap] * len(masks))),
            "spectrum": np.stack([spectrum] * len(masks)),
            "mask": _whole_steps(masks),
        }
        vectors, *landmarks = self._voice.run(None, inputs)
        return vectors, VoiceSpace(*landmarks)


@cache
def load_networks(folder: Path | None = None) -> Networks:
    return Networks(folder or resource("models"))
