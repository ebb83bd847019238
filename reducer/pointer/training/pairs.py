"""Mining pairs of a lead and its title from articles, and dividing them so that no story is in two parts."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lm.base.files import StrPath, replacing
from lm.base.threads import map_in_order, usable_cores
from lm.errors import InputError
from native.corpus import pairs as kernels
from reducer.formats.block import Block, check_problems, log_skipped, to_json
from reducer.formats.output import check_not_input, encode
from reducer.formats.reading import read_blocks
from reducer.formats.sources import find_sources
from reducer.text.segmenting import fold_lines, folded, segment, unsegment
from reducer.text.tables import tables

PARTS = ("train", "dev", "test")
_DROPS = ("empty", "short sapo", "short title", "long title", "low duplicate rate", "repeated sapo", "would leak")
# Segmented news has an underscore for about every third space. Raw text has one only in a file's or a user's name.
_SPACES_TO_AN_UNDERSCORE = 10


@dataclass(frozen=True)
class Filter:
    """The defaults are the published recipe's. Lengths are in words, punctuation apart."""

    min_sapo: int = 26
    min_title: int = 9
    max_title: int | None = 15
    min_duplicate_rate: float | None = 0.25  # of the title's words, more than this share must be in the sapo

    def __post_init__(self) -> None:
        if self.max_title is not None and self.min_title > self.max_title:
            raise InputError(f"--min-title {self.min_title} is above --max-title {self.max_title}")
        if self.min_duplicate_rate is not None and not self.min_duplicate_rate < 1:
            raise InputError(f"--min-duplicate-rate must be below 1, not {self.min_duplicate_rate}")

    def failures(self, counts: np.ndarray) -> list[np.ndarray]:
        sapo, title, shared = counts.T
        return [
            (sapo == 0) | (title == 0),
            sapo < self.min_sapo,
            title < self.min_title,
            title > (np.inf if self.max_title is None else self.max_title),
            shared / np.maximum(title, 1) <= (-1 if self.min_duplicate_rate is None else self.min_duplicate_rate),
        ]


NO_FILTER = Filter(1, 1, None, None)


class Report(NamedTuple):
    """Each article is counted once: in its part, or under the first rule that drops it."""

    counts: Counter[str]

    def __str__(self) -> str:
        total = self.counts.total()
        rows = [("articles", total)]
        rows += [(f"dropped: {drop}", self.counts[drop]) for drop in (*_DROPS, "bad record")]
        rows += [(f"kept: {part}", self.counts[part]) for part in PARTS]
        return "\n".join(f"{name:<28}{count:>11,}{count / max(total, 1):>8.1%}" for name, count in rows)


class _Mined(NamedTuple):
    marks: np.ndarray
    failures: list[np.ndarray]
    passes: np.ndarray
    records: list[str]  # of those that pass
    problems: list[str]


