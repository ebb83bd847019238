"""PyTorch's two file containers, read without PyTorch. Every declared size is checked against the bytes present."""

import io
import math
import mmap
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lm.base.files import StrPath
from lm.errors import InputError
from reducer.pointer.unpickling import Storage, Tensor, Unpickler

_LEGACY_START = bytes.fromhex("80028a0a6cfc9c46f9206aa85019")
_ZIP_START = b"PK\x03\x04"


@dataclass(frozen=True)
class Checkpoint:
    """The saved object, with a `Tensor` in place of each tensor, and the elements of each storage."""

    contents: Any
    elements: dict[str, np.ndarray]

    def array(self, tensor: Tensor) -> np.ndarray:
        """A float32 copy of a tensor that is not empty."""
        elements = self.elements[tensor.storage.key][tensor.offset :]
        last = sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.strides, strict=True))
        if max(last + 1, math.prod(tensor.shape)) > len(elements):
            raise InputError(
                f"declares the shape {tensor.shape}, which does not fit the {len(elements):,} numbers held"
            )
        strides = [stride * elements.itemsize for stride in tensor.strides]
        with np.errstate(over="ignore", invalid="ignore"):
            return np.lib.stride_tricks.as_strided(elements, tensor.shape, strides).astype(np.float32, order="C")


def read_checkpoint(path: StrPath) -> Checkpoint:
    """Errors do not name the file; the caller does."""
    with Path(path).open("rb") as stream:
        start = stream.read(len(_LEGACY_START))
        if start == _LEGACY_START:
            return _read_legacy(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
    if not start.startswith(_ZIP_START):
        raise InputError("not a PyTorch checkpoint (it starts like neither of the two forms that torch.save writes)")
    try:
        with zipfile.ZipFile(path) as archive:
            return _read_zip(archive, Path(path).stat().st_size)
    except InputError:
        raise
    except (zipfile.BadZipFile, EOFError, OSError, ValueError, OverflowError, RuntimeError) as error:
        raise InputError("its zip container is damaged or cut short") from error


def _read_legacy(file: mmap.mmap) -> Checkpoint:
    unpickler = Unpickler(file)
    _magic, _version, system, contents, keys = (unpickler.load() for _ in range(5))
    _require_little_endian(isinstance(system, dict) and system.get("little_endian") is True)
    listed = isinstance(keys, list) and all(isinstance(key, str) for key in keys)
    if not listed or sorted(keys) != sorted(unpickler.storages):
        raise InputError("its list of storages is damaged")
    elements = {}
    rest = memoryview(file)[file.tell() :]
    for key in keys:
        storage = unpickler.storages[key]
        elements[key] = _elements(storage, rest[8:])
        if int.from_bytes(rest[:8], "little") != storage.count:
            raise InputError(f"a storage is declared with {storage.count:,} numbers but stored with another count")
        rest = rest[8 + elements[key].nbytes :]
    return Checkpoint(contents, elements)


def _read_zip(archive: zipfile.ZipFile, file_size: int) -> Checkpoint:
    members = {member.filename.partition("/")[2]: member for member in archive.infolist()}
    if "data.pkl" not in members:
        raise InputError("a zip file, but not a PyTorch checkpoint (it has no data.pkl); unpack it first")
    if any(member.compress_type != zipfile.ZIP_STORED for member in members.values()):
        raise InputError("its members are compressed, which torch.save never does; use the file as it was saved")
    if sum(max(member.file_size, member.compress_size) for member in members.values()) > file_size:
        raise InputError(f"its zip container declares more than the {file_size:,} bytes that the file has")
    _require_little_endian("byteorder" not in members or archive.read(members["byteorder"]) == b"little")
    unpickler = Unpickler(io.BytesIO(archive.read(members["data.pkl"])))
    contents = unpickler.load()
    elements = {}
    for key, storage in unpickler.storages.items():
        member = members.get(f"data/{key}")
        elements[key] = _elements(storage, memoryview(archive.read(member) if member else b""))
    return Checkpoint(contents, elements)


def _elements(storage: Storage, data: memoryview) -> np.ndarray:
    present = len(data) // np.dtype(storage.dtype).itemsize
    if storage.count > present:
        raise InputError(f"a storage declares {storage.count:,} numbers but has {present:,}; the file may be cut short")
    return np.frombuffer(data, storage.dtype, storage.count)


def _require_little_endian(is_little: bool) -> None:
    if not is_little:
        raise InputError("not marked as little-endian, the only byte order that is read")
