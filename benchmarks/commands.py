"""Time every command and its API call on one record, on a usual input and on ten times that.

    python benchmarks/commands.py ARTICLES POINTER_MODEL [--only NAME]

ARTICLES has at least 200,000 records with a raw `title` and `sapo`. Linux only, with the extras `train` and `bench`.
"""

import argparse
import csv
import logging
import os
import re
import shutil
import tempfile
from collections import deque
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from types import SimpleNamespace

import torch
from corpus import command, seconds, write
from rouge_score.rouge_scorer import RougeScorer

from lm.model import LanguageModel
from reducer import Reducer
from reducer.evaluation.judging import make_sheet, tally
from reducer.evaluation.rouge import METRICS, evaluate
from reducer.evaluation.systems import Files, Row
from reducer.formats.reading import read_records
from reducer.ngrams import score_texts, train_lm
from reducer.pointer.decoding import Decoder
from reducer.pointer.importing import checkpoint_name, import_checkpoint
from reducer.pointer.model import Architecture
from reducer.pointer.training.pairs import NO_FILTER, make_pairs
from reducer.pointer.training.running import train_pointer
from reducer.text.segmenting import folded, segment
from reducer.topics.training import train_topics
from reducer.training.adapting import adapt
from reducer.training.examples import parse_marked

SPOKEN = Path(__file__).resolve().parent.parent / "labels" / "spoken.txt"
# Given a size, writes its input into the current folder, and returns the command's arguments and the API's call.
Job = Callable[[int], tuple[str, Callable[[], object] | None]]


