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
from reducer.text.segmenting import unsegment
from reducer.training.examples import SPANS_STYLE, VCC_STYLE, Example, from_cuts, from_levels, from_pairs, parse_marked

# Every twentieth article or spoken line is never trained on, and neither is every fourth cluster of VCC.
_HELD_OUT_ROWS = 20
_HELD_OUT_CLUSTERS = 4
_ASIDE = 32
_MOST_WORDS = 70
# Frames and speech are where reductions go wrong, so sentences with them are sampled more often.
_HARD = re.compile(
    r"\b(nếu|trừ khi|miễn là|chỉ khi|điều kiện|dù|thay vì|không chỉ|không phải|cho rằng|cáo buộc|tố|nghi|đồn|phủ nhận|"
    r"bác bỏ|từ chối|theo lời|nhận định|lo ngại|hy vọng|dự báo|đề xuất|tưởng|tôi|mình|nhé)\b|, theo |\?",
    re.IGNORECASE,
)
_QUOTATION = re.compile(r"[“\"]([^“”\"]{25,600})[”\"]")
_PERSONAL = re.compile(r"\b(tôi|em|tao|mày|mình|cháu|tui|ạ|nhé|đâu|chứ|đấy|lắm|thôi)\b|[?!]", re.IGNORECASE)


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

    @functools.cache
    def articles(name: str) -> list[dict[str, Any]]:
        return list(rows(data / f"{name}.jsonl.xz"))

    marked = [(row["text"], row["levels"]) for row in rows(data / "spans-train.jsonl")]
    marked += [parse_marked(line) for line in (labels / "written.txt").read_text(encoding="utf-8").splitlines()]
    for row in rows(labels / "news.jsonl"):
        levels = "".join(str(level) * count for level, count in row["levels"])
        marked.append((articles(row["file"])[row["row"]][row["field"]][row["start"] :][: len(levels)], levels))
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


def spoken_sentences(data: Path, examples: Sequence[Example], quoted: int) -> list[str]:
    """The labelled sentences; their reductions, which are as tight as real subtitles; and speech quoted in the news."""
    sample = {example.text for example in examples}
    for some in in_groups(examples, 1000):
        batch = analyse([example.text for example in some], WHOLE_TEXTS)
        for level in 0, 1:
            written = write(batch, tidied(batch, np.concatenate([example.kept[level] for example in some])))
            sample.update(written.text[start:end] for start, end in pairwise(written.ends))
    bodies = (
        row["body"] for name in ("news-topics", "news-segmented") for row in training_rows(data / f"{name}.jsonl.xz")
    )
    quotations = (unsegment(match.strip()) for body in bodies for match in _QUOTATION.findall(body))
    said = sorted({text for text in _sentences(quotations) if len(text.split()) <= 26 and _PERSONAL.search(text)})
    chance = random.Random(0)
    return chance.sample(sorted(sample), len(sample)) + chance.sample(said, min(quoted, len(said)))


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
