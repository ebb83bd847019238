"""An output is what its name says."""

import os
from contextlib import suppress

from lm.base import store
from lm.base.files import COMPRESSORS, StrPath, plain_suffix
from lm.errors import InputError
from reducer.formats.sources import DOCUMENTS, FORMATS, REFUSED, SUBTITLES, WORD, WRITERS

JSON_FORMATS = ("jsonl", "json")  # any record can be written in these

_PROMISES = {
    **{suffix: format for suffix, format in FORMATS.items() if format != "text"},  # all that is written is text
    **{f".{format}": format for format in (*SUBTITLES, "json", "html", "arpa", "xlsx")},
    ".htm": "html",
}
_NEVER_WRITTEN = {
    *REFUSED,
    *WORD,
    *(".xlsm", ".pptx", ".epub", ".xml", ".yaml", ".yml", ".png", ".jpg", ".svg"),
    *(".arrow", ".feather", ".avro", ".orc", ".h5", ".db", ".sqlite", ".pkl", ".pickle", ".npy", ".npz", ".pt"),
    *(".lz", ".lz4", ".lzma", ".br", ".z", ".txz", ".tbz2"),
}


def promised_format(path: StrPath | None) -> str | None:
    """The format that an output's name promises, if any. A name that nothing may be written under is refused."""
    suffix = plain_suffix(path or "")
    if suffix in _NEVER_WRITTEN:
        raise InputError(f"{path}: {suffix} files are not written; choose another suffix (.gz or .zst compresses)")
    if _PROMISES.get(suffix) in WRITERS and (packed := os.path.splitext(path or "")[1]).lower() in COMPRESSORS:
        raise InputError(f"{path}: {suffix} files are compressed already; leave out {packed}")
    if path and os.path.basename(path) == store.MANIFEST and _is_model(os.path.dirname(path)):
        raise InputError(f"{path}: is part of a model; choose another name")
    return _PROMISES.get(suffix)


def check_name(path: StrPath | None, format: str) -> None:
    promised = promised_format(path)
    if DOCUMENTS.get(plain_suffix(path or "")) == "markdown" and format in _PROMISES.values():
        promised = "markdown"
    if promised not in (None, format) and not {promised, format} <= {*SUBTITLES}:
        suffix = format if format in _PROMISES.values() else "md" if format == "markdown" else "txt"
        other = ", or give --format html" if promised == "html" else ""
        raise InputError(f"{path}: {format} is not converted to {promised}; end its name with .{suffix}{other}")


def _is_model(folder: StrPath) -> bool:
    with suppress(InputError):
        return bool(store.read_manifest(folder))
    return False
