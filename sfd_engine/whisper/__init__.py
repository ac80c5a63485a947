"""Any words: Whisper on each talker's resynthesised audio. It needs the `whisper` extra."""

from sfd_engine.whisper.store import DEFAULT_MODEL, MODELS, download, is_downloaded, is_installed
from sfd_engine.whisper.transcriber import Transcriber

__all__ = ["DEFAULT_MODEL", "MODELS", "Transcriber", "download", "is_downloaded", "is_installed"]
