"""The seeded, resumable training loop, and the export to ONNX."""

import json
import warnings
from dataclasses import dataclass
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, cast

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from sfd_engine.basics import Progress, SfdError
from sfd_engine.features.grid import GRID
from sfd_engine.features.spectrum import BIN_HZ
from sfd_engine.storage import atomic_path
from sfd_engine.training.networks.losses import Networks
from sfd_engine.training.networks.mixtures import Mixer
from sfd_engine.training.networks.whitening import whiten

_WARM_UP_STEPS = 60
_RATES = (1.3e-3, 1.3e-3, 0.4)  # of the three optimisers
_DECAY_SHARE = 0.65
_SAVE_EVERY = 100


@dataclass(frozen=True)
class Recipe:
    steps: int
    seed: int = 0
    batch_frames: int = 2400

    def rate_at(self, step: int) -> float:
        """The share of the full learning rates: a warm-up, a plateau, and a fall to zero."""
        remaining = (self.steps - step) / (_DECAY_SHARE * self.steps)
        return min((step + 1) / _WARM_UP_STEPS, 1.0, remaining)


def _optimisers(networks: Networks) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices, SGD for the training voices, and AdamW for the rest.

    A voice turns up too seldom for Adam, which would inflate the faint gradients in between.
    """
    matrices: list[torch.Tensor] = []
    rest: list[torch.Tensor] = []
    for name, parameter in networks.named_parameters():
        hidden = parameter.ndim == 2 and "head" not in name and name != "grouping.band"
        if parameter is not networks.voices:
            (matrices if hidden else rest).append(parameter)
    return [
        torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        torch.optim.SGD([networks.voices]),
    ]


def _has_fast_bfloat16(device: str) -> bool:
    if device == "cuda":
        return torch.cuda.is_bf16_supported()
    return torch.cpu._is_avx512_bf16_supported()


def train(
    mixer: Mixer, recipe: Recipe, folder: Path, progress: Progress, until: int | None = None
) -> None:
    """Train into a folder, going on from the checkpoint there if it has one."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.set_flush_denormal(True)
    torch.manual_seed(recipe.seed)
    networks = Networks(mixer.voice_count).to(device)
    average = AveragedModel(networks, multi_avg_fn=get_ema_multi_avg_fn(0.99))
    optimisers = _optimisers(networks)
    parts: list[Any] = [networks, average, *optimisers]
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint, done = folder / "checkpoint.pt", 0
    if checkpoint.exists():
        try:
            done, *states = torch.load(checkpoint, map_location=device, weights_only=True)
            for part, state in zip(parts, states, strict=True):
                part.load_state_dict(state)
        except (RuntimeError, OSError, EOFError, UnpicklingError) as error:
            raise SfdError(
                f"{checkpoint} is damaged, or was trained on other speakers: give the same "
                "corpora, or another folder"
            ) from error
    history = []
    stop = min(until or recipe.steps, recipe.steps)
    for step in range(done, stop):
        rng = np.random.default_rng([recipe.seed, step])
        torch.manual_seed(int(rng.integers(2**31)))
        arrays = mixer.batch(rng, recipe.batch_frames)
        with torch.autocast(device, torch.bfloat16, enabled=_has_fast_bfloat16(device)):
            losses = networks({key: torch.from_numpy(a).to(device) for key, a in arrays.items()})
        torch.stack(list(losses.values())).sum().backward()
        for network in networks.children():
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True)
        for optimiser, rate in zip(optimisers, _RATES, strict=True):
            optimiser.param_groups[0]["lr"] = rate * recipe.rate_at(step)
            optimiser.step()
            optimiser.zero_grad()
        average.update_parameters(networks)
        history.append([loss.item() for loss in losses.values()])
        progress("Training", (step + 1) / recipe.steps)
        if (step + 1) % _SAVE_EVERY == 0 or step + 1 == stop:
            with atomic_path(checkpoint) as path:
                torch.save([step + 1, *(p.state_dict() for p in parts)], path)
            means = dict(zip(losses, np.mean(history, 0).round(4).tolist(), strict=True))
            with (folder / "losses.jsonl").open("a") as log:
                print(json.dumps({"step": step + 1, **means}), file=log)
            history.clear()
    final = cast(Networks, average.module.cpu())
    whiten(final.voice, mixer, recipe.seed, progress)
    export(final, folder)


def export(networks: Networks, folder: Path) -> None:
    """Write `grouping.onnx`, `acoustic.onnx` and `voice.onnx`."""
    cells, spectrum = torch.rand(1, 40, GRID.channels), torch.rand(1, 20, len(BIN_HZ))
    signatures = {
        "grouping": (("ratemap", "spectrum"), ("logits",)),
        "acoustic": (("ratemap", "mask", "other_mask"), ("log_posteriors",)),
        "voice": (("ratemap", "spectrum", "mask"), ("vectors", "female")),
    }
    for name, (inputs, outputs) in signatures.items():
        # The exporter warns of every shape that it traces; the tests check other lengths.
        with atomic_path(folder / f"{name}.onnx") as path, warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                getattr(networks, name).eval(),
                tuple(spectrum if key == "spectrum" else cells.clone() for key in inputs),
                path,
                input_names=inputs,
                output_names=outputs,
                dynamic_axes={key: {0: "batch", 1: f"{key}_length"} for key in inputs},
                dynamo=False,  # the newer exporter unrolls an LSTM to one length
            )
