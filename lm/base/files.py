"""Opening files that may be compressed, and writing so that nothing is ever half there."""

import bz2
import gzip
import lzma
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from lm.errors import InputError

StrPath = str | os.PathLike[str]

COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}


def plain_suffix(path: StrPath) -> str:
    """The suffix that names the format: `.jsonl` for `news.JSONL.xz`."""
    name = Path(str(path).lower())
    return (name.with_suffix("") if name.suffix in COMPRESSORS else name).suffix


@contextmanager
def reading(path: StrPath) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed if its name says so."""
    try:
        with COMPRESSORS.get(Path(path).suffix.lower(), open)(path, "rb") as stream:
            yield stream
    except (EOFError, lzma.LZMAError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: cannot be decompressed ({error}); the file may be cut short") from error


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A place to build a file or folder, which takes `path`'s name only if the block succeeds."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"{path}: its folder does not exist")
    with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as scratch:
        draft = Path(scratch, "new", target.name)
        draft.parent.mkdir()
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
            if target.is_dir() and draft.is_dir():
                target.rename(Path(scratch, "old"))
        draft.replace(target)


@contextmanager
def writing(path: StrPath) -> Iterator[IO[bytes]]:
    """A stream to `path`, compressed if its name says so, that appears only when complete."""
    opener = COMPRESSORS.get(Path(path).suffix.lower(), open)
    if Path(path).exists() and not Path(path).is_file():  # a pipe or device must not be replaced
        with opener(path, "wb") as stream:
            yield stream
    else:
        with replacing(path) as draft, opener(draft, "wb") as stream:
            yield stream
