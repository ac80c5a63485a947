"""From the safetensors that OpenAI publishes to the files that CTranslate2 runs, without torch."""

import json
import shutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from sfd_engine.basics import Array

COPIED = ("tokenizer.json", "preprocessor_config.json")


def convert(source: Path, folder: Path) -> None:
    """Write the Transformers checkpoint in one folder to another, with 8-bit weights."""
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    config = json.loads((source / "config.json").read_bytes())
    generation = source / "generation_config.json"
    config |= json.loads(generation.read_bytes()) if generation.exists() else {}
    weights = {
        name.removeprefix("model."): array.astype(np.float32, copy=False)
        for shard in sorted(source.glob("model*.safetensors"))
        for name, array in load_file(shard).items()
    }
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    spec = _specs().WhisperSpec(
        config["encoder_layers"], config["encoder_attention_heads"], layers, heads
    )
    _fill_encoder(spec.encoder, weights)
    _fill_decoder(spec.decoder, weights)
    spec.config.suppress_ids = config.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []
    spec.config.lang_ids = sorted(config.get("lang_to_id", {}).values())
    upper_half = [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
    spec.config.alignment_heads = config.get("alignment_heads") or upper_half
    known = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(known, key=known.__getitem__)
    stamps = [f"<|{0.02 * index:.2f}|>" for index in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens + stamps)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    for name in COPIED:
        shutil.copyfile(source / name, folder / name)


def _specs() -> Any:
    """CTranslate2's specs would import torch wherever it is installed, but work without it."""
    hidden = "torch" not in sys.modules
    if hidden:
        sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        return import_module("ctranslate2.specs")
    finally:
        if hidden:
            del sys.modules["torch"]


def _fill_encoder(spec: Any, weights: dict[str, Array]) -> None:
    _linear(spec.conv1, weights, "encoder.conv1")
    _linear(spec.conv2, weights, "encoder.conv2")
    _fill_stack(spec, weights, "encoder")


def _fill_decoder(spec: Any, weights: dict[str, Array]) -> None:
    spec.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.projection.weight = weights.get("proj_out.weight", weights["decoder.embed_tokens.weight"])
    _fill_stack(spec, weights, "decoder")
    for index, layer in enumerate(spec.layer):
        name = f"decoder.layers.{index}.encoder_attn"
        _norm(layer.attention.layer_norm, weights, f"{name}_layer_norm")
        _linear(layer.attention.linear[0], weights, f"{name}.q_proj")
        _linear(layer.attention.linear[1], weights, f"{name}.k_proj", f"{name}.v_proj")
        _linear(layer.attention.linear[2], weights, f"{name}.out_proj")


def _fill_stack(spec: Any, weights: dict[str, Array], side: str) -> None:
    """What the encoder and the decoder have in common."""
    spec.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
    _norm(spec.layer_norm, weights, f"{side}.layer_norm")
    for index, layer in enumerate(spec.layer):
        name, attention = f"{side}.layers.{index}", layer.self_attention
        _norm(attention.layer_norm, weights, f"{name}.self_attn_layer_norm")
        _linear(attention.linear[0], weights, *(f"{name}.self_attn.{x}_proj" for x in "qkv"))
        _linear(attention.linear[1], weights, f"{name}.self_attn.out_proj")
        _norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")
        _linear(layer.ffn.linear_0, weights, f"{name}.fc1")
        _linear(layer.ffn.linear_1, weights, f"{name}.fc2")


def _linear(spec: Any, weights: dict[str, Array], *names: str) -> None:
    """One layer, or several stacked. The keys' projection has no bias."""
    matrices = [weights[f"{name}.weight"] for name in names]
    zeros = np.zeros(len(matrices[0]), np.float32)
    spec.weight = np.concatenate(matrices)
    spec.bias = np.concatenate([weights.get(f"{name}.bias", zeros) for name in names])


def _norm(spec: Any, weights: dict[str, Array], name: str) -> None:
    spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
