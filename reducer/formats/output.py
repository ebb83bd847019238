"""Where results go: a stream, or a file that takes its name only when complete and can be resumed until then."""

import json
import os
import shutil
import stat
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO

from lm.base.files import SCRATCH_MODE, StrPath, is_stream, locate, open_stream, pack, writing
from lm.errors import InputError
from reducer.formats.naming import promised_format
from reducer.formats.sources import STANDARD_STREAM, WRITERS, Source, module_for

CHECKPOINT_VERSION = 1
CHECKPOINT_SECONDS = 0.5
WORTH_KEEPING = 100  # records of a run that cannot be resumed

Convert = Callable[[IO[bytes], IO[bytes]], None]  # reads a finished draft, and writes the file


def encode(text: str | bytes, path: str | None, encoding: str = "utf-8") -> bytes:
    """Text as it is written to `path`. Half a surrogate pair, which only JSON can bring, becomes its escape again."""
    return pack(path or "", text.encode(encoding, "backslashreplace") if isinstance(text, str) else text)


def is_file(path: str | None) -> bool:
    """Whether output to `path` makes a file, as opposed to feeding a pipe or device."""
    return path is not None and not is_stream(path)


def check_not_input(output: StrPath | None, inputs: Iterable[StrPath]) -> None:
    """Refuse an output (standard output, if None) that is one of the inputs under any name."""
    written = _identity(sys.stdout if output is None else output)
    for path in inputs if written else ():
        files = Path(path).rglob("*") if os.path.isdir(path) else [sys.stdin if path == STANDARD_STREAM else path]
        if written in map(_identity, files):
            raise InputError(f"{output or path}: is both an input and the output; write to another file")


def converter(path: str | None, added: Mapping[str, type], sources: Sequence[Source] = ()) -> Convert | None:
    """What makes a workbook or a Parquet file, whose records have gained the `added` columns."""
    if (format := promised_format(path) or "") not in WRITERS:
        return None
    if not is_file(path):
        raise InputError(f"{path}: is a pipe or device; name a file")
    write = module_for(format, WRITERS).writer(added, sources)

    def convert(draft: IO[bytes], stream: IO[bytes]) -> None:
        try:
            write(draft, stream)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    return convert


def write_lines(lines: Iterable[str], path: str | None, inputs: Iterable[StrPath]) -> None:
    """Write to a file that appears only when complete, or to standard output, for commands that run no job."""
    path = None if path == STANDARD_STREAM else path
    check_not_input(path, inputs)
    convert, data = converter(path, {}), (encode(line + "\n", None) for line in lines)
    with writing(path) if path else nullcontext(sys.stdout.buffer) as stream:
        if not convert:
            stream.writelines(data)
            return
        with tempfile.TemporaryFile() as draft:
            draft.writelines(data)
            draft.seek(0)
            convert(draft, stream)


