"""The main job: reducing each batch of records, and writing it in the format that was asked for."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lm.errors import InputError
from reducer.budget import LENGTHS
from reducer.formats.block import Block, Parsed, Reject
from reducer.formats.limits import Limit, LimitField
from reducer.formats.sources import DOCUMENTS, SUBSTATION, SUBTITLES
from reducer.formats.subtitles import SubtitleBlock
from reducer.formats.text import TextBlock
from reducer.jobs.job import (
    PACKAGE,
    WITH_COLUMNS,
    Done,
    Job,
    ParsedBlocks,
    files_of,
    formats_of,
    joined,
    loaded,
    name_notes,
    texts_of,
    with_columns,
)
from reducer.prose.styled import STYLED
from reducer.result import Result
from reducer.subtitles.cues import DEFAULT_EXTEND, ReducedCue, Screen
from reducer.subtitles.markup import shown_on_one_line
from reducer.text.wrapping import join
from reducer.views import report
from reducer.views.diff import diff

if TYPE_CHECKING:
    from reducer.api import Reducer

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
    limit_field: str | None = None
    keeps_shape = True

    @property
    def on_gpu(self) -> bool:
        from reducer.model.devices import gpu_in_use

        return self.device == "cuda" or gpu_in_use()

    @property
    def whole_files(self) -> bool:
        return self.limits.get("per") == "document"

    @property
    def added(self) -> dict[str, type]:
        columns: dict[str, type] = {"reduced": str, "risk": float, "status": str}
        for number in range(2, self.limits.get("alternatives", 1) + 1):
            columns |= {f"alternative_{number}": str, f"alternative_{number}_risk": float}
        return columns

    def parse(self, block: Block, reject: Reject) -> Parsed:
        parsed = block.parse(reject)
        if self.limit_field is None:
            return parsed
        return LimitField.beside(self.limit_field, self.limits).added(block, parsed, reject)

    def lengths(self) -> list[dict[str, Any]]:
        """The limits to reduce under, those that were asked for first."""
        return [self.limits]

    def show(self, batch: ParsedBlocks, versions: list[list[Any]]) -> Iterable[str]:
        """A page's part for the batch, given its results under each of the `lengths`."""
        raise NotImplementedError

    def model_files(self) -> list[Path]:
        return [*files_of(PACKAGE / "bundled", self.model, self.lm), *super().model_files()]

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
                counts.update([limit.unit for limit in self._own_limits(some) if limit.own])
            if output_format == "html":
                pieces += self.show(some, versions)
            elif isinstance(block, SubtitleBlock) and output_format in SUBTITLES:
                text, encoding = block.as_subtitles(results, output_format, notes)
                pieces.append(text)
            else:
                pieces += self._write(some, results, reductions, output_format, notes)
        return Done(joined(pieces), counts, notes, rows, encoding)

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
        texts, formats, limits = texts_of(batch), formats_of(batch), self._own_limits(batch)
        if not limits:
            return self.reducer().versions(texts, lengths, format=formats)
        rest = {name: value for name, value in lengths[0].items() if name not in LENGTHS}
        results = {}
        for unit in {limit.unit for limit in limits}:
            places = [at for at, limit in enumerate(limits) if limit.unit == unit]
            own = [rest | {unit: [limits[at].length for at in places]}, *lengths[1:]]
            versions = self.reducer().versions([texts[at] for at in places], own)
            results[unit] = zip(*versions, strict=True)
        return list(map(list, zip(*[next(results[limit.unit]) for limit in limits], strict=True)))

    def _own_limits(self, batch: ParsedBlocks) -> list[Limit]:
        return [limit for _, parsed in batch for column in parsed.columns[1:] for limit in column]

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
            if count > 1 and output_format != "jsonl" and {*block.formats(parsed)} & {*DOCUMENTS.values(), STYLED}:
                raise InputError("--alternatives cannot be written into a document; give --format jsonl")
            if output_format == "jsonl":
                additions = [_record(result, "alternatives" in self.limits) for result in own]
                notes += name_notes(block, parsed, chain(*additions[:1]))
                yield block.as_jsonl(parsed, additions)
            elif output_format == "diff":
                for text, result in zip(parsed.columns[0], own, strict=True):
                    show = functools.partial(self._diff, text, isinstance(block, TextBlock) and count == 1)
                    yield (show(result) if count == 1 else _side_by_side(result, show)) + "\n"
            elif output_format in WITH_COLUMNS:
                columns = dict(zip(self.added, _columns(own, texts, count), strict=True))
                yield with_columns(block, parsed, columns, output_format, notes)
            else:
                yield block.as_text(parsed, texts if count == 1 else list(map(_side_by_side, own)))

    def _diff(self, text: str, lines: bool, result: Result) -> str:
        return diff(text, result.cuts, colour=self.colour, lines=lines)

    def reducer(self) -> "Reducer":
        from reducer.api import Reducer

        how = self.model, self.method, self.lm, self.device, self.effort
        return loaded(Reducer.load, *how, paths=[self.model, self.lm])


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


def _columns(results: list[Result], reductions: list[str], count: int) -> Iterator[list[Any]]:
    yield from (reductions, [result.risk for result in results], [result.status for result in results])
    for number in range(1, count):
        others = [result.alternatives[number : number + 1] for result in results]
        yield [other[0].text if other else None for other in others]
        yield [other[0].risk if other else None for other in others]
