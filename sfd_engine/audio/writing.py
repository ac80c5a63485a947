"""Writing audio files."""

import errno
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soundfile

from sfd_engine.basics import Array, SfdError
from sfd_engine.storage import atomic_path, native_name

_FORMATS = {".wav": "WAV", ".flac": "FLAC", ".aif": "AIFF", ".aiff": "AIFF", ".sph": "NIST"}


def write_audio(
    path: Path | str, blocks: Iterable[Array], rate_hz: int, comment: str = ""
) -> float:
    """Write blocks of mono samples in 24 bits. Returns their peak, which must not be above one."""
    path = Path(path)
    kind = _FORMATS.get(path.suffix.lower())
    if kind is None:
        raise SfdError(f"{path} cannot be written as audio: end it in {', '.join(_FORMATS)}")
    peak = 0.0
    with atomic_path(path) as temporary:
        try:
            name = native_name(temporary)
            with soundfile.SoundFile(name, "w", rate_hz, 1, "PCM_24", format=kind) as sound:
                if comment:
                    sound.comment = comment
                for block in blocks:
                    sound.write(block)
                    peak = max(peak, float(np.abs(block).max(initial=0)))
        # The library reports a short write by assertion.
        except (soundfile.SoundFileError, AssertionError) as error:
            raise OSError(errno.EIO, "the disk may be full") from error
    return peak
