"""What is done to each batch of records: reducing, or segmenting. A job is small and can be pickled."""

import functools
import os
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from lm.errors import InputError
from reducer.corpus.formats.block import Block, Parsed
from reducer.corpus.formats.table import TableBlock
from reducer.corpus.sources import Source

if TYPE_CHECKING:
    from reducer.api import Reducer

_PACKAGE = Path(__file__).parent.parent
_loading = threading.Lock()  # a Dask worker runs batches on several threads

Batch = Sequence[tuple[Block, Parsed]]


class Job(Protocol):
    @property
    def lines(self) -> bool:
        """Each line is one sentence, so hard-wrapped paragraphs are not joined."""

    @property
    def on_gpu(self) -> bool: ...

    @property
    def threaded(self) -> bool:
        """It does so little in Python that sending a batch to a process would cost more than sharing the GIL."""

    def output_format(self, sources: Sequence[Source]) -> str:
        """One of "text", "jsonl" and "table"."""

    def model_files(self) -> list[Path]:
        """The files on which the results depend, apart from the input."""

    def prepare(self) -> None:
        """Load what is needed, so that a fault shows before any input is read."""

    def __call__(self, batch: Batch, output_format: str) -> tuple[str, Counter[str]]:
        """The batch's output, and counts for the summary."""


@dataclass(frozen=True)
class Reducing:
    limits: dict[str, Any] = field(default_factory=dict)  # the options of `Reducer.reduce`, but for `lines`
    lines: bool = False
    format: str | None = None  # that of the input, if None
    method: str = "viterbi"
    model: str | None = None
    lm: str | None = None
    device: str = "auto"
    threaded = False

    @property
    def on_gpu(self) -> bool:
        if self.method != "pointer":
            return False
        from reducer.pointer.devices import choose_backend

        return choose_backend(self.device) is not choose_backend("cpu")

    def output_format(self, sources: Sequence[Source]) -> str:
        if self.format:
            return self.format
        for source in sources:
            if source.format != sources[0].format:
                raise InputError(
                    f"{sources[0].name} is {sources[0].format} but {source.name} is {source.format}; "
                    "choose one output with --format text or --format jsonl"
                )
        return "table" if sources[0].format in ("csv", "tsv") else sources[0].format

    def model_files(self) -> list[Path]:
        return [*_files(_PACKAGE / "bundled"), *_files(self.model), *_files(self.lm), _PACKAGE / "__init__.py"]

    def prepare(self) -> None:
        self._reducer()

    def __call__(self, batch: Batch, output_format: str) -> tuple[str, Counter[str]]:
        texts = _texts(batch)
        results = list(self._reducer().reduce_many(texts, lines=self.lines, **self.limits))
        reductions = [result.text for result in results]
        counts = Counter(chain.from_iterable([result.statuses for result in results]))
        counts.update(
            sentences=counts.total(), characters=sum(map(len, texts)), characters_kept=sum(map(len, reductions))
        )

        pieces = []
        rest: Any = (result.record() for result in results) if output_format == "jsonl" else iter(reductions)
        for block, parsed in batch:
            own = list(islice(rest, len(parsed.records)))
            if output_format == "jsonl":
                pieces.append(block.as_jsonl(parsed, own))
            elif output_format == "table" and isinstance(block, TableBlock):
                pieces.append(block.as_table(parsed, own))
            else:
                pieces.append(block.as_text(parsed, own))
        return "".join(pieces), counts

    def _reducer(self) -> "Reducer":
        # A cluster's workers outlive a run, and a model may be trained again under the same name meanwhile.
        changed = max(map(os.path.getmtime, [*_files(self.model), *_files(self.lm)]), default=0.0)
        with _loading:
            return _load(self.model, self.method, self.lm, self.device, changed)


@dataclass(frozen=True)
class Segmenting:
    tags: bool = False
    lines: bool = False
    on_gpu = False
    threaded = True

    def output_format(self, sources: Sequence[Source]) -> str:
        return "text"

    def model_files(self) -> list[Path]:
        return [_PACKAGE / "__init__.py"]  # any upgrade writes it again

    def prepare(self) -> None:
        from reducer.text.segmenting import segment

        segment(["a"], tags=self.tags)

    def __call__(self, batch: Batch, output_format: str) -> tuple[str, Counter[str]]:
        from reducer.text.segmenting import segment

        segmented = segment(_texts(batch), tags=self.tags, lines=self.lines)
        output = "".join(segmented)
        counts = Counter(sentences=output.count("\n"))
        if self.lines:  # a line out for each line in, blank ones too
            output = "".join([sentences or "\n" for sentences in segmented])
        return output, counts


@functools.lru_cache(maxsize=1)
def _load(model: str | None, method: str, lm: str | None, device: str, changed: float) -> "Reducer":
    from reducer.api import Reducer

    return Reducer.load(model=model, method=method, lm=lm, device=device)


def _texts(batch: Batch) -> list[str]:
    return list(chain.from_iterable(parsed.columns[0] for _, parsed in batch))


def _files(path: str | Path | None) -> list[Path]:
    found = [] if path is None else [Path(path), *sorted(Path(path).rglob("*"))]
    return [file for file in found if file.is_file()]
