"""A trained model: all that `sfd train` makes, in one file."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path

from sfd_engine.basics import SfdError
from sfd_engine.bundled import resource
from sfd_engine.features.grid import GRID
from sfd_engine.models.gaussians import Gaussians
from sfd_engine.models.hmm import WordModels
from sfd_engine.storage import (
    atomic_path,
    file_sha256,
    read_archive,
    reading,
    unpacking,
    write_archive,
)

_KIND, _VERSION = "model", 1


@dataclass(frozen=True, eq=False)
class Model:
    """Word models on the ratemap and on MFCCs, and a ratemap mixture for any speech.

    `by_gender` has "f" and "m" where the corpus had such speakers. `hash` is that of the file.
    """

    pooled: WordModels
    mfcc: WordModels
    background: Gaussians
    by_gender: Mapping[str, WordModels] = field(default_factory=dict)
    hash: str = ""

    @property
    def vocabulary(self) -> tuple[str, ...]:
        return self.pooled.loop.words

    def ratemap_models(self, gender: str | None = None) -> WordModels:
        """The models of a gender, "f" or "m", or else the pooled ones."""
        return self.by_gender.get(gender or "", self.pooled)


def check_model_path(path: Path) -> None:
    """Refuse, before the training, a path that cannot be written or that holds something else."""
    if path.exists() and path.stat().st_size:
        try:
            read_archive(path, _KIND, _VERSION)
        except SfdError as error:
            raise SfdError(f"{path} exists and is not a model: choose another name") from error
        path = path.with_name(f".{path.name}.trial")
    with atomic_path(path):
        pass
    path.unlink()


def save_model(model: Model, path: Path | str) -> None:
    arrays = model.background.to_arrays("background")
    for name, models in {"pooled": model.pooled, "mfcc": model.mfcc, **model.by_gender}.items():
        arrays |= models.to_arrays(name)
    metadata = {
        "vocabulary": model.vocabulary,
        "genders": list(model.by_gender),
        "front_end": asdict(GRID),
    }
    write_archive(path, _KIND, _VERSION, metadata, arrays)


def load_model(path: Path | str | None = None) -> Model:
    """A model from `sfd train`, or the bundled one. A file is read again only if it changed."""
    path = resource("models", "digits.model") if path is None else Path(path)
    with reading(path):
        status = path.stat()
    return _load(path, (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=4)
def _load(path: Path, stamp: tuple[int, ...]) -> Model:
    metadata, arrays = read_archive(path, _KIND, _VERSION)
    with unpacking(path, _KIND):
        if metadata["front_end"] != asdict(GRID):
            raise SfdError(f"{path} was trained with another front end: run `sfd train` again")
        words = tuple(metadata["vocabulary"])
        return Model(
            WordModels.from_arrays(arrays, "pooled", words),
            WordModels.from_arrays(arrays, "mfcc", words),
            Gaussians.from_arrays(arrays, "background"),
            {name: WordModels.from_arrays(arrays, name, words) for name in metadata["genders"]},
            file_sha256(path),
        )
