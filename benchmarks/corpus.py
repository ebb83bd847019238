"""Time the commands that run over corpora. Linux only.

    python benchmarks/corpus.py TEXTS [--field NAME] [--texts N] [--jobs N] [--only NAME]

TEXTS is any input that `reduce` reads; it is repeated if it holds too few texts. `viterbi`, `paper` and `segment` time
the command against the API and one job against several. `score` times filtering by perplexity against a loop of KenLM
(extra `bench`), and `parquet` times Parquet against JSONL (extra `parquet`); give these two whole documents.
"""

import filecmp
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import chdir
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click

from lm.model import LanguageModel
from reducer import Reducer
from reducer.formats.reading import read_texts
from reducer.ngrams import perplexities, train_lm
from reducer.text.segmenting import segment

# The peak is read at exit from /proc: the one in `rusage` would start from this benchmark's own.
_PEAK = "[line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line][0]"
_REPORT_PEAK = f"import atexit; atexit.register(lambda: print({_PEAK}))\n"
_COMMAND = "from cli import main; main()"
# What a user would write in place of `reduce score`. Its arguments are the model, the threshold, the input and output.
_LOOP = """
import json, sys, kenlm
model, most, source = kenlm.Model(sys.argv[1]), float(sys.argv[2]), sys.argv[3]
if source.startswith("raw"):
    from underthesea import word_tokenize
with open(source, encoding="utf-8") as lines, open(sys.argv[4], "w", encoding="utf-8") as output:
    if source.endswith("columns.txt"):
        for line in lines:
            words = line.split()
            output.write(f"{model.score(line):.6f}\\t{len(words)}\\t{sum(word not in model for word in words)}\\n")
    if source.endswith(".txt"):
        output.writelines(line for line in lines if model.perplexity(line) <= most)
    for record in map(json.loads, lines):
        sentences = record["text"].split("\\n")
        if source.startswith("raw"):
            sentences = [word_tokenize(sentence, format="text") for sentence in sentences]
        length = sum(len(sentence.split()) + 1 for sentence in sentences)
        record["perplexity"] = 10 ** (-sum(map(model.score, sentences)) / length)
        if record["perplexity"] <= most:
            output.write(json.dumps(record, ensure_ascii=False) + "\\n")
"""
_RAW_SHARE = 10  # the loop is so slow on raw text that it is timed on a part


class Cost(NamedTuple):
    seconds: float  # from start to exit
    processor: float  # seconds, over all its processes
    peak: float  # MB, of the main process


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def command(*arguments: object, program: str = _COMMAND) -> Cost:
    started, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    line = [sys.executable, "-c", _REPORT_PEAK + program, *map(str, arguments)]
    root = {"PYTHONPATH": str(Path(__file__).resolve().parents[1])}
    process = subprocess.run(line, capture_output=True, text=True, env=os.environ | root)
    if process.returncode:
        raise click.ClickException(process.stderr)
    processor = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
    return Cost(time.perf_counter() - started, processor, int(process.stdout.split()[-1]) / 1024)


def write(name: str, lines: Iterable[object]) -> None:
    with open(name, "w", encoding="utf-8") as stream:
        stream.writelines(
            (line if isinstance(line, str) else json.dumps(line, ensure_ascii=False)) + "\n" for line in lines
        )


