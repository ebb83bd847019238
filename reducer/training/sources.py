"""The bundled model's training data: which rows are used, and which are held out."""

import functools
import json
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from lm.base.files import reading
from lm.base.lines import in_groups
from native.text import kinds
from native.text.sentences import WHOLE_TEXTS
from reducer.text.analysis import analyse, in_batches
from reducer.text.rebuilding import tidied, write
from reducer.training.examples import (
    REFERENCE,
    SPANS_STYLE,
    VCC_STYLE,
    Example,
    from_cuts,
    from_levels,
    from_pairs,
    parse_marked,
)

LABELS = Path(__file__).parents[2] / "labels"
# Every twentieth article or spoken line is never trained on, and neither is every fourth cluster of VCC.
_HELD_OUT_ROWS = 20
_HELD_OUT_CLUSTERS = 4
_ASIDE = 32
_TUNING_ROWS = 10
_LABELLED_FILES = ("judged-train", "judged-dev", "spans-genres")
_MOST_WORDS = 70
# Frames and speech are where reductions go wrong, so sentences with them are sampled more often.
_HARD = re.compile(
    r"\b(nếu|trừ khi|miễn là|chỉ khi|điều kiện|dù|thay vì|không chỉ|không phải|cho rằng|cáo buộc|tố|nghi|đồn|phủ nhận|"
    r"bác bỏ|từ chối|theo lời|nhận định|lo ngại|hy vọng|dự báo|đề xuất|tưởng|tôi|mình|nhé)\b|, theo |\?",
    re.IGNORECASE,
)


def rows(path: Path) -> Iterator[dict[str, Any]]:
    with reading(path) as stream:
        yield from map(json.loads, stream)


def training_rows(path: Path) -> Iterator[dict[str, Any]]:
    return (row for number, row in enumerate(rows(path)) if number % _HELD_OUT_ROWS)


def held_out_rows(path: Path) -> Iterator[dict[str, Any]]:
    return islice(rows(path), 0, None, _HELD_OUT_ROWS)


def vcc(data: Path, *, held_out: bool) -> list[dict[str, Any]]:
    every = list(rows(data / "vcc-dev.jsonl"))
    clusters = list(dict.fromkeys(row["id"].split(".")[0] for row in every))
    left_out = set(clusters[_HELD_OUT_CLUSTERS - 1 :: _HELD_OUT_CLUSTERS])
    return [row for row in every if (row["id"].split(".")[0] in left_out) == held_out]


def labelled_examples(data: Path, labels: Path) -> tuple[list[Example], list[Example]]:
    """Those that train the teacher, and those set aside to fit the weights of the score's terms."""
    marked = [(row["text"], row["levels"]) for row in rows(data / "spans-train.jsonl")]
    marked += [parse_marked(line) for line in (labels / "written.txt").read_text(encoding="utf-8").splitlines()]
    news = [
        row | {"end": row["start"] + sum(count for _, count in row["levels"])} for row in rows(labels / "news.jsonl")
    ]
    marked += [(row["text"], "".join(str(level) * n for level, n in row["levels"])) for row in located(data, news)]
    examples = from_levels(*zip(*marked, strict=True)) + _from_rows(vcc(data, held_out=False), VCC_STYLE)
    examples = _short(examples)
    return [example for at, example in enumerate(examples) if at % _ASIDE], examples[::_ASIDE]


def genre_examples(data: Path) -> list[Example]:
    marked = [(row["text"], row["levels"]) for row in rows(data / "spans-genres.jsonl.xz")]
    return _short(from_levels(*zip(*marked, strict=True)))


def judged_examples(judged: Iterable[dict[str, Any]]) -> list[Example]:
    return _short(from_cuts(*zip(*((row["text"], row["reductions"]) for row in judged), strict=True)))


def _short(examples: list[Example]) -> list[Example]:
    return [example for example in examples if example.kept.shape[1] <= _MOST_WORDS]


def spoken_examples(labels: Path) -> list[Example]:
    lines = (labels / "spoken.txt").read_text(encoding="utf-8").splitlines()
    marked = [parse_marked(line) for number, line in enumerate(lines) if number % _HELD_OUT_ROWS]
    return from_levels(*zip(*marked, strict=True))


