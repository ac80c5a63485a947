"""The seeded, resumable training loop."""

import json
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, cast

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from sfd_engine.basics import Progress, SfdError
from sfd_engine.storage import atomic_path
from sfd_engine.training.networks.export import export
from sfd_engine.training.networks.losses import Networks
from sfd_engine.training.networks.mixtures import Mixer
from sfd_engine.training.networks.whitening import whiten

_WARM_UP_STEPS = 60
_RATES = (1.3e-3, 1.3e-3, 0.4)  # of the three optimisers
_DECAY_SHARE = 0.65
_SAVE_EVERY = 100
_STEPS_FOR_NEW_LAYERS = 2000


@dataclass(frozen=True)
class Recipe:
    steps: int
    seed: int = 0
    batch_frames: int = 4800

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


def _gradients(
    networks: Networks, mixer: Mixer, recipe: Recipe, steps: range
) -> Iterator[tuple[int, dict[str, float]]]:
    """For each step, set the networks' gradients and yield their losses.

    The halves of a batch run in a thread each, which small layers use better than shared ones.
    """
    parameters = list(networks.parameters())
    device = parameters[0].device.type

    def draw(step: int, half: int) -> tuple[dict[str, torch.Tensor], np.random.Generator]:
        rng = np.random.default_rng([recipe.seed, step, half])
        arrays = mixer.batch(rng, recipe.batch_frames // 2)
        return {key: torch.from_numpy(a).to(device) for key, a in arrays.items()}, rng

    def learn(drawn: Future[Any]) -> tuple[dict[str, torch.Tensor], tuple[torch.Tensor, ...]]:
        with torch.autocast(device, torch.bfloat16, enabled=_has_fast_bfloat16(device)):
            losses = networks(*drawn.result())
        return losses, torch.autograd.grad(torch.stack(list(losses.values())).sum(), parameters)

    with ThreadPoolExecutor(2, initializer=_prepare_thread) as pool:
        drawn = [pool.submit(draw, steps.start, half) for half in range(2)]
        for step in steps:
            learning = [pool.submit(learn, half) for half in drawn]
            drawn = [pool.submit(draw, step + 1, half) for half in range(2)]
            (losses, first), (more, second) = (half.result() for half in learning)
            for parameter, one, other in zip(parameters, first, second, strict=True):
                parameter.grad = (one + other).contiguous() / 2
            yield step, {name: (losses[name] + more[name]).item() / 2 for name in losses}


def _resume(checkpoint: Path, parts: list[Any], steps: int) -> int:
    """Load the networks, their average and the optimisers, and return the steps done.

    Layers that the checkpoint lacks start afresh, and then the optimisers do too.
    """
    try:
        done, *states = torch.load(checkpoint, map_location="cpu", weights_only=True)
        new_layers = parts[0].load_state_dict(states[0], strict=False).missing_keys
        parts[1].load_state_dict(states[1], strict=False)
        if not new_layers:
            for optimiser, state in zip(parts[2:], states[2:], strict=True):
                optimiser.load_state_dict(state)
    except (RuntimeError, OSError, EOFError, UnpicklingError) as error:
        raise SfdError(
            f"{checkpoint} is damaged, or was trained on other speakers: give the same "
            "corpora, or another folder"
        ) from error
    if new_layers and steps < done + _STEPS_FOR_NEW_LAYERS:
        raise SfdError(
            f"{checkpoint} lacks some of this version's layers: to train them, give at least "
            f"{done + _STEPS_FOR_NEW_LAYERS} steps"
        )
    return done


def _prepare_thread() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)


def train(
    mixer: Mixer, recipe: Recipe, folder: Path, progress: Progress, until: int | None = None
) -> None:
    """Train into a folder, going on from the checkpoint there if it has one."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    _prepare_thread()
    torch.manual_seed(recipe.seed)
    networks = Networks(mixer.voice_count).to(device)
    average = AveragedModel(networks, multi_avg_fn=get_ema_multi_avg_fn(0.99))
    optimisers = _optimisers(networks)
    parts: list[Any] = [networks, average, *optimisers]
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / "checkpoint.pt"
    done = _resume(checkpoint, parts, recipe.steps) if checkpoint.exists() else 0
    history = []
    stop = min(until or recipe.steps, recipe.steps)
    for step, losses in _gradients(networks, mixer, recipe, range(done, stop)):
        for network in networks.children():
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True)
        for optimiser, rate in zip(optimisers, _RATES, strict=True):
            optimiser.param_groups[0]["lr"] = rate * recipe.rate_at(step)
            optimiser.step()
            optimiser.zero_grad()
        average.update_parameters(networks)
        history.append(list(losses.values()))
        progress("Training", (step + 1) / recipe.steps)
        if (step + 1) % _SAVE_EVERY == 0 or step + 1 == stop:
            with atomic_path(checkpoint) as path:
                torch.save([step + 1, *(p.state_dict() for p in parts)], path)
            means = dict(zip(losses, np.mean(history, 0).round(4).tolist(), strict=True))
            with (folder / "losses.jsonl").open("a") as log:
                print(json.dumps({"step": step + 1, **means}), file=log)
            history.clear()
    final = cast(Networks, average.module.cpu())
    export(final.grouping, final.acoustic, whiten(final, mixer, recipe.seed, progress), folder)
