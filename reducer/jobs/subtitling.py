"""The runs that only subtitles have: a folder of them at once, a check, and the report of either."""

import logging
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from lm.base.files import locate, plain_suffix, writing
from lm.base.threads import usable_cores
from lm.errors import InputError
from reducer.formats.block import refuse
from reducer.formats.naming import promised_format
from reducer.formats.output import check_not_input, encode, is_file
from reducer.formats.reading import open_source
from reducer.formats.sources import (
    FORMATS,
    STANDARD_STREAM,
    SUBTITLES,
    Source,
    find_sources,
    find_subtitles,
    holds_only_subtitles,
)
from reducer.formats.subtitles import SubtitleBlock, read_block
from reducer.jobs import workers
from reducer.jobs.reducing import Reducing
from reducer.jobs.running import Outcome, Summary, Work
from reducer.subtitles.cues import split_options
from reducer.text.controls import visible
from reducer.views import report

Rows = list[list[str]]

log = logging.getLogger(__name__)


@contextmanager
def reporting(path: str | None, inputs: Sequence[str], output: str | None, *, resume: bool) -> Iterator[Rows]:
    """Collects the report's rows. A path that cannot be written is refused before any work is done."""
    rows: Rows = []
    if path is None:
        yield rows
        return
    if promised_format(path) != "csv":
        raise InputError(f"--report {path}: a report is CSV; end its name with .csv")
    if resume:
        raise InputError("--resume would leave earlier cues out of --report; give only one")
    check_not_input(path, [name for name in inputs or [STANDARD_STREAM] if not os.path.isdir(name)])
    if output and os.path.realpath(output) == os.path.realpath(path):
        raise InputError(f"{path}: is both the output and the report; give each its own name")
    if output and os.path.realpath(output) == os.path.dirname(os.path.realpath(path)):
        Path(output).mkdir(parents=True, exist_ok=True)
    with writing(path) as stream:
        yield rows
        stream.write(encode(report.as_csv(rows), None))


def check(job: Reducing, paths: Sequence[str], rows: Rows, show: Callable[[str], object], **how: Any) -> int:
    """Show each cue that breaks a limit, and return how many things there are to mend."""
    from reducer.subtitles.fitting import find_problems
    from reducer.subtitles.limits import Limits

    _refuse_with("--check", output=how["output"], format=job.format, ratio=job.limits.get("ratio"), **_spread(how))
    limits, count = Limits(*split_options(job.limits)), 0
    for source, _ in _sources(paths, how["input_format"]):
        try:
            block = _read(source, how["encoding"])
            records = block.parse(refuse).records
        except InputError as error:
            log.error("%s", error)
            count += 1
            continue
        results = find_problems([record.cue for record in records], limits)
        pairs = zip(records, results, strict=True)
        for problem in [f"{block.place(record)}: {cue.problem}" for record, cue in pairs if cue.problem] + block.strays:
            show(visible(problem))
            count += 1
        rows += report.rows(block.name, records, results)
    return count


def wants_folder(job: Reducing, paths: Sequence[str], output: str | None, input_format: str | None) -> bool:
    """Whether these are subtitles, each of which gets an output of its own."""
    folders = [path for path in paths if os.path.isdir(path)]
    only_cues = job.reports or "max_cps" in job.limits or input_format in SUBTITLES
    are_subtitles = bool(paths) and all(
        only_cues or (holds_only_subtitles(path) if path in folders else plain_suffix(path)[1:] in SUBTITLES)
        for path in paths
    )
    if output is not None and (os.path.isdir(output) or not os.path.basename(output)):
        if not (are_subtitles and output):
            raise InputError(f"-o {output!r} must name a file, not a directory; only subtitles are written to one")
        return True
    suffix = plain_suffix(output or "")
    names_a_file = not is_file(output) or output == STANDARD_STREAM or (suffix and suffix in FORMATS)
    if are_subtitles and (folders or len(paths) > 1) and not (job.format or names_a_file or promised_format(output)):
        return True
    if are_subtitles and folders and not (only_cues and not all(map(find_subtitles, folders))):
        raise InputError(f"{folders[0]}: a folder of subtitles is written to a folder; name one with -o")
    return False


