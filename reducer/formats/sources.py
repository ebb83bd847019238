"""From the paths that a user gives to the files that are read, each with its format."""

import logging
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from lm.base.files import COMPRESSORS, StrPath, plain_suffix, reading
from lm.errors import InputError

STANDARD_STREAM = "-"

FORMATS = {
    **dict.fromkeys(["", ".txt", ".text"], "text"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    ".csv": "csv",
    **dict.fromkeys([".tsv", ".tab"], "tsv"),
}
TABLES = ("csv", "tsv")
SUBSTATION = ("ass", "ssa")
SUBTITLES = ("srt", "vtt", *SUBSTATION)
DOCUMENTS = {  # read only when named, since those in a folder could not be written as one file
    **dict.fromkeys([".md", ".markdown", ".mdx"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
}
# Files that are not lines of text, each with the module that reads it, which is imported only when it is needed.
READERS = {"docx": "reducer.formats.word"}
TEXTS = ("text", "markdown", "html", "docx")  # which can follow each other in one output
REFUSED = {
    **dict.fromkeys([".sub", ".sbv", ".ttml"], "these subtitles are not supported; save them as SRT"),
    **dict.fromkeys([".doc", ".odt", ".rtf", ".pdf"], "this kind of document is not supported; save it as .docx"),
    **dict.fromkeys([".xls", ".xlsx", ".ods", ".parquet"], "this kind of table is not supported; save it as CSV"),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".7z", ".rar", ".zst"], "this archive is not supported; unpack it"),
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    path: str
    format: str
    status: os.stat_result | None  # None for standard input
    declared: bool  # the user gave its format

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
        with self.open() as stream:
            if self.size is not None and Path(self.path).suffix.lower() not in COMPRESSORS:
                yield stream
                return
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(stream, copy)
                copy.seek(0)
                yield copy


def find_sources(paths: StrPath | Iterable[StrPath], input_format: str | None = None) -> list[Source]:
    """The files, and those under each folder in order of name. No path at all, or "-", is standard input."""
    sources: list[Source] = []
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    for path in [os.fspath(path) for path in several] or [STANDARD_STREAM]:
        if path == STANDARD_STREAM:
            sources.append(Source(path, input_format or "text", None, bool(input_format)))
        elif os.path.isdir(path):
            sources += [_file(file, input_format) for file in _readable_files(path, input_format)]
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
    named = suffix[1:] if suffix[1:] in (*SUBTITLES, *READERS) else (FORMATS | DOCUMENTS).get(suffix, "text")
    return Source(path, input_format or named, status, bool(input_format))


def _readable_files(folder: str, input_format: str | None) -> list[str]:
    files: list[str] = []
    others: list[str] = []
    for file in _walk(Path(folder)):
        (files if input_format or plain_suffix(file) in FORMATS else others).append(file)
    if not files:
        raise InputError(f"{folder}: holds no .txt, .jsonl, .csv or .tsv file; name the files themselves")
    if others:
        log.warning("%s: passed over %d file(s) of other kinds, such as %s", folder, len(others), others[0])
    return files


def _walk(folder: Path) -> Iterator[str]:
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith((".", "__MACOSX")):
            continue
        if not entry.is_dir():
            yield str(entry)
        elif not (entry.is_symlink() and folder.resolve().is_relative_to(entry.resolve())):  # a link back up
            yield from _walk(entry)