class Stream:
    """Takes the output of one batch after another, and adds up their counts."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream
        self.batches = 0
        self.counts: Counter[str] = Counter()

    def write(self, data: bytes, counts: Counter[str]) -> None:
        rest = memoryview(data)
        while rest:  # under `python -u` the stream is unbuffered, and may take only a part
            rest = rest[self.stream.write(rest) :]
        self.stream.flush()
        self.batches += 1
        self.counts.update(counts)


class Draft(Stream):
    """A file under construction, with a checkpoint that says how much of it is sound."""

    def __init__(self, stream: IO[bytes], checkpoint: Path, signature: dict[str, str]) -> None:
        super().__init__(stream)
        self._checkpoint = checkpoint
        self._signature = signature
        self._next_checkpoint = 0.0

    def write(self, data: bytes, counts: Counter[str]) -> None:
        if not self.batches:  # an earlier run's work goes only when there is some to put in its place
            self.restart()
        super().write(data, counts)
        if time.monotonic() >= self._next_checkpoint:
            self.save_checkpoint()

    def save_checkpoint(self) -> None:
        os.fsync(self.stream.fileno())
        state = {"batches": self.batches, "bytes": self.stream.tell(), "counts": self.counts}
        new = self._checkpoint.with_suffix(".new")
        new.write_text(json.dumps({"version": CHECKPOINT_VERSION, **state, **self._signature}), encoding="utf-8")
        new.replace(self._checkpoint)
        self._next_checkpoint = time.monotonic() + CHECKPOINT_SECONDS

    def restart(self) -> None:
        self._checkpoint.unlink(missing_ok=True)
        self._cut(0)

    def resume(self, name: str) -> None:
        try:
            state = json.loads(self._checkpoint.read_bytes())
            size, batches, counts = int(state["bytes"]), int(state["batches"]), Counter(dict(state["counts"]))
            sound = state["version"] == CHECKPOINT_VERSION and size <= self.stream.tell()
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            sound = False
        if not sound:
            return
        for part, digest in self._signature.items():
            if state.get(part) != digest:
                raise InputError(f"{name}: cannot resume, since the {part} changed; leave out --resume to start again")
        self.batches, self.counts = batches, counts
        self._cut(size)

    def _cut(self, size: int) -> None:
        self.stream.truncate(size)
        self.stream.seek(size)


@contextmanager
def streaming(path: str | None) -> Iterator[Stream]:
    if path is None:
        yield Stream(sys.stdout.buffer)
    else:
        with open_stream(path) as stream:
            yield Stream(stream)


@contextmanager
def drafting(
    path: str, signature: dict[str, str], *, resumable: bool, resume: bool, convert: Convert | None, has_records: bool
) -> Iterator[Draft]:
    """Build the file in a hidden folder beside it. The folder outlasts any failure, with the work that was finished.

    Where the run cannot be resumed, that is of use only if the draft `has_records`, and not just columns for the input.
    """
    import filelock

    target = locate(path)
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise InputError(f"{path}: no permission to write it")
    folder = target.with_name(f".{target.name}.partial")
    folder.mkdir(SCRATCH_MODE, exist_ok=True)
    data, checkpoint, lock = folder / "output", folder / "checkpoint.json", filelock.FileLock(folder / "lock")
    try:
        lock.acquire(timeout=1)  # the workers of a killed run take a moment to go
    except filelock.Timeout as error:
        raise InputError(f"{path}: another run is writing it") from error

    keep, draft, earlier = False, None, checkpoint.exists()
    try:
        with open(data, "ab") as stream:
            draft = Draft(stream, checkpoint, signature)
            if resume:
                draft.resume(path)
            try:
                yield draft
            except InputError:  # it never comes in the middle of a write
                if draft.batches:
                    draft.save_checkpoint()
                raise
            if not draft.batches:
                draft.write(encode("", path), Counter())
            draft.save_checkpoint()
        if convert:
            try:
                data = _converted(data, convert)
            except InputError:  # resuming would meet it again
                resumable = False
                raise
        if target.exists():
            shutil.copymode(target, data)
        data.replace(target)
    except BaseException as error:
        if draft is None or not draft.batches:
            keep = earlier
        elif keep := resumable:
            error.add_note("--resume carries on from here")
        elif keep := has_records and draft.counts["records"] >= WORTH_KEEPING:
            error.add_note(f"the first {draft.counts['records']:,} records are in {data}")
        if isinstance(error, OSError) and error.errno and not error.filename:
            error.filename = path
        raise
    finally:
        lock.release()
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)


def _converted(data: Path, convert: Convert) -> Path:
    made = data.with_name("converted")
    with open(data, "rb") as draft, open(made, "wb") as stream:
        convert(draft, stream)
        stream.flush()
        os.fsync(stream.fileno())
    return made


def _identity(file: StrPath | IO[str]) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = os.stat(file if isinstance(file, str | os.PathLike) else file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None