def make_pairs(
    paths: StrPath | Sequence[StrPath],
    output: StrPath,
    rules: Filter = Filter(),
    *,
    dev: float = 0.05,
    test: float = 0.05,
    sapo_field: str = "sapo",
    title_field: str = "title",
    segmented: bool | None = None,
    encoding: str = "utf-8",
    input_format: str | None = None,
    skip_bad: bool = False,
) -> Report:
    """Write train.jsonl, dev.jsonl and test.jsonl into the folder `output`. The filter never alters a pair's part."""
    if not (dev >= 0 and test >= 0 and dev + test <= 1):
        raise InputError(f"--dev and --test are shares that add up to at most 1, not {dev} and {test}")
    names = [f"{part}.jsonl" for part in PARTS]
    sources = find_sources(paths, input_format)
    for name in names:
        check_not_input(Path(output, name), [source.path for source in sources])
    if Path(output).exists() and not (Path(output).is_dir() and all(map(_holds_pairs, Path(output).iterdir()))):
        raise InputError(f"{output}: exists and holds something other than pairs; choose another name")
    blocks = filter(None, read_blocks(sources, [sapo_field, title_field], encoding))
    tables()  # once, before the threads ask for them
    counts: Counter[str] = Counter()
    stories = _Stories(dev, test)
    with replacing(output) as draft, ExitStack() as stack:
        draft.mkdir()
        files = [stack.enter_context(open(draft / name, "wb")) for name in names]
        for mined in map_in_order(partial(_mine, rules, segmented), blocks, min(usable_cores(), 4)):
            check_problems(mined.problems, skip_bad)
            log_skipped(mined.problems)
            counts["bad record"] += len(mined.problems)
            parts, repeats = stories.place(mined.marks, mined.passes)
            fates = np.select(
                [*mined.failures, repeats, parts == kernels.TORN], range(len(_DROPS)), len(_DROPS) + parts
            )
            counts.update(dict(zip((*_DROPS, *PARTS), np.bincount(fates).tolist(), strict=False)))
            for part, file in enumerate(files, len(_DROPS)):
                own = np.flatnonzero(fates[mined.passes] == part).tolist()
                file.write(encode("".join([mined.records[index] for index in own]), None))
        if Path(output).exists() and not any(counts[part] for part in PARTS):
            cause = f"most were dropped as: {counts.most_common(1)[0][0]}" if counts.total() else "there is no article"
            raise InputError(f"{output}: left as it was, since no pair was kept ({cause})")
    return Report(counts)


def _holds_pairs(file: Path) -> bool:
    """Whether `make_pairs` wrote this file, and so may replace it."""
    if file.name.removesuffix(".jsonl") not in PARTS or not file.is_file():
        return False
    with open(file, "rb") as stream:
        line = stream.readline()
    return not line or all(f'"{field}": '.encode() in line for field in ("text", "reference", "source", "target"))


class _Stories:
    """Remembers the part of every title and lead so far, in about 100 bytes an article."""

    def __init__(self, dev: float, test: float) -> None:
        self._edges = np.array([1 - dev - test, 1 - test])
        self._table, self._most_entries = np.zeros(1, np.uint64), 0

    def place(self, marks: np.ndarray, passes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's part, and whether it repeats the lead of one that passed."""
        self._most_entries += marks.size
        if self._most_entries > 0.8 * len(self._table):
            table, self._table = self._table, np.zeros(2 * self._most_entries, np.uint64)
            kernels.move(table, self._table)
        parts = self._edges.searchsorted((marks[:, kernels.WHOLE_LEAD] % 2**32) / 2**32, "right")
        repeats = passes.copy()
        kernels.settle(self._table, marks, parts, repeats)
        return parts, repeats


def _mine(rules: Filter, segmented: bool | None, block: Block) -> _Mined:
    problems: list[str] = []
    articles = list(zip(*block.parse(problems.append).columns, strict=True))
    given = [_is_segmented(sapo + title) if segmented is None else segmented for sapo, title in articles]
    made = iter(segment([text for article, own in zip(articles, given, strict=True) if not own for text in article]))
    lines = [text if own else next(made) for article, own in zip(articles, given, strict=True) for text in article]

    counts, marks = np.empty((len(articles), 3), np.int64), np.empty((len(articles), kernels.MARKS), np.uint64)
    kernels.describe(fold_lines(lines), counts, marks)
    failures = rules.failures(counts)
    passes = ~np.any(failures, axis=0)
    passing, records = np.flatnonzero(passes).tolist(), []
    tokens = folded([lines[2 * index + side] for index in passing for side in (0, 1)])
    for index, source, target in zip(passing, tokens[::2], tokens[1::2], strict=True):
        text, reference = map(unsegment, articles[index]) if given[index] else articles[index]
        records.append(to_json({"text": text, "reference": reference, "source": source, "target": target}) + "\n")
    return _Mined(marks, failures, passes, records, problems)


def _is_segmented(text: str) -> bool:
    return "_" in text and _SPACES_TO_AN_UNDERSCORE * text.count("_") > text.count(" ")
