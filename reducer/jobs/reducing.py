"""The main job: reducing each batch of records, and writing it in the format that was asked for."""

import functools
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lm.errors import InputError
from reducer.formats.sources import DOCUMENTS, SUBSTATION, SUBTITLES, TABLES
from reducer.formats.subtitles import SubtitleBlock
from reducer.formats.table import TableBlock
from reducer.formats.text import TextBlock
from reducer.jobs.job import PACKAGE, Done, Job, ParsedBlocks, formats_of, name_notes, texts_of
from reducer.result import Result
from reducer.subtitles.cues import DEFAULT_EXTEND, ReducedCue, Screen
from reducer.subtitles.markup import shown_on_one_line
from reducer.text.wrapping import join
from reducer.views import report
from reducer.views.diff import diff

if TYPE_CHECKING:
    from reducer.api import Reducer

_loading = threading.Lock()  # a Dask worker runs batches on several threads
_ON_SCREEN = tuple(vars(Screen()))


@dataclass(frozen=True)
class Reducing(Job):
    limits: dict[str, Any] = field(default_factory=dict)  # the options of `Reducer.reduce_cues`, but for `lines`
    lines: bool = False
    format: str | None = None  # that of the input, if None
    method: str = "viterbi"
    model: str | None = None
    lm: str | None = None
    device: str = "auto"
    effort: str = "auto"
    colour: bool = False  # the output is a terminal that shows it
    reports: bool = False
    keeps_shape = True

    @property
    def on_gpu(self) -> bool:
        if self.method != "pointer":
            return False
        from reducer.pointer.devices import choose_backend

        return choose_backend(self.device) is not choose_backend("cpu")

    @property
    def whole_files(self) -> bool:
        return self.limits.get("per") == "document"

    def lengths(self) -> list[dict[str, Any]]:
        """The limits to reduce under, those that were asked for first."""
        return [self.limits]

    def show(self, batch: ParsedBlocks, versions: list[list[Any]]) -> Iterable[str]:
        """A page's part for the batch, given its results under each of the `lengths`."""
        raise NotImplementedError

    def model_files(self) -> list[Path]:
        return [*_files(PACKAGE / "bundled"), *_files(self.model), *_files(self.lm), *super().model_files()]

    def prepare(self) -> None:
        self.reducer()

    def __call__(self, batch: ParsedBlocks, output_format: str) -> Done:
        pieces: list[str] = []
        counts: Counter[str] = Counter()
        notes: list[str] = []
        rows, encoding = [], "utf-8"
        # Subtitles are reduced a file at a time, and other blocks together.
        for _, blocks in groupby(batch, lambda pair: isinstance(pair[0], SubtitleBlock) and id(pair[0])):
            some = list(blocks)
            (block, parsed), texts = some[0], texts_of(some)
            versions = self._reduce(some, self.lengths(), output_format)
            results = versions[0]
            reductions = list(map(plain, results)) if isinstance(block, SubtitleBlock) else [r.text for r in results]
            counts.update(characters=sum(map(len, texts)), characters_kept=sum(map(len, reductions)))
            if isinstance(block, SubtitleBlock):
                counts.update([cue.status for cue in results])
                counts.update([action for cue in results for action in cue.actions], cues=len(results))
                pairs = zip(parsed.records, results, strict=True)
                notes += [
                    f"{block.place(record)}: {cue.problem}" for record, cue in pairs if cue.problem
                ] + block.strays
                rows += report.rows(block.name, parsed.records, results) if self.reports else []
            elif self.reports:
                raise InputError("--report is for subtitles; for text, see --format diff")
            else:
                statuses = Counter(chain.from_iterable([result.statuses for result in results]))
                counts.update(statuses, sentences=statuses.total())
            if output_format == "html":
                pieces += self.show(some, versions)
            elif isinstance(block, SubtitleBlock) and output_format in SUBTITLES:
                text, encoding = block.as_subtitles(results, output_format, notes)
                pieces.append(text)
            else:
                pieces += self._write(some, results, reductions, output_format, notes)
        return Done("".join(pieces), counts, notes, rows, encoding)

    def _reduce(self, batch: ParsedBlocks, lengths: list[dict[str, Any]], output_format: str) -> list[Any]:
        (block, parsed), lengths = batch[0], [limits | {"lines": self.lines} for limits in lengths]
        if isinstance(block, SubtitleBlock):
            cues, step = [record.cue for record in parsed.records], 0.001
            if {block.format, output_format} & {*SUBSTATION}:
                step = 0.01
            if output_format in SUBSTATION and block.format not in SUBSTATION:  # fit them as they will be written
                cues = [cue._replace(start=round(cue.start, 2), end=round(cue.end, 2)) for cue in cues]
            return self.reducer().cue_versions(cues, [_in_a_file(limits, step) for limits in lengths])
        for name in _ON_SCREEN:
            if name in self.limits:
                raise InputError(
                    f"--{name.replace('_', '-')} is for SRT, WebVTT or ASS subtitles; for text, see --max-chars"
                )
        return self.reducer().versions(texts_of(batch), lengths, format=formats_of(batch))

    def _write(
        self, batch: ParsedBlocks, results: list[Any], reductions: list[str], output_format: str, notes: list[str]
    ) -> Iterator[str]:
        count = self.limits.get("alternatives", 1)
        remaining, remaining_texts = iter(results), iter(reductions)
        for block, parsed in batch:
            own, texts = (
                list(islice(remaining, len(parsed.records))),
                list(islice(remaining_texts, len(parsed.records))),
            )
            if count > 1 and output_format != "jsonl" and {*block.formats(parsed)} & {*DOCUMENTS.values()}:
                raise InputError("--alternatives cannot be written into a document; give --format jsonl")
            if output_format == "jsonl":
                additions = [_record(result, "alternatives" in self.limits) for result in own]
                notes += name_notes(block, parsed, chain(*additions[:1]))
                yield block.as_jsonl(parsed, additions)
            elif output_format == "diff":
                for text, result in zip(parsed.columns[0], own, strict=True):
                    show = functools.partial(self._diff, text, isinstance(block, TextBlock) and count == 1)
                    yield (show(result) if count == 1 else _side_by_side(result, show)) + "\n"
            elif isinstance(block, TableBlock) and output_format in TABLES:
                columns = _columns(own, count, block.number_cell)
                notes += name_notes(block, parsed, columns)
                yield block.as_table(parsed, columns)
            else:
                yield block.as_text(parsed, texts if count == 1 else list(map(_side_by_side, own)))

    def _diff(self, text: str, lines: bool, result: Result) -> str:
        return diff(text, result.cuts, colour=self.colour, lines=lines)

    def reducer(self) -> "Reducer":
        # A cluster's workers outlive a run, and a model may be trained again under the same name meanwhile.
        changed = max(map(os.path.getmtime, [*_files(self.model), *_files(self.lm)]), default=0.0)
        with _loading:
            return _load(self.model, self.method, self.lm, self.device, self.effort, changed)


