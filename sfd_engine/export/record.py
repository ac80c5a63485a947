"""A result as JSON, and the note that says what helped it."""

from dataclasses import asdict, fields
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sfd_engine.audio.recording import Recording
from sfd_engine.forced import forced_boxes
from sfd_engine.methods.result import Result, Talker, Word
from sfd_engine.models.profile import Profile


def provenance(result: Result) -> str:
    """What a reader must know before taking a result for automatic; empty if it is."""
    aids = {
        "forced labels": result.forced.any(),
        "typed words": any(word.typed for talker in result.talkers for word in talker.timeline),
        f"a priori {result.settings.a_priori} from the clean sources": (
            result.settings.a_priori != "none"
        ),
    }
    used = [aid for aid, applies in aids.items() if applies]
    return f"Made with {' and '.join(used)}" if used else ""


def result_json(file: str, result: Result, start_s: float = 0.0) -> dict[str, Any]:
    """The line that `sfd decode --json` prints. `start_s` puts times on the file's clock."""
    notes = [*filter(None, [provenance(result)]), *result.notes]
    return {
        "file": file,
        "method": result.settings.method,
        "talkers": [_talker(talker, start_s) for talker in result.talkers],
        "target": asdict(result.choice),
        "notes": notes,
    }


def _talker(talker: Talker, start_s: float) -> dict[str, Any]:
    def times(word: Word) -> dict[str, float]:
        return {"start": round(word.start_s + start_s, 4), "end": round(word.end_s + start_s, 4)}

    return {
        "words": [
            {"word": word.word, **times(word), "confidence": round(float(word.confidence), 4)}
            | ({"typed": True} if word.typed else {})
            for word in talker.words
        ],
        "unknown": [times(word) for word in talker.unknown],
    }


def input_identity(recording: Recording) -> dict[str, Any]:
    """Which audio was decoded. A mixture that is no file goes by the hash of its samples."""
    return {
        "input_sha256": recording.sha256 or sha256(recording.samples.tobytes()).hexdigest(),
        "channel": recording.channel,
        "range_s": [round(recording.start_s + t, 4) for t in (0.0, recording.duration_s)],
    }


def full_json(recording: Recording, result: Result, exported: list[str]) -> dict[str, Any]:
    """`result_json` with all that is needed to trace the result, and the suffixes written."""
    name = recording.path.name if recording.path else recording.name
    settings = {f.name: _setting(getattr(result.settings, f.name)) for f in fields(result.settings)}
    return {
        **result_json(name, result, recording.start_s),
        "settings": settings,
        "forced": forced_boxes(result.forced),
        "swap_points": [round(recording.start_s + time_s, 4) for time_s in result.swap_points_s],
        **input_identity(recording),
        "model_hash": result.model_hash,
        "version": version("sfd"),
        "exported": exported,
    }


def _setting(value: Any) -> Any:
    if isinstance(value, Profile):
        return {"profile": value.name, "sha256": sha256(value.signal.tobytes()).hexdigest()}
    if isinstance(value, tuple):
        return [_setting(item) for item in value]
    if isinstance(value, Path):
        return value.name
    if hasattr(
        value, "__dataclass_fields__"
    ):  # whichever way a number was given, it reads the same
        return {
            f.name: float(getattr(value, f.name))
            if isinstance(f.default, float)
            else getattr(value, f.name)
            for f in fields(value)
        }
    return value
