"""What is done to each batch of records. A job is small and can be pickled."""

import functools
import os
import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from lm.base.files import plain_suffix
from lm.errors import InputError
from reducer.formats.block import Block, Columns, Parsed, Reject
from reducer.formats.sources import SUBTITLES, TABLES, TEXTS, WRITERS, Source

PACKAGE = Path(__file__).parent.parent

ParsedBlocks = Sequence[tuple[Block, Parsed]]
WITH_COLUMNS = (*TABLES, *WRITERS)  # the outputs in which a record gains only plain cells
Model = TypeVar("Model")

_loading = threading.Lock()  # a Dask worker runs batches on several threads


class Done(NamedTuple):
    text: str | bytes
    counts: Counter[str]  # for the summary
    notes: Sequence[str] = ()
    rows: Sequence[list[str]] = ()  # of a report
    encoding: str = "utf-8"


class Job(ABC):
    lines: bool  # each line is one sentence, so hard-wrapped paragraphs are not joined
    format: str | None  # of the output, if the user chose one
    keeps_shape = False  # it writes text with its lines and markup
    keeps_bytes = False  # it writes text as it came, so with its byte-order mark
    limit_field: str | None = None
    batch_chars = 80_000
    threaded = False  # it does so little in Python that sending a batch to a process would cost more than the GIL

    @property
    def whole_files(self) -> bool:
        """Whether a file of plain text is one record."""
        return False

    @property
    def on_gpu(self) -> bool:
        return False

    @property
    def added(self) -> dict[str, type]:
        """The columns that a table gains."""
        return {}

    def parse(self, block: Block, reject: Reject) -> Parsed:
        return block.parse(reject)

    def usual_format(self, sources: Sequence[Source], destination: str | None) -> str | None:
        """The output's format where the user chose none. None stands for the input's own."""
        for source in sources[1:]:
            check_alike(sources[0], source)
        return None

    def frame(self) -> tuple[str, str]:
        """What is written before the first record and after the last."""
        return "", ""

    def model_files(self) -> list[Path]:
        """The files on which the results depend, apart from the input."""
        return [PACKAGE / "__init__.py"]  # any upgrade writes it again

    @abstractmethod
    def prepare(self) -> None:
        """Load what is needed, so that a fault shows before any input is read."""

    @abstractmethod
    def __call__(self, batch: ParsedBlocks, output_format: str) -> Done: ...


@dataclass(frozen=True)
class Segmenting(Job):
    tags: bool = False
    lines: bool = False
    format: str | None = None
    threaded = True

    def usual_format(self, sources: Sequence[Source], destination: str | None) -> str | None:
        return text_unless_records(sources, destination)

    @property
    def added(self) -> dict[str, type]:
        return {"segmented": str}

    def prepare(self) -> None:
        from reducer.text.segmenting import segment

        segment(["a"], tags=self.tags)

    def __call__(self, batch: ParsedBlocks, output_format: str) -> Done:
        from reducer.text.segmenting import segment

        segmented = segment(texts_of(batch), tags=self.tags, lines=self.lines)
        output = "".join(segmented)
        counts = Counter(sentences=output.count("\n"))
        if output_format != "jsonl" and output_format not in WITH_COLUMNS:
            if self.lines:  # a line out for each line in, blank ones too
                output = "".join([sentences or "\n" for sentences in segmented])
            return Done(output, counts)
        notes: list[str] = []
        pieces, remaining = [], iter(segmented)
        for block, parsed in batch:
            own = [sentences.removesuffix("\n") for sentences in islice(remaining, len(parsed.records))]
            pieces.append(with_columns(block, parsed, {"segmented": own}, output_format, notes))
        return Done(joined(pieces), counts, notes)


def text_unless_records(sources: Sequence[Source], destination: str | None) -> str | None:
    formats = {source.format for source in sources}
    return "text" if len(formats) > 1 or formats & {*SUBTITLES} or plain_suffix(destination or "") == ".txt" else None


def with_columns(block: Block, parsed: Parsed, columns: Columns, output_format: str, notes: list[str]) -> Any:
    notes += name_notes(block, parsed, columns)
    return block.with_columns(parsed, columns, output_format)


def joined(pieces: Sequence[Any]) -> str | bytes:
    """Text, or the bytes of a draft."""
    return pieces[0][:0].join(pieces) if pieces else ""


def files_of(*paths: str | Path | None) -> list[Path]:
    """Those of models, each a file or a folder."""
    found = [file for path in filter(None, paths) for file in (Path(path), *sorted(Path(path).rglob("*")))]
    return [file for file in found if file.is_file()]


def loaded(load: Callable[..., Model], *arguments: object, paths: Iterable[str | None]) -> Model:
    """What `load` makes of the files at `paths`, once in each process."""
    # A cluster's workers outlive a run, and a model may be trained again under the same name meanwhile.
    changed = max(map(os.path.getmtime, files_of(*paths)), default=0.0)
    with _loading:
        return _load(load, arguments, changed)


@functools.lru_cache(maxsize=1)
def _load(load: Callable[..., Any], arguments: tuple[object, ...], changed: float) -> Any:
    return load(*arguments)


def check_alike(first: Source, other: Source) -> None:
    """Refuse inputs that cannot make one output in their own format."""
    formats = {first.format, other.format}
    if len(formats) > 1 and formats != {"json", "jsonl"} and not formats <= {*TEXTS}:
        advice = "choose one output with --format text or --format jsonl"
        raise InputError(f"{first.name} is {first.format} but {other.name} is {other.format}; {advice}")
    if other.format in SUBTITLES:
        raise InputError(
            f"{first.name} and {other.name} cannot share one file; reduce them one at a time, or name a folder with -o"
        )


def name_notes(block: Block, parsed: Parsed, names: Iterable[str]) -> list[str]:
    pairs = dict.fromkeys(block.numbered(parsed, list(names)))
    return [f"the input's own {name!r} is kept, and the new one is named {new!r}" for name, new in pairs]


def formats_of(batch: ParsedBlocks) -> list[str]:
    return list(chain.from_iterable(block.formats(parsed) for block, parsed in batch))


def texts_of(batch: ParsedBlocks) -> list[str]:
    return list(chain.from_iterable(parsed.columns[0] for _, parsed in batch))
