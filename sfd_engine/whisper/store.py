"""Finding a Whisper model: in a folder, in the user's cache, or on Hugging Face."""

import hashlib
import io
import re
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path
from shutil import copyfile
from typing import Any

from sfd_engine.basics import Cancelled, Progress, SfdError, no_progress
from sfd_engine.storage import staging, writing
from sfd_engine.whisper.conversion import COPIED, convert

#: Suggested models, with the size of the download in megabytes.
MODELS = {"openai/whisper-tiny": 151, "openai/whisper-base": 290, "openai/whisper-small": 967}
DEFAULT_MODEL = "openai/whisper-base"

_SHORT_NAME = re.compile(r"(?:whisper-)?((?:tiny|base|small|medium)(?:\.en)?|large(?:-[\w-]+)?)")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_CONFIGS = ("config.json", "generation_config.json", *COPIED)
_CHECKPOINT = ("model.safetensors", "model-*.safetensors")
_READY = ("model.bin", "vocabulary.*")


def is_installed() -> bool:
    return all(find_spec(name) for name in ("faster_whisper", "safetensors"))


def is_downloaded(model: str) -> bool:
    """Whether a model can be used without the network. It does not use the network itself."""
    if _local_folder(model):
        return True
    name = _hub_name(model)
    return name is not None and _is_ready(_cache_folder(name))


def download(model: str, progress: Progress = no_progress) -> Path:
    """The folder of a model that is ready to run. It is fetched and converted only once.

    `model` is a folder, a name on Hugging Face, or a size such as `tiny`.
    """
    if not is_installed():
        raise SfdError(
            "Whisper needs an optional extra: run pip install '.[whisper]' in the SFD folder, "
            "or use the built-in vocabulary"
        )
    if source := _local_folder(model):
        return source if _is_ready(source) else _converted(source, _local_key(source), progress)
    name = _hub_name(model)
    if name is None:
        raise SfdError(
            f"{model} is neither a folder nor the name of a Whisper model: "
            f"use a folder, or a name such as {DEFAULT_MODEL}"
        )
    if _is_ready(_cache_folder(name)):
        return _cache_folder(name)
    return _converted(_fetch(name, progress), name, progress)


def _local_folder(model: str) -> Path | None:
    """A folder that merely happens to be called `base` or `small` is not meant."""
    folder = Path(model).expanduser()
    meant = not _SHORT_NAME.fullmatch(model) or (folder / "config.json").exists()
    return folder if folder.is_dir() and meant else None


def _hub_name(model: str) -> str | None:
    if short := _SHORT_NAME.fullmatch(model):
        return f"openai/whisper-{short[1]}"
    return model if _HUB_NAME.fullmatch(model) else None


def _cache_folder(key: str) -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("sfd") / "whisper" / key.replace("/", "--")


def _is_ready(folder: Path) -> bool:
    return (folder / "model.bin").is_file() and (folder / "tokenizer.json").is_file()


def _local_key(source: Path) -> str:
    """It changes when the folder's weights do."""
    shards = sorted(source.resolve().glob("model*.safetensors"))
    if not shards:
        raise SfdError(
            f"{source} holds no Whisper model: choose a folder with tokenizer.json and either "
            "model.safetensors (Transformers) or model.bin (CTranslate2)"
        )
    stamps = [(shard, shard.stat().st_size, shard.stat().st_mtime_ns) for shard in shards]
    return f"folder-{hashlib.sha256(ascii(stamps).encode()).hexdigest()[:16]}"


def _converted(source: Path, key: str, progress: Progress) -> Path:
    folder = _cache_folder(key)
    if _is_ready(folder):
        return folder
    progress("Preparing the Whisper model", 0.0)
    with staging(folder) as staged:
        try:
            if _is_ready(source):
                for file in source.iterdir():
                    copyfile(file, staged / file.name)
            else:
                convert(source, staged)
        except Exception as error:  # safetensors and tokenizers raise nothing narrower
            raise SfdError(
                f"{source} cannot be prepared as a Whisper model ({error!r}): check that it is "
                "whole and that the disk has room, or choose another model"
            ) from error
        with writing(folder):  # the weights go last, since they mark the folder as ready
            for file in sorted(staged.iterdir(), key=lambda file: file.name == "model.bin"):
                file.replace(folder / file.name)
    return folder


def _fetch(name: str, progress: Progress) -> Path:
    """The model's folder in Hugging Face's own cache."""
    from huggingface_hub import hf_hub_download, list_repo_files, try_to_load_from_cache
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": False, "file": io.StringIO()})

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self.total and self.total > 10_000_000:
                progress(f"Downloading {name}", min(1.0, self.n / self.total))

    cached = [try_to_load_from_cache(name, file) for file in (*_CONFIGS, _CHECKPOINT[0])]
    if all(isinstance(file, str) for file in cached):
        return Path(str(cached[0])).parent
    progress(f"Downloading {name}", 0.0)
    try:
        files = list_repo_files(name)
        weights = _matching(files, _READY if "model.bin" in files else _CHECKPOINT)
        if not weights or not {"preprocessor_config.json", "model.bin"} & set(files):
            raise SfdError(f"{name} is not a Whisper model: try {DEFAULT_MODEL}")
        wanted = _matching(files, _CONFIGS) + weights
        return Path([hf_hub_download(name, file, tqdm_class=Bar) for file in wanted][-1]).parent
    except (SfdError, Cancelled):
        raise
    except Exception as error:  # the client passes on the errors of whichever HTTP library it has
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise SfdError(
            f"{name} could not be downloaded from Hugging Face ({cause}): check the name and the "
            "network, or give the folder of a model instead"
        ) from error


def _matching(files: list[str], patterns: tuple[str, ...]) -> list[str]:
    return [file for file in files if any(fnmatch(file, pattern) for pattern in patterns)]
