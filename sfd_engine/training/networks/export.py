"""Trained networks as the ONNX files that the learned method runs."""

import warnings
from pathlib import Path

import torch
from torch import nn

from sfd_engine.features.grid import GRID
from sfd_engine.features.spectrum import BIN_HZ
from sfd_engine.storage import atomic_path


def export(grouping: nn.Module, acoustic: nn.Module, voice: nn.Module, folder: Path) -> None:
    """Write `grouping.onnx`, `acoustic.onnx` and `voice.onnx`."""
    cells, spectrum = torch.rand(2, 40, GRID.channels), torch.rand(2, 20, len(BIN_HZ))
    signatures = {
        "grouping": (grouping, ("ratemap", "spectrum"), ("logits", "bonds")),
        "acoustic": (acoustic, ("ratemap", "mask", "other_mask"), ("log_posteriors",)),
        "voice": (voice, ("ratemap", "spectrum", "mask"), ("vectors", "female", "cohort")),
    }
    for name, (network, inputs, outputs) in signatures.items():
        # The exporter warns of every shape that it traces; the tests check other lengths.
        with atomic_path(folder / f"{name}.onnx") as path, warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                network.eval(),
                tuple(spectrum if key == "spectrum" else cells.clone() for key in inputs),
                path,
                input_names=inputs,
                output_names=outputs,
                dynamic_axes={key: {0: "batch", 1: f"{key}_length"} for key in inputs},
                dynamo=False,  # the newer exporter unrolls an LSTM to one length
            )
