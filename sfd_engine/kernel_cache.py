"""A place for numba's compiled kernels, without which they cannot even be imported."""

import os
from pathlib import Path


def ensure_writable_cache() -> None:
    """If the install folder is read-only, use the user's cache, or else a temporary folder."""
    if "NUMBA_CACHE_DIR" in os.environ or os.access(Path(__file__).parent, os.W_OK):
        return
    import atexit
    import shutil
    import tempfile

    from platformdirs import user_cache_path

    try:
        folder = user_cache_path("sfd", ensure_exists=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="sfd-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ["NUMBA_CACHE_DIR"] = str(folder)