def table(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n{'|---' * len(titles)}|")


def compare_jobs(name: str, texts: list[str], jobs: int) -> None:
    lines = [" ".join(text.split()) for text in texts]
    for source, count in ("one", 1), ("tenth", len(lines) // 10), ("all", len(lines)):
        write(source, lines[:count])
    arguments, api = ["segment"] if name == "segment" else ["--method", name], _api(name)

    def run(source: str, count: int) -> Cost:
        return command(*arguments, "-q", "--jobs", count, source, "-o", f"{source}.{count}")

    api(lines[:1000])
    start_up = min(run("one", 1).seconds for _ in range(3))
    in_api = seconds(lambda: api(lines))
    (alone, _, peak), together = run("all", 1), run("all", jobs).seconds
    if not filecmp.cmp("all.1", f"all.{jobs}", shallow=False):
        raise click.ClickException(f"{name}: {jobs} jobs gave other bytes than one")
    print(
        f"| {name} | {start_up:.2f} s | {in_api:.1f} s "
        f"| {alone:.1f} s ({in_api / alone:.0%}; {in_api / (alone - start_up):.0%}) "
        f"| {together:.1f} s ({alone / together:.2f}x; {(alone - start_up) / (together - start_up):.2f}x) "
        f"| {run('tenth', 1).peak:.0f} MB, {peak:.0f} MB |",
        flush=True,
    )


def _api(name: str) -> Callable[[list[str]], object]:
    if name == "segment":
        return segment
    reducer = Reducer.load(method=name)
    return lambda texts: deque((result.text for result in reducer.reduce_many(texts)), maxlen=0)


def train(texts: list[str], share: float, order: int) -> float:
    """Write a model of the texts' last part, and return a threshold that about half of them pass."""
    write("train.jsonl", ({"text": text} for text in texts[-int(share * len(texts)) :]))
    train_lm(["train.jsonl"], "model.arpa", order=order)
    print(f"The model is of order {order}, and has {os.path.getsize('model.arpa') / 1e6:.0f} MB.")
    return median(each.perplexity or 0 for each in perplexities(LanguageModel.load("model.arpa"), texts[:1000]))


def compare_scoring(texts: list[str], most: float) -> None:
    segmented = [text.strip() for text in segment(texts)]
    sentences = [line for text in segmented for line in text.split("\n")]
    inputs = {
        "raw.jsonl": [{"text": text} for text in texts],
        "segmented-documents.jsonl": [{"text": text} for text in segmented],
        "segmented-sentences.jsonl": [{"text": line} for line in sentences],
        "segmented.txt": sentences,
        "segmented-columns.txt": sentences,  # with no threshold
    }
    table("input", "MB", "`reduce score`", "loop", "gain", "gain without start-up")
    for name, records in inputs.items():
        is_raw, output = name.startswith("raw"), "out" + Path(name).suffix
        options = ["score", "--lm", "model.arpa", "-j", 1, *["--segmented"] * (not is_raw)]
        options += [] if "columns" in name else ["--max-perplexity", most]

        def ours(records: list, name: str = name, options: list = options, output: str = output) -> float:
            write(name, records)
            return min(command(*options, name, "-o", output).processor for _ in range(2))

        def theirs(records: list, name: str = name, output: str = output) -> float:
            write(name, records)
            return min(command("model.arpa", most, name, output, program=_LOOP).processor for _ in range(2))

        share, our_start, their_start = _RAW_SHARE if is_raw else 1, ours(records[:1]), theirs(records[:1])
        loop, own = (theirs(records[::share]) - their_start) * share + their_start, ours(records)
        print(
            f"| {name} | {os.path.getsize(name) / 1e6:.0f} | {own:.1f} s | {loop:.1f} s | {loop / own:.1f}x "
            f"| {(loop - their_start) / (own - our_start):.1f}x |",
            flush=True,
        )


def compare_formats(texts: list[str], most: float) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    for size, count in ("tenth", len(texts) // 10), ("all", len(texts)):
        records = [{"id": at, "url": f"https://example.org/{at}", "text": texts[at]} for at in range(count)]
        write(f"{size}.jsonl", records)
        pq.write_table(pa.Table.from_pylist(records), f"{size}.parquet")  # as one row group
    table("command", "format", "a tenth", "all", "peak at a tenth, at all")
    for arguments in ["score", "--lm", "model.arpa", "--max-perplexity", most], ["segment"], ["--method", "paper"]:
        for format in "jsonl", "parquet":
            tenth, whole = (
                command(*arguments, "-j", 1, f"{size}.{format}", "-o", f"out.{format}") for size in ("tenth", "all")
            )
            print(
                f"| {' '.join(arguments[: 1 + arguments[0].startswith('-')])} | {format} | {tenth.processor:.1f} s "
                f"| {whole.processor:.1f} s | {tenth.peak:.0f} MB, {whole.peak:.0f} MB |",
                flush=True,
            )


@click.command(help=__doc__)
@click.argument("path", metavar="TEXTS")
@click.option("--field", default="text")
@click.option("--texts", "count", default=200_000)
@click.option("--jobs", default=len(os.sched_getaffinity(0)))
@click.option("--only", type=click.Choice(["viterbi", "paper", "segment", "score", "parquet"]), multiple=True)
@click.option("--train-share", default=0.1, help="Of the texts, for the model of `score` and `parquet`.")
@click.option("--order", default=3, help="Of that model.")
def main(path: str, field: str, count: int, jobs: int, only: tuple[str, ...], train_share: float, order: int) -> None:
    texts = list(islice(cycle(read_texts([path], field=field)), count))
    print(f"{count:,} texts, {sum(map(len, texts)) / count:.0f} characters each")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        if names := [name for name in ("viterbi", "paper", "segment") if name in (only or [name])]:
            print(f"--help: {min(command('--help').seconds for _ in range(5)):.2f} s")
            print("In brackets: the ratio for the whole run, then without start-up.")
            table(
                "job", "one line", "API", "command (share of API's rate)", f"{jobs} jobs (gain)", "peak at a tenth, all"
            )
            for name in names:
                compare_jobs(name, texts, jobs)
        comparisons = [
            each for name, each in (("score", compare_scoring), ("parquet", compare_formats)) if name in only
        ]
        if comparisons:
            print("Whole commands on one core, in seconds of the processor.")
            most = train(texts, train_share, order)
            for compare in comparisons:
                compare(texts, most)


if __name__ == "__main__":
    main()