def located(data: Path, places: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Rows that name a `file`, `row`, `field`, `start` and `end` in place of their `text`, with that text."""
    articles = functools.cache(lambda name: list(rows(data / f"{name}.jsonl.xz")))
    for row in places:
        if "text" not in row:
            row["text"] = articles(row["file"])[row["row"]][row["field"]][row["start"] : row["end"]]
        yield row


def genre_rows(data: Path, part: str) -> list[dict[str, Any]]:
    """Those to "train" on, to "tune" on, or to "test" on. Every tenth that has no label is for tuning."""
    labelled = {row["text"] for name in _LABELLED_FILES for row in rows(data / f"{name}.jsonl.xz")}
    chosen = []
    for number, row in enumerate(rows(data / "genres.jsonl.xz")):
        tunes = row["split"] == "train" and not number % _TUNING_ROWS and row["text"] not in labelled
        if part == ("tune" if tunes else row["split"]):
            chosen.append(row | {"file": "genres", "row": number, "field": "text", "start": 0, "end": len(row["text"])})
    return chosen


def sentences_to_distil(data: Path, examples: Sequence[Example], news: int) -> list[str]:
    """The labelled sentences, the genres, good reductions of both (which have little to spare), and some news."""
    chance, genres = random.Random(0), {row["text"] for row in genre_rows(data, "train")}
    sample = genres | {example.text for example in examples}
    for some in in_groups(examples, 1000):
        batch = analyse([example.text for example in some], WHOLE_TEXTS)
        turns = [chance.randrange(len(example.marks)) for example in some]
        written = write(
            batch, tidied(batch, np.concatenate([each.kept[k] for each, k in zip(some, turns, strict=True)]))
        )
        for example, turn, (start, end) in zip(some, turns, pairwise(written.ends), strict=True):
            if example.marks[turn] in f"45{REFERENCE}" and (example.text in genres or chance.random() < 0.2):
                sample.add(written.text[start:end])
    sample |= set(news_sentences(data, news))
    ordered = sorted(sample - {row["text"] for row in rows(data / "judged-dev.jsonl.xz")})
    chance.shuffle(ordered)
    sizes = (
        np.diff(batch.bounds[batch.text_sentences])
        for batch in (analyse(some, WHOLE_TEXTS) for some in in_batches(ordered))
    )
    return [
        text
        for text, size in zip(ordered, np.concatenate(list(sizes)), strict=True)
        if 3 <= size <= _MOST_WORDS and "\n" not in text
    ]


def held_out_examples(data: Path) -> list[Example]:
    spans = _from_rows(list(rows(data / "spans-dev.jsonl")), SPANS_STYLE)
    return spans + _from_rows(vcc(data, held_out=True), VCC_STYLE)


def _from_rows(pairs: list[dict[str, Any]], style: float) -> list[Example]:
    return from_pairs([row["text"] for row in pairs], [row["references"] for row in pairs], style)


def plain_text(data: Path) -> list[str]:
    """Every lead and body that may be trained on."""
    files = (("pairs-raw", "sapo"), ("news-topics", "body"), ("news-segmented", "body"))
    return [row[field].replace("_", " ") for name, field in files for row in training_rows(data / f"{name}.jsonl.xz")]


def news_sentences(data: Path, count: int) -> list[str]:
    """A shuffled sample of leads, titles and body sentences; a smaller sample is the start of a larger one."""
    chance = random.Random(0)
    sample = set()
    for name, field, share in (
        ("pairs-raw", "sapo", 0.6),
        ("pairs-raw", "title", 0.1),
        ("news-topics", "body", 0.1),
        ("news-segmented", "body", 0.05),
        ("news-segmented", "sapo", 0.15),
    ):
        texts = (row[field].replace("_", " ") for row in training_rows(data / f"{name}.jsonl.xz"))
        for sentence in _sentences(texts):
            if chance.random() < share * (2.5 if _HARD.search(sentence) else 1):
                sample.add(sentence)
    ordered = sorted(sample - {example.text for example in held_out_examples(data)})
    chance.shuffle(ordered)
    return ordered[:count]


def _sentences(texts: Iterator[str]) -> Iterator[str]:
    for some in in_batches(texts):
        batch = analyse(some)
        firsts, lasts = batch.bounds[:-1], batch.bounds[1:] - 1
        usable = (lasts - firsts >= 4) & (lasts - firsts < _MOST_WORDS) & (batch.words.shape[firsts] != kinds.LOWER)
        for start, end in zip(batch.words.start[firsts[usable]], batch.words.end[lasts[usable]], strict=True):
            yield batch.joined[start:end]
