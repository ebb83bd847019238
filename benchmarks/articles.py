"""Whole articles under one limit.

python benchmarks/articles.py rouge DATA             300 held-out articles at 60 words, against their title and lead
python benchmarks/articles.py sheet DATA FILE [-n N] [--start ROW]    articles at 40%, for blind judging
python benchmarks/articles.py times DATA             the command on an article and on books (Linux)

`rouge` needs the extra `bench`.
"""

import argparse
import random
import re
import tempfile
from bisect import bisect
from contextlib import chdir
from itertools import accumulate, islice
from pathlib import Path
from types import SimpleNamespace

from corpus import command, table, write

from reducer import Reducer
from reducer.evaluation.rouge import METRICS, evaluate
from reducer.evaluation.systems import Row
from reducer.training.leads import as_typed
from reducer.training.sources import held_out_rows

WORDS, RATIO = 60, 0.4


def first_words(text: str) -> str:
    return " ".join(text.split()[:WORDS])


def lex_rank(text: str) -> str:
    """Its best sentences in their order, the last one cut short at the limit."""
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.summarizers.lex_rank import LexRankSummarizer

    tokenizer = SimpleNamespace(to_words=re.compile(r"\w+").findall)
    document = ObjectDocumentModel([Paragraph([Sentence(line, tokenizer) for line in text.splitlines()])])

    def fitting(ranked: list) -> list:
        chosen, room = [], WORDS
        for each in ranked:
            if room > 0:
                chosen.append(each._replace(sentence=" ".join(str(each.sentence).split()[:room])))
                room -= len(chosen[-1].sentence.split())
        return chosen

    return " ".join(LexRankSummarizer()(document, fitting))


def rouge(data: Path, count: int, start: int) -> None:
    rows = list(islice(held_out_rows(data / "news-segmented.jsonl.xz"), start, start + count))
    bodies, reducer = [as_typed(row["body"]) for row in rows], Reducer.load()
    systems = {"first words": list(map(first_words, bodies)), "LexRank": list(map(lex_rank, bodies))}
    for per in "line", "document":
        texts = [" ".join(body.split()) for body in bodies] if per == "line" else bodies
        systems[f"--per {per}"] = [each.text for each in reducer.reduce_many(texts, max_words=WORDS, per=per)]
    scored = (
        Row(source=body, outputs=outputs, references=[as_typed(f"{row['title']} {row['sapo']}")])
        for body, row, *outputs in zip(bodies, rows, *systems.values(), strict=True)
    )
    print(f"{'':16}{'words':>6}", *(f"{metric:>18}" for metric in METRICS))
    for each in evaluate(scored, list(systems)):
        cells = (
            "{:.1f} ({:.1f}-{:.1f})".format(*(100 * x for x in (each[m]["f"], *each[m]["f_interval"]))) for m in METRICS
        )
        print(f"{each['system']:16}{each['syllables']:6.1f}", *(f"{cell:>18}" for cell in cells))


def sheet(data: Path, path: Path, count: int, start: int) -> None:
    """Articles as typed, with a segmenter's spaces, and with real paragraphs. Results come first, to be read alone."""
    chance, reducer = random.Random(start), Reducer.load()
    segmented = [row["body"] for row in islice(held_out_rows(data / "news-segmented.jsonl.xz"), start, start + 600)]
    raw = [f"{row.get('title', '')}\n{row['body']}".strip() for row in held_out_rows(data / "news-topics.jsonl.xz")]
    texts = [
        (as_typed(body), body.replace("_", " "), other)[number % 3]
        for number, (body, other) in enumerate(
            zip(*(chance.sample(each, count) for each in (segmented, raw)), strict=True)
        )
    ]
    results = reducer.reduce_many(texts, ratio=RATIO, per="document")
    blocks = [f"=== result {number}\n{each.text}" for number, each in enumerate(results, 1)]
    blocks += [f"=== source {number}\n{text}" for number, text in enumerate(texts, 1)]
    path.write_text("\n\n".join(blocks), encoding="utf-8")


def times(data: Path) -> None:
    rows = islice(held_out_rows(data / "news-segmented.jsonl.xz"), 400)
    lines = [line for row in rows for line in as_typed(row["body"]).splitlines()]
    ends = list(accumulate(len(line.split()) for line in lines))
    table("words", "paragraphs", "limit", "seconds", "of CPU", "MB")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for size in 1000, 10_000, 100_000:
            limits = f"--max-words={size * 3 // 10}", f"--ratio={RATIO}", f"--max-chars={size}"
            for gap, limit in zip("\n \n", limits, strict=True):
                write("in.txt", [gap.join(lines[: bisect(ends, size)])])
                cost = command("--per=document", limit, "in.txt", "-o", "out.txt", "-q")
                cells = f"{size:,}", "one" if gap == " " else "many", limit, *(f"{each:.1f}" for each in cost)
                print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["rouge", "sheet", "times"])
    parser.add_argument("data", type=Path)
    parser.add_argument("file", type=Path, nargs="?", default=Path("sheet.txt"))
    parser.add_argument("-n", type=int, help="articles: 300, or 50 on a sheet")
    parser.add_argument("--start", type=int, help="the first of the held-out articles: 0, or 2001 on a sheet")
    given = parser.parse_args()
    if given.job == "rouge":
        rouge(given.data, given.n or 300, given.start or 0)
    elif given.job == "sheet":
        sheet(given.data, given.file, given.n or 50, 2001 if given.start is None else given.start)
    else:
        times(given.data)
