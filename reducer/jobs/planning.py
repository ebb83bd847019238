"""Settling a run's output format, from the options, the output's name and what the input turns out to be."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from lm.base.files import plain_suffix
from lm.errors import InputError
from reducer.formats.block import Block
from reducer.formats.naming import JSON_FORMATS, check_name, promised_format
from reducer.formats.output import is_file
from reducer.formats.reading import Opened, blocks_of, open_source
from reducer.formats.sniffing import NAMELESS_TABLE
from reducer.formats.sources import SUBTITLES, TABLES, TEXTS, WRITERS, Source
from reducer.jobs.job import Job, check_alike

_WRITTEN_AS = {"parquet": "jsonl", "xlsx": "csv"}  # unless the output's name says otherwise


def chosen_format(job: Job, sources: Sequence[Source], destination: str | None) -> str | None:
    """The format as far as it is known before anything is read. None stands for the input's own."""
    promised = promised_format(destination)
    # Many a .json file has a record on each line, and such a file keeps its form.
    like_input = promised == "json" and all(plain_suffix(source.path) == ".json" for source in sources)
    if like_input and job.format in (None, "jsonl"):
        return job.format
    typed = all(source.format in _WRITTEN_AS for source in sources)
    can_be_any = promised in (*JSON_FORMATS, *WRITERS) or (typed and promised in TABLES)
    format = job.format or (promised if can_be_any else job.usual_format(sources, destination))
    if typed and not format:
        format = _WRITTEN_AS[sources[0].format]
    if format:
        check_name(destination, format)
    return format


def read_input(
    job: Job,
    sources: Sequence[Source],
    destination: str | None,
    field: str,
    encoding: str,
    on_read: Callable[[int], object] | None,
) -> tuple[str, Iterator[Block | None]]:
    """The output's format and the input's blocks. It waits for the first lines."""
    chosen = chosen_format(job, sources, destination)
    only_text = all(source.format in TEXTS for source in sources)
    serving = bool(job.limit_field) and chosen in (None, "jsonl") and not is_file(destination)
    # A Parquet file is made from its input's own columns at the end, so they need not be read now.
    others = [*filter(None, [job.limit_field])] if chosen in ("text", "diff", "parquet") else None

    def opened(source: Source) -> Opened:
        found = open_source(source, field, encoding, on_read, serving=serving)
        if found.format == NAMELESS_TABLE:
            raise InputError(
                f"{source.name}: looks like a table with no column {field!r}; "
                "name the column with --field, or give --input-format text"
            )
        if found.format in TEXTS and field != "text" and only_text:
            raise InputError(f"--field {field}: {source.name} is read as plain text; see --input-format")
        return found

    rest = enumerate(map(opened, sources), 1)
    place, first = next((count, each) for count, each in rest if not each.empty or count == len(sources))
    if not chosen and {first.format, promised_format(destination)} != {*JSON_FORMATS}:
        check_name(destination, first.format)

    def blocks() -> Iterator[Block | None]:
        for count, each in chain([(place, first)], rest):
            if not chosen and each is not first and not each.empty:
                check_alike(first.reader.source, each.reader.source)
            followed, shaped = count < len(sources), job.keeps_shape
            found = blocks_of(
                each,
                [field],
                unwrap=not job.lines,
                followed=followed,
                shaped=shaped,
                marks=marks,
                whole=job.whole_files,
                others=others,
            )
            for block in found:
                if block:
                    block.source = each.reader.source
                yield block

    marks = len(sources) == 1 and (job.keeps_bytes or (job.keeps_shape and destination is not None))
    marks |= chosen == "html"  # the page gives each file back by itself
    if not chosen and first.format in SUBTITLES and promised_format(destination) in SUBTITLES:
        return promised_format(destination) or first.format, blocks()
    # As an output, "html" is the page of cuts.
    return chosen or ("text" if first.format in TEXTS else first.format), blocks()
