"""Separate and transcribe two people talking at once.

    import sfd_engine as sfd
    result = sfd.decode(sfd.read_recording("mixture.wav"))

The names below are the public interface. Each is imported at its first use.
"""

import os
from importlib import import_module
from typing import Any

from sfd_engine.kernel_cache import ensure_writable_cache

_MODULES = {
    "analysis": ("Analysis",),
    "audio.mixing": ("end_pointed", "mix"),
    "audio.reading": ("RawFormat", "read_recording"),
    "audio.recording": ("Recording",),
    "audio.resynthesis": ("resynthesise",),
    "audio.sources": ("attach_sources",),
    "basics": ("Cancelled", "SfdError"),
    "batch": ("Request", "decode_files"),
    "command_line": ("repeat_command",),
    "corpus.reading": ("read_corpus", "read_utterance"),
    "corrections": ("doubtful_fragments", "force_fragment", "with_typed"),
    "evaluation.comparison": ("compare_methods",),
    "evaluation.condition": ("Condition",),
    "evaluation.evaluate": ("evaluate",),
    "evaluation.scores": ("score",),
    "evaluation.words": ("word_errors",),
    "examples": ("load_example",),
    "export.writing": ("export_result",),
    "features.grid": ("GRID",),
    "features.scene": ("Scene",),
    "methods.decoder": ("Decoder", "decode"),
    "methods.fragment_settings": ("FragmentSettings",),
    "methods.result": ("BACKGROUND", "FREE", "TARGET", "Result", "Talker", "Word"),
    "methods.settings": ("METHODS", "Settings"),
    "methods.weighting_settings": ("WeightingSettings",),
    "models.profile": ("Profile",),
    "saved": ("load_analysis", "save_analysis"),
    "speakers": ("enroll", "load_profile", "save_profile"),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
# These two cannot take their own names here, which are those of their modules.
_RENAMED = {"export_result": "export", "repeat_command": "command_line"}
__all__ = sorted(_HOMES)

ensure_writable_cache()
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # onnxruntime reports its use by default


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), _RENAMED.get(name, name))


def __dir__() -> list[str]:
    return __all__
