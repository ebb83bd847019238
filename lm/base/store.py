"""The one saved form of every model: a folder of `.npy` arrays and a `model.json` with its kind and version."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from lm.base.files import StrPath, locate, replacing
from lm.errors import InputError

MANIFEST = "model.json"
_FIELDS: dict[str, Any] = {"kind": str, "version": int, "settings": dict, "arrays": list}
Arrays = dict[str, np.ndarray]


def check_replaceable(folder: StrPath, kind: str | None = None) -> None:
    """Refuse a destination that holds anything but a model of this kind. Long jobs call this before they start."""
    path = locate(folder)
    if path.exists() and not (path.is_dir() and {entry.name for entry in path.iterdir()} <= _own_files(path)):
        raise InputError(f"{folder}: exists and holds something other than a model; choose another name")
    if kind and (path / MANIFEST).exists() and (held := read_manifest(path)["kind"]) != kind:
        raise InputError(f"{folder}: holds a model of another kind ({held}, not {kind}); choose another name")


def check_finite(arrays: Arrays) -> None:
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise ValueError(f"{name} holds a value that is not a finite number")


def save(folder: StrPath, kind: str, version: int, settings: Mapping[str, Any], arrays: Arrays) -> None:
    check_replaceable(folder, kind)
    manifest = {"kind": kind, "version": version, "settings": settings, "arrays": sorted(arrays)}
    with replacing(folder) as draft:
        draft.mkdir()
        for name, array in arrays.items():
            np.save(draft / f"{name}.npy", np.ascontiguousarray(array), allow_pickle=False)
        (draft / MANIFEST).write_text(json.dumps(manifest, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def load(folder: StrPath, kind: str, version: int) -> tuple[dict[str, Any], Arrays]:
    """The settings and the arrays, mapped copy-on-write so that kernels see one array type.

    `version` is the latest, and earlier ones open too.
    """
    manifest = read_manifest(folder)
    if manifest["kind"] != kind:
        raise InputError(f"{folder}: holds a {manifest['kind']} model, where a {kind} model is needed")
    if manifest["version"] not in range(1, version + 1):
        raise InputError(f"{folder}: has format version {manifest['version']}; this release reads 1 to {version}")
    arrays = {}
    for name in manifest["arrays"]:
        path = Path(folder, f"{name}.npy")
        try:
            arrays[name] = np.asarray(np.lib.format.open_memmap(path, mode="c"))
        except (OSError, ValueError) as error:
            raise InputError(f"{path}: missing, damaged or cut short ({error})") from error
    return manifest["settings"], arrays


def read_manifest(folder: StrPath) -> dict[str, Any]:
    try:
        manifest = json.loads(Path(folder, MANIFEST).read_bytes())
        fields = {field: manifest[field] for field in _FIELDS}
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{folder}: not a model folder (it has no readable {MANIFEST})") from error
    for field, value in fields.items():
        if not isinstance(value, _FIELDS[field]) or (field == "arrays" and not all(map(_is_array_name, value))):
            raise InputError(f"{Path(folder, MANIFEST)}: its {field!r} is damaged; train or copy the model again")
    return fields


def _is_array_name(name: object) -> bool:
    return isinstance(name, str) and Path(name).name == name


def _own_files(folder: Path) -> set[str]:
    try:
        return {MANIFEST, *(f"{name}.npy" for name in read_manifest(folder)["arrays"])}
    except InputError:
        return set()
