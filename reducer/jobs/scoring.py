"""The job behind `reduce score`: each record's perplexity, and keeping those within the thresholds."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np

from lm.base.files import plain_suffix
from lm.errors import InputError
from lm.model import LanguageModel
from reducer.evaluation import reports
from reducer.formats import undecoded_json
from reducer.formats.block import Block, Columns, Parsed, Reject, refuse
from reducer.formats.jsonl import JsonBlock
from reducer.formats.output import check_not_input, encode
from reducer.formats.sources import Source
from reducer.formats.text import LineBlock
from reducer.formats.undecoded import Undecoded
from reducer.jobs.job import (
    Done,
    Job,
    ParsedBlocks,
    files_of,
    loaded,
    text_unless_records,
    texts_of,
    with_columns,
)
from reducer.jobs.running import Summary, counted, run
from reducer.ngrams.filtering import Thresholds
from reducer.ngrams.scoring import Perplexity, TextScorer, TextScores

_OWN_FORMATS = {LineBlock: "text", JsonBlock: "jsonl"}  # the only other blocks that stay in UTF-8 are Parquet
_BINS_PER_DECADE = 50
_BIN = "bin "  # the histogram is among a run's counts, so that a checkpoint holds it


class _InUtf8(Parsed):
    """Its texts are bytes, and so are records that are lines."""


@dataclass(frozen=True)
class Scoring(Job):
    lm: str
    thresholds: Thresholds = field(default_factory=Thresholds)
    segmented: bool = False
    lines: bool = False
    format: str | None = None
    batch_chars = 300_000  # it is quick, so what each batch costs would show

    @property
    def keeps_bytes(self) -> bool:  # type: ignore[override]
        return self.thresholds.given

    @property
    def added(self) -> dict[str, type]:
        return {"perplexity": float, "words": int, "unknown": int}

    def usual_format(self, sources: Sequence[Source], destination: str | None) -> str | None:
        if self.thresholds.given and plain_suffix(destination or "") != ".txt":
            super().usual_format(sources, destination)  # unlike inputs are refused, or records would lose their fields
        return text_unless_records(sources, destination)

    def model_files(self) -> list[Path]:
        return [*files_of(self.lm), *super().model_files()]

    def prepare(self) -> None:
        self._score(["a"])

    def parse(self, block: Block, reject: Reject) -> Parsed:
        """Decoding segmented text would take longer than scoring it."""
        if self.segmented and isinstance(block, LineBlock | JsonBlock) and isinstance(block.lines, Undecoded):
            lines = block.lines.encoded()
            if isinstance(block, LineBlock):
                return _InUtf8([lines], lines)
            if texts := undecoded_json.read_texts(lines, block.fields[0], tuple(self.added)):
                return _InUtf8([texts], lines)
        if self.segmented and (parsed := block.parse_as_utf8()):
            return _InUtf8(*parsed)
        return block.parse(reject)

    def __call__(self, batch: ParsedBlocks, output_format: str) -> Done:
        counts, notes, pieces = Counter[str](), list[str](), list[str | bytes]()
        in_columns = output_format == "text" and not self.thresholds.given
        for in_utf8, group in groupby(batch, lambda pair: isinstance(pair[1], _InUtf8)):
            some = list(group)
            scores, start = self._score(texts_of(some)), 0
            counts.update(self._counts(scores))
            if in_columns:
                rows = chain.from_iterable(zip(*(column.tolist() for column in scores[:3]), strict=True))
                pieces.append(b"%.6f\t%d\t%d\n" * len(scores.words) % tuple(rows))
                continue
            for block, parsed in some:
                places = np.arange(start, start + len(parsed.records))
                start += len(places)
                as_it_came = in_utf8 and output_format == _OWN_FORMATS.get(type(block), "parquet")
                if in_utf8 and not as_it_came:
                    parsed = block.parse(refuse)
                if self.thresholds.given:
                    passes = self.thresholds.passes(scores.perplexities[places])
                    parsed, places = parsed.only(passes.tolist()), places[passes]
                    counts["passed"] += len(places)
                if output_format == "text":
                    pieces.append(b"".join(parsed.records) if as_it_came else block.verbatim(parsed))
                elif as_it_came and output_format == "jsonl":
                    pieces.append(undecoded_json.with_numbers(parsed.records, self._columns(scores, places)))
                else:
                    pieces.append(with_columns(block, parsed, self._columns(scores, places), output_format, notes))
        return Done(b"".join([encode(piece, None) for piece in pieces]), counts, notes)

    def _columns(self, scores: TextScores, places: np.ndarray) -> Columns:
        # JSON has no infinity, which a word of no probability gives.
        values = scores.perplexities[places].clip(max=sys.float_info.max).tolist()
        cells = [each if each == each else None for each in values], scores.words[places].tolist()
        return dict(zip(self.added, (*cells, scores.unknown[places].tolist()), strict=True))

    def _score(self, texts: Sequence[Any]) -> TextScores:
        return loaded(_scorer, self.lm, self.segmented, self.lines, paths=[self.lm])(texts)

    def _counts(self, scores: TextScores) -> dict[str, Any]:
        perplexities, total = scores.perplexities, Perplexity()
        total.add(scores)
        logs = np.log10(perplexities[np.isfinite(perplexities) & (perplexities > 0)])
        bins, sizes = np.unique(np.floor(logs * _BINS_PER_DECADE).astype(int), return_counts=True)
        counts = {f"{_BIN}{number}": size for number, size in zip(bins.tolist(), sizes.tolist(), strict=True)}
        return counts | vars(total) | {"empty": int(np.isnan(perplexities).sum())}


@dataclass(frozen=True)
class ScoreSummary(Summary):
    filtered: bool

    def __str__(self) -> str:
        total = Perplexity(**{name: self.counts[name] for name in vars(Perplexity())})
        return f"{total}; {super().__str__()}" if self.filtered or self.flagged or self.resumed_after else str(total)

    def findings(self) -> list[str]:
        records, passed, empty = (self.counts[name] for name in ("records", "passed", "empty"))
        if not self.filtered:
            return [counted(records, "record")]
        dropped = f"dropped {records - passed:,}" + f" ({empty:,} empty)" * bool(empty)
        return [f"kept {passed:,} of {counted(records, 'record')} ({passed / max(records, 1):.1%})", dropped]


def score_corpus(
    job: Scoring, paths: Sequence[str], destination: str | None = None, *, plot: str | None = None, **how: Any
) -> ScoreSummary:
    """`how` is as for `run`. The plot shows every record, whether it passes or not."""
    if plot:
        reports.check_plot(plot)
        check_not_input(plot, [*filter(os.path.isfile, paths), job.lm])
        if destination and os.path.realpath(destination) == os.path.realpath(plot):
            raise InputError(f"{plot}: is both the output and the plot; give each its own name")
    job = replace(job, lm=os.path.abspath(job.lm) if how.get("scheduler") else job.lm, lines=job.lines or job.segmented)
    summary = ScoreSummary(**vars(run(job, paths, destination, **how)), filtered=job.thresholds.given)
    if plot:
        bins = {int(key.removeprefix(_BIN)): size for key, size in summary.counts.items() if key.startswith(_BIN)}
        numbers = range(min(bins, default=0), max(bins, default=0) + 2)
        edges = [10 ** min(number / _BINS_PER_DECADE, 300) for number in numbers]
        thresholds = [value for value in vars(job.thresholds).values() if value]
        reports.plot_perplexities(edges, [bins.get(number, 0) for number in numbers[:-1]], thresholds, plot)
    return summary


def _scorer(lm: str, segmented: bool, lines: bool) -> TextScorer:
    return TextScorer(LanguageModel.load(lm), segmented=segmented, lines=lines)
