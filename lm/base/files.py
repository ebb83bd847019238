"""Opening files that may be compressed, and writing so that nothing is ever half there."""

import bz2
import gzip
import lzma
import os
import re
import secrets
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from lm.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

StrPath = str | os.PathLike[str]

# On Windows 0o700 sets an owner-only ACL, which a file built in the folder would take with it when renamed.
SCRATCH_MODE = 0o777 if os.name == "nt" else 0o700

_STANDARD_NAMES = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}
_DESCRIPTOR = re.compile(r"/(?:dev|proc/self|proc/thread-self)/fd/([0-9]{1,9})")
_MOST_LINKS = 40


def _open_zstd(path: StrPath, mode: Any) -> Any:
    """Public corpora are often packed with `--long=31`, a window that a reader must allow."""
    window = zstd.DecompressionParameter.window_log_max
    return zstd.open(path, mode, options={window: window.bounds()[1]} if mode == "rb" else _zstd_options(quick=False))


def _zstd_options(quick: bool) -> dict[int, int]:
    return {zstd.CompressionParameter.compression_level: 1 if quick else 3, zstd.CompressionParameter.checksum_flag: 1}


# For each suffix: how to open such a file, and how to compress a block of it, quickly or well.
COMPRESSORS: dict[str, tuple[Callable[..., Any], Callable[[Any, bool], bytes]]] = {
    ".gz": (gzip.open, lambda data, quick: gzip.compress(data, 2 if quick else 6, mtime=0)),
    ".xz": (lzma.open, lambda data, quick: lzma.compress(data, preset=0 if quick else 2)),
    ".bz2": (bz2.open, lambda data, quick: bz2.compress(data, 3 if quick else 9)),
    **dict.fromkeys(
        [".zst", ".zstd"], (_open_zstd, lambda data, quick: zstd.compress(data, options=_zstd_options(quick)))
    ),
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
    except (EOFError, lzma.LZMAError, zlib.error, gzip.BadGzipFile, zstd.ZstdError) as error:
        raise InputError(f"{path}: cannot be decompressed ({error}); the file may be cut short") from error


def descriptor_of(path: StrPath) -> int | None:
    """The open stream that a name such as /dev/stdout stands for, on any system."""
    name = os.path.normpath(path)
    for _ in range(_MOST_LINKS):
        if (posix := name.replace(os.sep, "/")) in _STANDARD_NAMES:
            return _STANDARD_NAMES[posix]
        if match := _DESCRIPTOR.fullmatch(posix):
            return int(match[1])
        if not os.path.islink(name):
            break
        name = os.path.abspath(os.path.join(os.path.dirname(name), os.readlink(name)))
    return None


def is_stream(path: StrPath) -> bool:
    """Whether output to `path` feeds a pipe, a device or a file that is already open, none of which may be replaced."""
    special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return special or descriptor_of(path) is not None


def open_stream(path: StrPath) -> IO[bytes]:
    """Opening /dev/stdout by name would empty the file behind it."""
    descriptor = descriptor_of(path)
    return open(path if descriptor is None else descriptor, "wb", closefd=descriptor is None)


def locate(path: StrPath) -> Path:
    """Where an output will really be, once links are followed."""
    if is_stream(path):
        raise InputError(f"{path}: is a pipe or device; name a file or folder")
    try:
        with suppress(FileNotFoundError):
            os.stat(path)
    except OSError as error:  # such as a loop of links
        raise InputError(f"{path}: {error.strerror}") from error
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise InputError(f"{path}: its folder does not exist")
    return target


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A place to build a file or folder, which takes `path`'s name only if the block succeeds."""
    target = locate(path)
    scratch = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
    scratch.mkdir(SCRATCH_MODE)
    try:
        draft = scratch / "new" / target.name
        draft.parent.mkdir()
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
            if target.is_dir() and draft.is_dir():
                target.rename(scratch / "old")
        draft.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def writing(path: StrPath, *, packed: bool = False) -> Iterator[IO[bytes]]:
    """A stream to `path`, which appears only when complete. It compresses by name, unless its blocks come `packed`."""
    opener = open if packed else _compressor(path)[0]
    if is_stream(path):
        with open_stream(path) if opener is open else opener(path, "ab") as stream:
            yield stream
    else:
        with replacing(path) as draft, opener(draft, "wb") as stream:
            yield stream
