"""Running a job over a corpus: read blocks, gather them into batches, hand those out, write the results in order."""

import hashlib
import logging
import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from contextvars import copy_context
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from lm.base.files import StrPath, descriptor_of
from lm.base.threads import core_limit, usable_cores
from lm.errors import InputError
from reducer.formats import output
from reducer.formats.block import Block, check_problems, log_skipped
from reducer.formats.naming import promised_format
from reducer.formats.requests import RequestBlock
from reducer.formats.sources import STANDARD_STREAM, TABLES, Source, find_sources
from reducer.formats.table import one_table
from reducer.jobs import workers
from reducer.jobs.job import Job
from reducer.jobs.planning import chosen_format, read_input
from reducer.result import STATUSES
from reducer.views import page

# Unless a number of jobs is given, only input beyond this is worth starting workers for.
LARGE_CHARS = 500_000
PROGRESS_AFTER_SECONDS = 2
_FLAGS = [status for status in STATUSES if status != "ok"]
_UNITS = {"max_chars": "in characters", "max_words": "in words", "ratio": "as a ratio"}


@dataclass(frozen=True)
class Summary:
    counts: Counter[str]
    seconds: float
    resumed_after: int  # records

    @property
    def flagged(self) -> bool:
        return any(self.counts[kind] for kind in (*_FLAGS, "skipped", "errors"))

    def __str__(self) -> str:
        parts = self.findings()
        if skipped := self.counts["skipped"]:
            parts.append(f"{counted(skipped, 'bad record')} skipped")
        if errors := self.counts["errors"]:
            parts.append(f"{counted(errors, 'bad request')} answered")
        if self.resumed_after:
            parts.append(f"resumed after {counted(self.resumed_after, 'record')}")
        return f"{', '.join(parts)}, {self.seconds:.1f} s"

    def findings(self) -> list[str]:
        counts = self.counts
        parts = [counted(counts["records"], "record"), counted(counts["sentences"], "sentence")]
        if counts["cues"] == counts["records"] > 0:
            parts = [counted(counts["files"], "file")] * bool(counts["files"]) + [counted(counts["cues"], "cue")]
            parts += [f"{counts[done]:,} {done}" for done in ("extended", "moved", "rewrapped") if counts[done]]
            parts.append(f"{counts['cut']:,} shortened")
        parts += [f"{counted(counts[unit], 'limit')} {said}" for unit, said in _UNITS.items() if counts[unit]]
        if counts["characters"]:
            parts.append(f"{counts['characters_kept'] / counts['characters']:.0%} of characters kept")
        return parts + [f"{counts[status]:,} {status}" for status in _FLAGS if counts[status]]


class Outcome(NamedTuple):
    data: bytes
    counts: Counter[str]
    problems: list[str]
    notes: Sequence[str]
    rows: Sequence[list[str]]


@dataclass(frozen=True)
class Work:
    """All that a worker does to a batch: parse it, run the job, and encode the output."""

    job: Job
    output_format: str
    destination: str | None
    skip_bad: bool

    def __call__(self, blocks: list[Block]) -> Outcome:
        problems: list[str] = []
        batch = [(block, self.job.parse(block, problems.append)) for block in blocks]
        check_problems(problems, self.skip_bad)
        format = "jsonl" if self.output_format == "json" else self.output_format
        text, counts, notes, rows, encoding = self.job(batch, format)
        if self.output_format == "json":
            text = output.encode(text, None).replace(b"\n", b",\n").removesuffix(b",\n")
        counts.update(
            records=sum(len(parsed.records) for _, parsed in batch), skipped=len(problems), written=bool(text)
        )
        counts["errors"] = sum(len(block.errors) for block in blocks if isinstance(block, RequestBlock))
        return Outcome(output.encode(text, self.destination, encoding), counts, problems, notes, rows)


def run(
    job: Job,
    paths: Iterable[StrPath],
    destination: str | None = None,
    *,
    field: str = "text",
    encoding: str = "utf-8",
    input_format: str | None = None,
    skip_bad: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    progress: bool = False,
    report: list[list[str]] | None = None,
) -> Summary:
    """Write the job's output for `paths` to `destination`, or standard output. How it is run never alters a byte."""
    started = time.perf_counter()
    sources = find_sources(paths, input_format)
    if destination and (destination == STANDARD_STREAM or descriptor_of(destination) == 1):
        destination = None
    if jobs and scheduler:
        raise InputError("give --jobs or --scheduler, not both: the cluster's workers are its jobs")
    chosen_format(job, sources, destination)  # a wrong name is refused before the models are loaded

    bytes(30 << 20)  # once glibc has freed so large a block, it stops handing each batch's arrays back to the system
    opened = _open(job, destination, sources, (field, encoding), resume)
    with opened as sink, _progress(sources, destination, progress) as on_read:
        resumed_after = sink.counts["records"]
        if not scheduler:
            job.prepare()
        format, blocks = read_input(job, sources, destination, field, encoding, on_read)
        work = Work(job, format, destination, skip_bad)
        if format in TABLES:
            blocks = one_table(blocks, keep_mark=destination is not None)
        if format == "html":
            blocks = _small_enough_for_a_page(blocks)
        frame = ("[\n", "\n]\n", ",\n") if format == "json" else (*job.frame(), "")
        head, tail, between = (output.encode(text, destination) if text else b"" for text in frame)
        said: set[str] = set()
        batches = islice(_batches(blocks, job.batch_chars), sink.batches, None)
        is_large = sum(source.size or 0 for source in sources) > 2 * LARGE_CHARS
        with closing(_outcomes(work, batches, jobs, scheduler, is_large)) as outcomes:
            for data, counts, problems, notes, rows in outcomes:
                if report is not None:
                    report += rows
                log_skipped(problems)
                for note in notes:
                    if note not in said:
                        said.add(note)
                        logging.getLogger(__name__).warning("%s", note)
                if sink.counts["written"] and counts["written"]:
                    data = between + data
                sink.write(data if sink.batches else head + data, counts)
        if tail:
            sink.write(tail if sink.batches else head + tail, Counter())
    return Summary(sink.counts, time.perf_counter() - started, resumed_after)