def jobs(articles: list[tuple[str, ...]], network: str) -> dict[str, tuple[int, Job]]:
    """Each with its usual size."""
    default = Reducer.load()

    def leads(size: int) -> list[str]:
        write("in.txt", texts := [" ".join(sapo.split()) for sapo, _ in articles[:size]])
        return texts

    def reducing(arguments: str, reducer: Reducer | None) -> Job:
        def job(size: int) -> tuple[str, Callable[[], object] | None]:
            texts = leads(size)
            return f"{arguments} in.txt -o out -q", reducer and (lambda: deque(reducer.reduce_many(texts), 0))

        return job

    def table(size: int):
        with open("in.csv", "w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows([("text", "title"), *articles[:size]])
        return "in.csv -o out -q", None

    def subtitles(size: int):
        lines = cycle(parse_marked(line)[0] for line in SPOKEN.read_text(encoding="utf-8").splitlines())
        cues = [(9 * k, 9 * k + len(text) / (14 + k % 10), text) for k, text in enumerate(islice(lines, size))]
        clock = "{:02.0f}:{:02.0f}:{:06.3f}".format
        times = (" --> ".join(clock(t // 3600, t // 60 % 60, t % 60) for t in cue[:2]) for cue in cues)
        write("in.vtt", ["WEBVTT", *(f"\n{time}\n{cue[2]}" for time, cue in zip(times, cues, strict=True))])
        return "--max-cps 17 in.vtt -o out -q", lambda: default.reduce_cues(cues, max_cps=17)

    def topic_words(size: int):
        texts = leads(size)
        return "", lambda: deque(default.topic_words(texts), 0)

    def segmenting(size: int):
        texts = leads(size)
        return "segment in.txt -o out -q", lambda: segment(texts)

    def training_lm(size: int):
        leads(size)
        return "train-lm in.txt -o out -q", lambda: train_lm(["in.txt"], "out")

    def scoring(size: int):
        texts = leads(size)
        train_lm(["in.txt"], "lm", mapped=True)
        return "score --lm lm in.txt", lambda: deque(score_texts(LanguageModel.load("lm"), texts), 0)

    def mapping(size: int):
        leads(size)
        train_lm(["in.txt"], "in.arpa")
        return "map-lm in.arpa -o out", lambda: LanguageModel.load("in.arpa").save("out")

    def topics(size: int):
        write("in.jsonl", ({"text": text, "topic": str(len(text) // 40)} for text in leads(size)))
        return "train-topics in.jsonl -o out", lambda: train_topics(["in.jsonl"], "out")

    def adapting(size: int):
        texts = leads(size)
        write(
            "in.jsonl", ({"text": t, "reduced": r.text} for t, r in zip(texts, default.reduce_many(texts), strict=True))
        )
        return "train in.jsonl -o out --epochs 1", lambda: adapt(["in.jsonl"], "out", epochs=1)

    def mining(size: int):
        write("in.jsonl", ({"sapo": sapo, "title": title} for sapo, title in articles[:size]))
        return "pairs in.jsonl -o out", lambda: make_pairs(["in.jsonl"], "out")

    def segmenting_articles(size: int):
        write("in.jsonl", ({"text": f"{sapo}\n{title}"} for sapo, title in articles[:size]))
        return "segment in.jsonl -o out -q", None

    def training_pointer(size: int):
        mining(200 * size + 1000)
        make_pairs(["in.jsonl"], "pairs", NO_FILTER, dev=0.01)
        arguments = f"train-pointer pairs -o out --preset small --coverage none --steps {size} -q"
        return arguments, lambda: train_pointer("pairs", "out", preset="small", coverage="none", steps=size)

    def importing(size: int):
        contents: dict[str, dict[str, torch.Tensor]] = {}
        for name, shape in Architecture(rows=size + 4).shapes().items():
            group, _, key = checkpoint_name(name).partition("/")
            contents.setdefault(group, {})[key] = torch.zeros(shape)
        contents["decoder_state_dict"]["embedding.weight"] = contents["encoder_state_dict"]["embedding.weight"]
        torch.save(contents, "in.pt")
        write("vocab", (f"w{number} 1" for number in range(size)))
        return "import in.pt --vocab vocab -o out", lambda: import_checkpoint("in.pt", "vocab", "out")

    def decoding(size: int):
        write("in.txt", tokens := folded(segment(leads(size))))
        decoder = Decoder.load(network, "cpu")
        return f"decode --model {network} in.txt -o out", lambda: deque(decoder.decode(tokens), 0)

    def evaluating(size: int):
        write("titles.txt", titles := [" ".join(title.split()) for _, title in articles[:size]])
        rows = [Row([text], [title]) for text, title in zip(leads(size), titles, strict=True)]
        return "evaluate --reference titles.txt in.txt", lambda: evaluate(rows, ["leads"])

    def rouge_score(size: int):
        scorer = RougeScorer(METRICS, tokenizer=SimpleNamespace(tokenize=lambda text: re.findall(r"\w+", text.lower())))
        return "", lambda: [scorer.score(title, sapo) for sapo, title in articles[:size]]

    def sheet(size: int):
        evaluating(size)
        arguments = f"sheet --source in.txt titles.txt -o out.xlsx --sample {size}"
        return arguments, lambda: make_sheet(Files(["titles.txt"], source="in.txt"), "out.xlsx", sample=size)

    def tallying(size: int):
        evaluating(size)
        make_sheet(Files(["titles.txt"], source="in.txt"), "in.csv", sample=size)
        Path("in.csv").write_bytes(Path("in.csv").read_bytes().replace(b',"","",""', b",1,1,7"))
        return "tally --key in.key.json in.csv", lambda: tally("in.key.json", ["in.csv"])

    return {
        "reduce": (10_000, reducing("", default)),
        "--method paper": (10_000, reducing("--method paper", Reducer.load(method="paper"))),
        "--method pointer": (1000, reducing(f"--method pointer --model {network}", Reducer.load(network, "pointer"))),
        "CSV": (10_000, table),
        "--format jsonl": (10_000, reducing("--format jsonl", None)),
        "--format diff": (10_000, reducing("--format diff", None)),
        "--format html": (1000, reducing("--format html", None)),
        "--max-cps": (1500, subtitles),
        "topic_words": (10_000, topic_words),
        "segment": (20_000, segmenting),
        "train-lm": (20_000, training_lm),
        "score": (20_000, scoring),
        "map-lm": (20_000, mapping),
        "train-topics": (10_000, topics),
        "train": (500, adapting),
        "pairs": (20_000, mining),
        "segment, on the same articles": (20_000, segmenting_articles),
        "train-pointer": (20, training_pointer),
        "import": (50_000, importing),
        "decode": (1000, decoding),
        "evaluate": (10_000, evaluating),
        "rouge-score, without intervals": (10_000, rouge_score),
        "sheet": (500, sheet),
        "tally": (500, tallying),
    }


def measure(job: Job, size: int) -> tuple[float, float, float]:
    """Seconds for the command and for the call, and the command's peak MB; 0 for what a job lacks."""

    def clear() -> None:
        for path in Path().glob("out*"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        arguments, call = job(size)
        in_command, _, peak = command(*arguments.split()) if arguments else (0, 0, 0)
        clear()
        return in_command, seconds(call) if call else 0, peak


def main(articles: str, model: str, only: list[str]) -> None:
    logging.disable()
    records = list(islice(read_records([articles], fields=["sapo", "title"]), 200_000))
    print("| job | usual size | command: one | usual | ten times | peak | API: one | usual | ten times |")
    print("|---" * 9 + "|")
    for name, (usual, job) in jobs(records, os.path.abspath(model)).items():
        if name in (only or [name]):
            measure(job, 2)  # compiles, and fills the caches
            commands, calls, peaks = zip(*(measure(job, size) for size in (1, usual, 10 * usual)), strict=True)
            cells = [f"{value:.2f}" if value else "" for value in commands] + [
                f"{peaks[-1]:.0f} MB" if peaks[-1] else ""
            ]
            cells += [f"{value:.{2 if value > 0.1 else 4}f}" if value else "" for value in calls]
            print(f"| {name} | {usual:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("articles")
    parser.add_argument("model")
    parser.add_argument("--only", action="append", default=[], metavar="NAME")
    main(**vars(parser.parse_args()))
