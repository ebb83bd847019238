"""What is done to each batch of records. A job is small and can be pickled."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from lm.base.files import plain_suffix
from lm.errors import InputError
from reducer.formats.block import Block, Parsed
from reducer.formats.sources import SUBTITLES, TABLES, TEXTS, Source
from reducer.formats.table import TableBlock

PACKAGE = Path(__file__).parent.parent

ParsedBlocks = Sequence[tuple[Block, Parsed]]


class Done(NamedTuple):
    text: str
    counts: Counter[str]  # for the summary
    notes: Sequence[str] = ()
    rows: Sequence[list[str]] = ()  # of a report
    encoding: str = "utf-8"


class Job(ABC):
    lines: bool  # each line is one sentence, so hard-wrapped paragraphs are not joined
    format: str | None  # of the output, if the user chose one
    keeps_shape = False  # it writes text with its lines and markup
    threaded = False  # it does so little in Python that sending a batch to a process would cost more than the GIL

    @property
    def whole_files(self) -> bool:
        """Whether a file of plain text is one record."""
        return False

    @property
    def on_gpu(self) -> bool:
        return False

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
        formats = {source.format for source in sources}
        return (
            "text" if len(formats) > 1 or formats & {*SUBTITLES} or plain_suffix(destination or "") == ".txt" else None
        )

    def prepare(self) -> None:
        from reducer.text.segmenting import segment

        segment(["a"], tags=self.tags)

    def __call__(self, batch: ParsedBlocks, output_format: str) -> Done:
        from reducer.text.segmenting import segment

        segmented = segment(texts_of(batch), tags=self.tags, lines=self.lines)
        output = "".join(segmented)
        counts = Counter(sentences=output.count("\n"))
        if output_format != "jsonl" and output_format not in TABLES:
            if self.lines:  # a line out for each line in, blank ones too
                output = "".join([sentences or "\n" for sentences in segmented])
            return Done(output, counts)
        pieces, notes, remaining = [], [], iter(segmented)
        for block, parsed in batch:
            own = [sentences.removesuffix("\n") for sentences in islice(remaining, len(parsed.records))]
            notes += name_notes(block, parsed, ["segmented"])
            if isinstance(block, TableBlock) and output_format in TABLES:
                pieces.append(block.as_table(parsed, {"segmented": own}))
            else:
                pieces.append(block.as_jsonl(parsed, [{"segmented": text} for text in own]))
        return Done("".join(pieces), counts, notes)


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
