"""Sentences a second on one core, beside underthesea and pyvi, and how long the command takes to start.

taskset -c 0 python benchmarks/speed.py DATA
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import unicodedata
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import median

import underthesea
from pyvi import ViPosTagger, ViTokenizer
from underthesea.models.fast_crf_sequence_tagger import FastCRFSequenceTagger

from native.text.kinds import TAGS
from native.text.sentences import WHOLE_TEXTS
from reducer import Reducer
from reducer.text.analysis import analyse
from reducer.text.segmenting import segment
from reducer.training.sources import held_out_rows

REDUCE = str(Path(sys.executable).parent / "reduce")


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def throughput(sentences: list[str]) -> None:
    few = sentences[::20]
    viterbi, paper = Reducer.load(), Reducer.load(method="paper")
    fast, best = Reducer.load(effort="fast"), Reducer.load(effort="best")
    jobs: dict[str, tuple[list[str], Callable[[list[str]], object]]] = {
        "underthesea.pos_tag": (few, lambda texts: [underthesea.pos_tag(text) for text in texts]),
        "underthesea.word_tokenize": (few, lambda texts: [underthesea.word_tokenize(text) for text in texts]),
        "pyvi": (few, lambda texts: [ViPosTagger.postagging(ViTokenizer.tokenize(text)) for text in texts]),
        "viterbi": (sentences, lambda texts: list(viterbi.reduce_many(texts))),
        "max_words=15, fast": (sentences, lambda texts: list(fast.reduce_many(texts, max_words=15))),
        "max_chars=70, fast": (sentences, lambda texts: list(fast.reduce_many(texts, max_chars=70))),
        "max_words=15": (few, lambda texts: list(viterbi.reduce_many(texts, max_words=15))),
        "best": (few, lambda texts: list(best.reduce_many(texts))),
        "paper": (sentences, lambda texts: list(paper.reduce_many(texts))),
        "segment": (sentences, segment),
    }
    rounds = [{name: len(texts) / seconds(lambda: job(texts)) for name, (texts, job) in jobs.items()} for _ in range(3)]  # noqa: B023
    rates = {name: max(each[name] for each in rounds) for name in jobs}
    for name, rate in rates.items():
        ratios = ", ".join(f"{rate / rates[peer]:.1f}x {peer}" for peer in list(rates)[:3])
        print(f"{name:26} {rate:9,.0f} sentences/s  {ratios}")
    for options in ({"ratio": 0.6}, {"max_words": 15}):
        calls = [seconds(lambda: viterbi.reduce_sentence(text, **options)) for text in few]  # noqa: B023
        print(f"reduce_sentence, {options}: median {median(calls) * 1000:.2f} ms")
    for megabytes in (1, 10):
        line = " ".join(sentences).translate(str.maketrans("", "", ".!?…")).encode()[: 1 << 20].decode(errors="ignore")
        print(f"a {megabytes} MB line with no stop: {seconds(lambda: viterbi.reduce(line * megabytes)):.1f} s")  # noqa: B023


def agreement(sentences: list[str]) -> None:
    def spans(words: list[str]) -> list[tuple[int, int]]:
        ends = [len("".join("".join(words[:count]).split())) for count in range(len(words) + 1)]
        return list(pairwise(ends))

    tagger = FastCRFSequenceTagger()
    tagger.load(str(Path(underthesea.__file__).parent / "pipeline/pos_tag/models/pos_crf_vlsp2013_20230303"))
    total = same_words = same_tags = 0
    for sentence in sentences:
        batch, words = analyse([sentence], WHOLE_TEXTS), underthesea.word_tokenize(sentence)
        ours = dict(zip(spans(batch.spellings()), (f"B-{TAGS[tag]}" for tag in batch.tags), strict=True))
        theirs = dict(zip(spans(words), tagger.predict([[word] for word in words]), strict=True))
        total += len(ours) + len(theirs)
        same_words += len(ours.keys() & theirs.keys())
        same_tags += len(ours.items() & theirs.items())
    print(f"against underthesea: word F1 {2 * same_words / total:.4f}, same tag {same_tags / same_words:.2%}")


def start_up(sentence: str) -> None:
    def run(*arguments: str, **variables: str) -> float:
        how = {"input": sentence.encode(), "capture_output": True, "check": True, "env": os.environ | variables}
        return seconds(lambda: subprocess.run([REDUCE, *arguments], **how))  # type: ignore[call-overload]

    print(f"reduce --help: {median(run('--help') for _ in range(5)):.2f} s")
    print(f"one sentence: {median(run() for _ in range(5)):.2f} s")
    with tempfile.TemporaryDirectory() as empty:
        print(f"the very first run: {run(NUMBA_CACHE_DIR=empty, XDG_CACHE_HOME=empty):.1f} s")


def main(data: Path) -> None:
    batch = analyse([row["sapo"] for row in held_out_rows(data / "pairs-raw.jsonl.xz")])
    sentences = [batch.sentence(number) for number in range(len(batch.bounds) - 1)]
    print(f"{len(sentences):,} held-out sentences of {len(' '.join(sentences).split()) / len(sentences):.1f} syllables")
    throughput(sentences)
    agreement([unicodedata.normalize("NFC", sentence) for sentence in sentences[::10]])
    start_up(sentences[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora that the model card lists")
    main(parser.parse_args().data)
