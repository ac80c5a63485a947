"""The names that every layer shares: errors, progress and the array type."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]

#: Called with what is being done and the share of it that is done. It may raise `Cancelled`.
Progress: TypeAlias = Callable[[str, float], None]


class SfdError(Exception):
    """A problem that the user can mend. The message names the file, the cause and the way out."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work."""


def no_progress(stage: str, done: float) -> None:
    """The progress callback of a caller who does not watch."""
