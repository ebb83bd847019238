"""From the paths that a user gives to the files that are read, each with its format."""

import logging
import os
import shutil
import stat
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import IO
from urllib.parse import unquote

from lm.base.files import COMPRESSORS, StrPath, plain_suffix, reading
from lm.errors import InputError
from reducer.extras import require

STANDARD_STREAM = "-"

FORMATS = {
    **dict.fromkeys(["", ".txt", ".text"], "text"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    ".csv": "csv",
    **dict.fromkeys([".tsv", ".tab"], "tsv"),
    **dict.fromkeys([".parquet", ".parq", ".pq"], "parquet"),
}
TABLES = ("csv", "tsv")
SUBSTATION = ("ass", "ssa")
SUBTITLES = ("srt", "vtt", *SUBSTATION)
DOCUMENTS = {  # read only when named, since those in a folder could not be written as one file
    **dict.fromkeys([".md", ".markdown", ".mdx"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
}
# Files that are not lines of text, each with the module that reads it, which is imported only when it is needed.
READERS = {"docx": "word", "xlsx": "workbook", "parquet": "parquet"}
WRITERS = {"xlsx": "workbook_writing", "parquet": "parquet_writing"}  # each makes its file from a finished draft
WORKBOOKS = dict.fromkeys([".xlsx", ".xlsm"], "xlsx")  # read only when named, or when a folder has nothing else
WORD = dict.fromkeys([".docx", ".docm", ".dotx", ".dotm"], "docx")
TEXTS = ("text", "markdown", "html", "docx")  # which can follow each other in one output
REFUSED = {
    **dict.fromkeys([".sub", ".sbv", ".ttml"], "these subtitles are not supported; save them as SRT"),
    **dict.fromkeys([".doc", ".odt", ".rtf", ".pdf"], "this kind of document is not supported; save it as .docx"),
    **dict.fromkeys([".xls", ".xlsb", ".ods"], "this kind of table is not supported; save it as .xlsx or CSV"),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".7z", ".rar"], "this archive is not supported; unpack it"),
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    path: str
    format: str
    status: os.stat_result | None  # None for standard input
    declared: bool  # the user gave its format
    partition: tuple[tuple[str, str | None], ...] = ()  # the columns that a shard's folders name, as `lang=vi` does

    @property
    def name(self) -> str:
        return self.path if self.status else "standard input"

    @property
    def size(self) -> int | None:
        """Its bytes on disk; None for a pipe or terminal, which can be read only once."""
        return self.status.st_size if self.status and stat.S_ISREG(self.status.st_mode) else None

    def open(self) -> AbstractContextManager[IO[bytes]]:
        return reading(self.path) if self.status else nullcontext(sys.stdin.buffer)

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        """For formats whose index is at their end. A pipe or a compressed file is copied to a temporary one."""
        if self.size is not None and Path(self.path).suffix.lower() not in COMPRESSORS:
            with self.open() as stream:
                yield stream
        else:
            self._copy.seek(0)
            yield self._copy

    def __getstate__(self) -> dict[str, object]:
        """A block takes its source to a worker, but not the temporary file."""
        return {name: value for name, value in vars(self).items() if name != "_copy"}

    @cached_property
    def _copy(self) -> IO[bytes]:
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, copy.close)
        with self.open() as stream:
            shutil.copyfileobj(stream, copy)
        return copy


def module_for(format: str, modules: dict[str, str]) -> ModuleType:
    """One of the READERS or WRITERS."""
    if format == "parquet":
        require("pyarrow", "parquet", "Parquet")
    return import_module(f"reducer.formats.{modules[format]}")


def find_sources(paths: StrPath | Iterable[StrPath], input_format: str | None = None) -> list[Source]:
    """The files, and those under each folder in order of name. No path at all, or "-", is standard input."""
    sources: list[Source] = []
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    for path in [os.fspath(path) for path in several] or [STANDARD_STREAM]:
        if path == STANDARD_STREAM:
            sources.append(Source(path, input_format or "text", None, bool(input_format)))
        elif os.path.isdir(path):
            files = _readable_files(path, input_format)
            sources += [replace(_file(file, input_format), partition=_partition(file, path)) for file in files]
        else:
            sources.append(_file(path, input_format))
    return sources


def find_subtitles(folder: str) -> list[str]:
    return [file for file in _walk(Path(folder)) if plain_suffix(file)[1:] in SUBTITLES]


def holds_only_subtitles(folder: str) -> bool:
    return bool(find_subtitles(folder)) and not any(plain_suffix(file) in FORMATS for file in _walk(Path(folder)))


def _file(path: str, input_format: str | None) -> Source:
    try:
        status = os.stat(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    suffix = plain_suffix(path)
    if suffix in REFUSED and not input_format:
        raise InputError(f"{path}: {REFUSED[suffix]}")
    known = FORMATS | DOCUMENTS | WORKBOOKS | WORD
    named = suffix[1:] if suffix[1:] in (*SUBTITLES, *READERS) else known.get(suffix, "text")
    return Source(path, input_format or named, status, bool(input_format))


def _partition(file: str, folder: str) -> tuple[tuple[str, str | None], ...]:
    parts = (part.partition("=") for part in Path(file).relative_to(folder).parts[:-1])
    named = {unquote(name): unquote(value) for name, sign, value in parts if name and sign}
    return tuple((name, None if value == "__HIVE_DEFAULT_PARTITION__" else value) for name, value in named.items())


def _readable_files(folder: str, input_format: str | None) -> list[str]:
    found = list(_walk(Path(folder)))
    if input_format == "parquet" or any(FORMATS.get(plain_suffix(file)) == "parquet" for file in found):
        # Spark and its kin keep their own files beside the shards: _SUCCESS, _metadata, _temporary/.
        found = [file for file in found if not any(part[0] == "_" for part in Path(file).relative_to(folder).parts)]
    files = [file for file in found if input_format or plain_suffix(file) in FORMATS]
    files = files or [file for file in found if plain_suffix(file) in WORKBOOKS]
    if not files:
        raise InputError(f"{folder}: holds no .txt, .jsonl, .csv, .tsv or .parquet file; name the files themselves")
    if others := sorted({*found} - {*files}):
        log.warning("%s: passed over %d file(s) of other kinds, such as %s", folder, len(others), others[0])
    return files


def _walk(folder: Path) -> Iterator[str]:
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith((".", "~$", "__MACOSX")):
            continue
        if not entry.is_dir():
            yield str(entry)
        elif not (entry.is_symlink() and folder.resolve().is_relative_to(entry.resolve())):  # a link back up
            yield from _walk(entry)