def fit_folder(job: Reducing, paths: Sequence[str], rows: Rows, *, output: str, **how: Any) -> tuple[Summary, int]:
    """Write each file under its own name. One that cannot be read stops no other; their number is returned too."""
    started = time.perf_counter()
    _refuse_with("a folder of output", format=job.format, **_spread(how))
    if os.path.exists(output) and not os.path.isdir(output):
        raise InputError(f"{output}: is a file, but several subtitles need a folder")
    files = _destinations(_sources(paths, how["input_format"], skipping=output), output)
    job.prepare()
    work, count = _FileWork(job, how["encoding"]), min(how["jobs"] or usable_cores(), len(files) - 1)
    # The first runs here, so that kernels are compiled or loaded once, before any worker starts.
    spread = workers.on_threads if job.on_gpu else workers.in_processes
    rest = spread(work, files[1:], count) if count > 1 else map(work, files[1:])
    counts: Counter[str] = Counter()
    for (_, destination), outcome in zip(files, chain(map(work, files[:1]), rest), strict=True):
        if isinstance(outcome, InputError):
            log.error("%s", outcome)
            continue
        Path(destination).parent.mkdir(parents=True, exist_ok=True)
        with writing(destination, packed=True) as stream:
            stream.write(outcome.data)
        for note in outcome.notes:
            log.warning("%s", note)
        counts.update(outcome.counts, files=1)
        rows += outcome.rows
    return Summary(counts, time.perf_counter() - started, 0), len(files) - counts["files"]


@dataclass(frozen=True)
class _FileWork:
    job: Reducing
    encoding: str

    def __call__(self, file: tuple[Source, str]) -> Outcome | InputError:
        source, destination = file
        try:
            block = _read(source, self.encoding)
            block.parse(refuse)
        except InputError as error:
            return error
        return Work(self.job, block.format, destination, skip_bad=False)([block])


def _read(source: Source, encoding: str) -> SubtitleBlock:
    opened = open_source(source, "text", encoding)
    if opened.format not in SUBTITLES:
        raise InputError(f"{source.name}: is not SRT, WebVTT or ASS subtitles")
    return read_block(opened.reader, opened.arrivals)


def _sources(paths: Sequence[str], input_format: str | None, skipping: str = "") -> list[tuple[Source, str]]:
    """Each file, and its name in a folder of output. An earlier run's output, inside a folder, is not read again."""
    found, folders = [], sum(map(os.path.isdir, paths))
    for path in paths or [STANDARD_STREAM]:
        if not os.path.isdir(path):
            found.append((find_sources(path, input_format)[0], os.path.basename(path)))
            continue
        files, folder, skipped = find_subtitles(path), Path(path).resolve(), Path(skipping).resolve()
        if skipping and folder in skipped.parents:
            files = [file for file in files if skipped not in Path(file).resolve().parents]
        if not files:
            raise InputError(f"{path}: holds no .srt, .vtt, .ass or .ssa file")
        prefix = folder.name if folders > 1 else ""
        found += [(each, os.path.join(prefix, os.path.relpath(each.path, path))) for each in find_sources(files)]
    return found


def _destinations(sources: list[tuple[Source, str]], folder: str) -> list[tuple[Source, str]]:
    inputs = {os.path.realpath(source.path) for source, _ in sources}
    taken: dict[str, Source] = {}
    for source, name in sources:
        destination = os.path.join(folder, name)
        if source.status is None:
            raise InputError("standard input has no name to be written under; give -o a file")
        if os.path.exists(destination) and str(locate(destination)) in inputs:
            raise InputError(f"{destination}: is both an input and the output; write to another folder")
        if taken.setdefault(destination, source) is not source:
            raise InputError(f"{taken[destination].name} and {source.name} would both be written to {destination}")
    return [(source, destination) for destination, source in taken.items()]


def _spread(how: dict[str, Any]) -> dict[str, Any]:
    return {name: how[name] for name in ("resume", "scheduler")}


def _refuse_with(run: str, **options: object) -> None:
    for name in filter(options.get, options):
        raise InputError(f"--{name} does not go with {run}")