def _small_enough_for_a_page(blocks: Iterable[Block | None]) -> Iterator[Block | None]:
    """Reads everything first, so that too much is refused before any work is done."""
    read, size = [], 0
    for block in filter(None, blocks):
        read.append(block)
        if (size := size + block.size) > page.MAX_CHARS:
            raise InputError(f"--format html takes at most {page.MAX_CHARS:,} characters; for more, use --format diff")
    return iter(read)


def _batches(blocks: Iterable[Block | None], chars: int) -> Iterator[list[Block] | None]:
    """Files always give the same batches, which resuming relies on. A pause (None) ends a batch early."""
    batch: list[Block] = []
    size = 0
    for block in blocks:
        if block:
            batch.append(block)
            size += block.size
        if batch and (block is None or size >= chars):
            yield batch
            batch, size = [], 0
        if block is None:
            yield None
    if batch:
        yield batch


def _outcomes(
    work: Work, batches: Iterator[list[Block] | None], jobs: int | None, scheduler: str | None, is_large: bool
) -> Generator[Outcome, None, None]:
    if scheduler:
        yield from workers.on_cluster(work, batches, scheduler)
        return
    # The first batches run here, so that kernels are compiled or loaded once, before any worker starts.
    count, done = jobs or usable_cores(), 0
    for batch in filter(None, batches):
        if count > 1 and done >= (work.job.batch_chars if jobs or is_large else LARGE_CHARS):
            on_gpu = work.job.on_gpu  # which does not survive a fork, and which a few threads keep busy
            spread = workers.on_threads if on_gpu or work.job.threaded else workers.in_processes
            yield from spread(work, chain([batch], batches), min(count, jobs or 4) if on_gpu else count)
            return
        context = copy_context()
        context.run(core_limit.set, jobs)
        yield context.run(work, batch)
        done += sum(block.size for block in batch)


def _open(
    job: Job, path: str | None, sources: Sequence[Source], reading_options: object, resume: bool
) -> AbstractContextManager[output.Stream]:
    model_files = job.model_files()
    output.check_not_input(path, [*(source.path for source in sources), *model_files])
    resumable = output.is_file(path) and all(source.size is not None for source in sources)
    if resume and not resumable:
        raise InputError("--resume needs files to read (not a pipe) and a file to write (-o)")
    convert = output.converter(path, job.added, sources)
    if path is None or not output.is_file(path):
        return output.streaming(path)
    signature = {
        "input": _digest([(source.status and _stamp(source.path), source.format) for source in sources]),
        "options": _digest((job, reading_options)),
        "model or release": _digest(list(map(_stamp, model_files))),
    }
    whole = promised_format(path) != "parquet" or any(source.format != "parquet" for source in sources)
    return output.drafting(path, signature, resumable=resumable, resume=resume, convert=convert, has_records=whole)


@contextmanager
def _progress(
    sources: Sequence[Source], destination: str | None, wanted: bool
) -> Iterator[Callable[[int], object] | None]:
    """A bar over the input's bytes, unless it would run into text on the same terminal."""
    typed = not all(source.status for source in sources) and sys.stdin.isatty()
    if not wanted or not sys.stderr.isatty() or typed or (destination is None and sys.stdout.isatty()):
        yield None
        return
    from tqdm import tqdm
    from tqdm.contrib.logging import logging_redirect_tqdm

    sizes = [source.size for source in sources]
    total = None if None in sizes else sum(filter(None, sizes))
    tqdm.monitor_interval = 0  # no thread, since workers are forked
    bar = tqdm(total=total, unit="B", unit_scale=True, delay=PROGRESS_AFTER_SECONDS, miniters=1, leave=False)
    with bar, logging_redirect_tqdm():
        yield bar.update


def _stamp(path: StrPath) -> tuple[str, int, int]:
    status = os.stat(path)
    return os.path.realpath(path), status.st_size, status.st_mtime_ns


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