def _in_a_file(limits: dict[str, Any], time_step: float) -> dict[str, Any]:
    """The command writes whole cues, so unlike a caller of `reduce_cues` it need not ask before they change."""
    extend = DEFAULT_EXTEND if "max_cps" in limits else 0
    return {"extend": extend, "move_words": True, "rewrap": limits.get("ratio") != 1, "time_step": time_step} | limits


def plain(cue: ReducedCue) -> str:
    return shown_on_one_line(cue.text)


def _record(result: Result | ReducedCue, alternatives: bool) -> dict[str, Any]:
    if isinstance(result, Result):
        return result.record(alternatives=alternatives)
    record = {"reduced": plain(result), "cuts": result.cuts, "status": result.status, "risk": result.risk}
    return record | {"new_end": result.end, "actions": result.actions}


def _side_by_side(result: Result, show: Callable[[Result], str] = attrgetter("text")) -> str:
    return "\t".join([f"{join(show(each))}\t{each.risk:.4f}" for each in result.alternatives])


def _columns(results: list[Result], count: int, show_risk: Callable[[float], str]) -> dict[str, list[str]]:
    columns = {
        "reduced": [result.text for result in results],
        "risk": [show_risk(result.risk) for result in results],
        "status": [result.status for result in results],
    }
    for number in range(2, count + 1):
        others = [result.alternatives[number - 1 : number] for result in results]
        columns[f"alternative_{number}"] = [other[0].text if other else "" for other in others]
        columns[f"alternative_{number}_risk"] = [show_risk(other[0].risk) if other else "" for other in others]
    return columns


@functools.lru_cache(maxsize=1)
def _load(model: str | None, method: str, lm: str | None, device: str, effort: str, changed: float) -> "Reducer":
    from reducer.api import Reducer

    return Reducer.load(model=model, method=method, lm=lm, device=device, effort=effort)


def _files(path: str | Path | None) -> list[Path]:
    found = [] if path is None else [Path(path), *sorted(Path(path).rglob("*"))]
    return [file for file in found if file.is_file()]
