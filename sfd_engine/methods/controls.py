"""Settings that describe themselves."""

from dataclasses import field
from typing import Any


def control(default: Any, label: str, help: str, **limits: Any) -> Any:
    """A setting that the window and the command line offer.

    `limits` are `low`, `high`, `step` and `unit` for a number, or `choices` for a string.
    """
    return field(default=default, metadata={"label": label, "help": help, **limits})
