"""The bundled networks of the learned method, run by onnxruntime."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

from sfd_engine.basics import Array, SfdError
from sfd_engine.bundled import resource
from sfd_engine.features.spectrum import FRAMES_PER_STEP
from sfd_engine.storage import reading


def _whole_steps(cells: Array) -> Array:
    """Batch × frames × channels, with the last frame repeated to fill the last step."""
    extra = -cells.shape[1] % FRAMES_PER_STEP
    return np.pad(cells.astype(np.float32), ((0, 0), (0, extra), (0, 0)), "edge")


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

    def masks(self, ratemap: Array, spectrum: Array) -> Array:
        """The two talkers' shares of each cell, in no particular order."""
        inputs = {"ratemap": _whole_steps(ratemap[None]), "spectrum": spectrum[None]}
        logits = self._grouping.run(None, inputs)[0][0, :, : len(ratemap)]
        odds = np.exp(logits - logits.max(0))
        return odds[:2] / odds.sum(0)

    def state_scores(self, ratemap: Array, masks: Array) -> Array:
        """Log posteriors of the HMM states: talkers × frames × states."""
        masks = _whole_steps(masks)
        inputs = {
            "ratemap": _whole_steps(np.stack([ratemap, ratemap])),
            "mask": masks,
            "other_mask": masks[::-1].copy(),
        }
        return self._acoustic.run(None, inputs)[0][:, : len(ratemap)]

    def voices(self, ratemap: Array, spectrum: Array, masks: Array) -> tuple[Array, Array]:
        """Voice vectors, talkers × steps × size, and the direction of female voices among them.

        The sum of a talker's vectors over any stretch points towards that voice.
        """
        inputs = {
            "ratemap": _whole_steps(np.stack([ratemap] * len(masks))),
            "spectrum": np.stack([spectrum] * len(masks)),
            "mask": _whole_steps(masks),
        }
        vectors, female = self._voice.run(None, inputs)
        return vectors, female


@cache
def load_networks(folder: Path | None = None) -> Networks:
    return Networks(folder or resource("models"))
