"""Writing files whole or not at all, and the archive format of models, profiles and analyses."""

import hashlib
import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np

from sfd_engine.basics import Array, SfdError

_HEADER = "header.json"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write a file or folder into a message."""
    try:
        yield
    except OSError as error:
        raise SfdError(
            f"{path} cannot be written ({error.strerror or error}): "
            "choose a writable folder with free space"
        ) from error


@contextmanager
def atomic_path(path: Path | str) -> Iterator[Path]:
    """A temporary path with the same suffix, which replaces `path` if the block succeeds."""
    path = Path(path)
    temporary = path.parent / f".sfd-{os.urandom(6).hex()}{path.suffix}"
    if path.exists() and not path.is_file():
        raise SfdError(f"{path} is a folder or a device: give the name of a file")
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary.touch()
            yield temporary
            with temporary.open("rb+") as stream:
                os.fsync(stream.fileno())
            temporary.replace(path)
    finally:
        with suppress(OSError):
            temporary.unlink()


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A hidden folder inside another, which is removed with whatever was not published."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        staged = Path(mkdtemp(prefix=".sfd-", dir=folder))
    try:
        yield staged
    except SfdError as error:
        raise SfdError(str(error).replace(str(staged), str(folder))) from error
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def publish(staged: Iterable[Path], paths: Iterable[Path]) -> None:
    for source, path in zip(staged, paths, strict=True):
        with writing(path):
            source.replace(path)


def write_text(path: Path | str, text: str) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="replace", newline="\n")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the system's refusal to read a file into a message."""
    if path.is_dir():
        raise SfdError(f"{path} is a folder: choose a file in it")
    try:
        yield
    except FileNotFoundError as error:
        raise SfdError(f"{path} does not exist: check the name and the folder") from error
    except OSError as error:
        raise SfdError(
            f"{path} cannot be read ({error.strerror or error}): check its place and permissions"
        ) from error


def read_text(path: Path | str) -> str:
    path = Path(path)
    with reading(path):
        try:
            return path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise SfdError(f"{path} is not UTF-8 text: save it again as UTF-8") from error


def file_sha256(path: Path) -> str:
    with reading(path), path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def native_name(path: Path) -> str | bytes:
    """A path as C libraries take it, which on Unix need not be valid UTF-8."""
    return str(path) if os.name == "nt" else os.fsencode(path)


def same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)


def protect(output: Path, *inputs: Path | None) -> None:
    """Refuse an output that is one of the inputs."""
    if any(path and same_file(output, path) for path in inputs):
        raise SfdError(f"{output} is an input and is never overwritten: choose another name")


def write_npz(path: Path | str, arrays: Mapping[str, Array], header: str | None = None) -> None:
    """What `numpy.savez_compressed` writes, but quicker, and the same bytes at any time."""
    with (
        atomic_path(path) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        if header is not None:
            with archive.open(_HEADER, "w") as stream:
                stream.write(header.encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                np.lib.format.write_array(stream, np.asarray(array), allow_pickle=False)


def write_archive(
    path: Path | str,
    kind: str,
    version: int,
    metadata: Mapping[str, Any],
    arrays: Mapping[str, Array],
) -> None:
    """Store arrays and JSON metadata. `kind` is a noun for messages, such as "speaker profile"."""
    write_npz(path, arrays, json.dumps({"kind": kind, "version": version, "metadata": metadata}))


def read_archive(
    path: Path | str, kind: str, version: int
) -> tuple[dict[str, Any], dict[str, Array]]:
    """The metadata and arrays of an archive of this kind, in this format version or an older."""
    path = Path(path)
    with reading(path), path.open("rb") as stream, unpacking(path, kind):
        archive = zipfile.ZipFile(stream)
        header = json.loads(archive.read(_HEADER))
        if header["kind"] != kind:
            raise SfdError(f"{path} is an SFD {header['kind']}: choose an SFD {kind} instead")
        if header["version"] > version:
            raise SfdError(f"{path} was written by a newer version of SFD: upgrade to read it")
        arrays = {
            name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
            for name in archive.namelist()
            if name != _HEADER
        }
        return header["metadata"], arrays


@contextmanager
def unpacking(path: Path | str, kind: str) -> Iterator[None]:
    """Turn a missing or ill-formed part of an archive into a message."""
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        ArithmeticError,
        AttributeError,
        EOFError,
        LookupError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise SfdError(
            f"{path} is damaged or is not an SFD {kind}: restore a copy, or make it again"
        ) from error
