"""What is done to each batch of records. A job is small and can be pickled."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from reducer.formats.block import Block, Parsed
from reducer.formats.sources import Source

PACKAGE = Path(__file__).parent.parent

ParsedBlocks = Sequence[tuple[Block, Parsed]]


class Done(NamedTuple):
    text: str
    counts: Counter[str]  # for the summary
    notes: Sequence[str] = ()


class Job(ABC):
    lines: bool  # each line is one sentence, so hard-wrapped paragraphs are not joined
    threaded = False  # it does so little in Python that sending a batch to a process would cost more than the GIL

    @property
    def on_gpu(self) -> bool:
        return False

    def output_format(self, sources: Sequence[Source]) -> str:
        return "text"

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
    threaded = True

    def prepare(self) -> None:
        from reducer.text.segmenting import segment

        segment(["a"], tags=self.tags)

    def __call__(self, batch: ParsedBlocks, output_format: str) -> Done:
        from reducer.text.segmenting import segment

        segmented = segment(texts_of(batch), tags=self.tags, lines=self.lines)
        output = "".join(segmented)
        counts = Counter(sentences=output.count("\n"))
        if self.lines:  # a line out for each line in, blank ones too
            output = "".join([sentences or "\n" for sentences in segmented])
        return Done(output, counts)


def texts_of(batch: ParsedBlocks) -> list[str]:
    return list(chain.from_iterable(parsed.columns[0] for _, parsed in batch))
