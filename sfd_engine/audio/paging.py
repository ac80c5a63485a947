"""Keeping the samples of a long recording on disk, since decoding reads them only once."""

import mmap
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from sfd_engine.basics import Array
from sfd_engine.storage import writing


def on_disk(blocks: Iterable[Array]) -> Array:
    """Blocks of float32 joined into one read-only array, which a temporary file holds."""
    with writing(Path(tempfile.gettempdir())), tempfile.TemporaryFile() as stream:
        stream.writelines(block.tobytes() for block in blocks)
        stream.flush()
        if not stream.tell():
            return np.zeros(0, np.float32)
        mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        return np.ndarray(len(mapped) // 4, np.float32, mapped)


def page_out(samples: Array) -> None:
    """Give back the memory that reading an `on_disk` array has taken. Others are left alone."""
    mapped = getattr(samples, "base", None)
    if isinstance(mapped, mmap.mmap) and not samples.flags.writeable and sys.platform != "win32":
        mapped.madvise(mmap.MADV_DONTNEED)
