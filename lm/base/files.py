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

# For each suffix: how to open such a file, and how to compress a block of it, quickly or well.
COMPRESSORS: dict[str, tuple[Callable[..., Any], Callable[[Any, bool], bytes]]] = {
    ".gz": (gzip.open, lambda data, quick: gzip.compress(data, 2 if quick else 6, mtime=0)),
    ".xz": (lzma.open, lambda data, quick: lzma.compress(data, preset=0 if quick else 2)),
    ".bz2": (bz2.open, lambda data, quick: bz2.compress(data, 3 if quick else 9)),
}


def _compressor(path: StrPath) -> tuple[Callable[..., Any], Callable[[Any, bool], bytes]]:
    return COMPRESSORS.get(Path(path).suffix.lower(), (open, lambda data, _: data))


def pack(path: StrPath, data: bytes | memoryview, *, quick: bool = False) -> bytes:
    """A block as `path` holds it. Compressed blocks may be joined end to end, so each worker can pack its own."""
    return _compressor(path)[1](data, quick)


def plain_suffix(path: StrPath) -> str:
    """The suffix that names the format: `.jsonl` for `news.JSONL.xz`."""
    name = Path(str(path).lower())
    return (name.with_suffix("") if name.suffix in COMPRESSORS else name).suffix


@contextmanager
def reading(path: StrPath) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed if its name says so."""
    try:
        with _compressor(path)[0](path, "rb") as stream:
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
def writing(path: StrPath, *, packed: bool = False) -> Iterator[IO[bytes]]:
    """A stream to `path`, which appears only when complete. It compresses by name, unless its blocks come `packed`."""
    opener = open if packed else _compressor(path)[0]
    if Path(path).exists() and not Path(path).is_file():  # a pipe or device must not be replaced
        with opener(path, "wb") as stream:
            yield stream
    else:
        with replacing(path) as draft, opener(draft, "wb") as stream:
            yield stream
