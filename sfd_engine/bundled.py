"""Where the bundled models and examples are."""

from importlib.resources import files
from pathlib import Path


def resource(*parts: str) -> Path:
    return Path(str(files("sfd_engine.resources"))).joinpath(*parts)
