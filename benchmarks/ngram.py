"""Train and score beside KenLM, on the same cores, and check that the results agree.

    python benchmarks/ngram.py CORPUS HELD_OUT [--field NAME]... [--held-out-field NAME]... [--order N]...

Both inputs are segmented text, in any form that `reduce` reads. Needs lmplz on PATH and the `kenlm` module. Linux only.
"""

import filecmp
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import click
import kenlm
import numpy as np

from lm.model import LanguageModel
from lm.training.trainer import train
from native.ngram.query import GROUP
from reducer.formats.reading import read_records

_REDUCE = [sys.executable, "-c", "from cli import main; main()"]
_SMALL_LINES = 5000


def sentences(path: str, fields: Sequence[str]) -> Iterator[str]:
    return (line for record in read_records([path], fields=fields) for text in record for line in text.split("\n"))


def run(name: str, *command: object) -> float:
    os.sync()  # so that no run pays for the files of the one before
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        raise click.ClickException(f"failed: {' '.join(map(str, command))}")
    print(f"  {name:22}{seconds:7.2f} s{usage.ru_utime + usage.ru_stime:8.2f} s of CPU{usage.ru_maxrss >> 10:6} MB")
    return seconds


def timed(action: Callable[[], Any], repeats: int = 1) -> tuple[Any, float]:
    best = np.inf
    for _ in range(repeats):
        started = time.perf_counter()
        outcome = action()
        best = min(best, time.perf_counter() - started)
    return outcome, best


def compare_training(text: Path, order: int, peer_memory: str, cap: str | None) -> None:
    ours, theirs, capped = (text.with_suffix(f".{order}.{name}") for name in ("ours", "lmplz", "capped"))
    print(f"training, {text.stem} corpus, order {order}")
    peer = run("lmplz", "lmplz", "-o", order, "-S", peer_memory, "-T", text.parent, "--text", text, "--arpa", theirs)
    command = [*_REDUCE, "train-lm", "--segmented", "--order", order, text, "-o"]
    print(f"  {peer / run('reduce train-lm', *command, ours):.2f} times as fast")
    if cap:
        run(f"  with --memory {cap}", *command, capped, "--memory", cap)
        print(f"  the same bytes under the cap: {filecmp.cmp(ours, capped, shallow=False)}")
        capped.unlink()
    else:
        with text.open(encoding="utf-8") as lines:
            seconds = timed(lambda: lines.seek(0) or train(lines, ours, order=order), repeats=2)[1]
        print(f"  {'train(), once loaded':22}{seconds:7.2f} s: {peer / seconds:.2f} times as fast")


def weights(model: LanguageModel) -> Iterator[np.ndarray]:
    """Each column of weights, in an order that does not depend on the file's: rows of (hash, weight's bits)."""
    for _, groups, first, width in model.tables.layout.tolist():
        entries = model.tables.entries[first : first + groups * GROUP * width].reshape(-1, width)
        for column in range(1, width):
            magnitudes = entries[:, column] & 0x7FFFFFFF
            yield np.sort(entries[:, 0].astype(np.uint64) << 32 | magnitudes).view(np.uint32).reshape(-1, 2)


def largest_difference(ours: LanguageModel, theirs: LanguageModel) -> float:
    """Over every probability and back-off; infinite unless both have the same n-grams."""
    if (ours.words, ours.counts) != (theirs.words, theirs.counts):
        return np.inf
    largest = np.abs(ours.tables.unigrams - theirs.tables.unigrams).max()
    for one, other in zip(weights(ours), weights(theirs), strict=True):
        if (one[:, 1] != other[:, 1]).any():
            return np.inf
        largest = max(largest, np.abs(one[:, 0].view(np.float32) - other[:, 0].view(np.float32)).max())
    return float(largest)


def compare_scoring(text: Path, order: int, held_out: list[str]) -> None:
    arpa, folder = text.with_suffix(f".{order}.ours"), text.with_suffix(f".{order}.mapped")
    model, loading = timed(lambda: LanguageModel.load(arpa))
    difference = largest_difference(model, LanguageModel.load(text.with_suffix(f".{order}.lmplz")))
    print(f"order {order}: {sum(model.counts):,} n-grams, at most {difference:.1e} from lmplz's")
    model.save(folder)
    mapped, mapping = timed(lambda: LanguageModel.load(folder))
    peer, peer_loading = timed(lambda: kenlm.Model(str(arpa)))
    expected, peer_seconds = timed(lambda: [peer.score(line) for line in held_out], repeats=5)
    words = np.array([len(line.split()) + 1 for line in held_out])
    print(f"  kenlm   loads in {peer_loading:6.3f} s, scores {words.sum() / peer_seconds / 1e6:5.1f}M words/s")
    for name, loaded, load_seconds in ("ARPA", model, loading), ("mapped", mapped, mapping):
        found, seconds = timed(lambda loaded=loaded: loaded.score(held_out), repeats=5)
        apart = np.max(np.abs(found - expected) / words)
        print(
            f"  {name:7} loads in {load_seconds:6.3f} s, scores {words.sum() / seconds / 1e6:5.1f}M words/s: "
            f"{peer_seconds / seconds:.2f} times as fast, at most {apart:.1e} a word apart"
        )


@click.command(help=__doc__.partition("\n")[0])
@click.argument("corpus")
@click.argument("held_out")
@click.option("--field", "fields", multiple=True, default=["text"])
@click.option("--held-out-field", "held_out_fields", multiple=True, default=["text"])
@click.option("--order", "orders", type=int, multiple=True, default=[3, 5])
@click.option("--lmplz-memory", default="2G", help="lmplz's -S.")
@click.option("--cap", default="500M", help="The --memory to check.")
@click.option("--temp-dir", help="Needs room for about 50 times the corpus.")
def main(
    corpus: str,
    held_out: str,
    fields: list[str],
    held_out_fields: list[str],
    orders: list[int],
    lmplz_memory: str,
    cap: str,
    temp_dir: str | None,
) -> None:
    with tempfile.TemporaryDirectory(dir=temp_dir) as folder:
        small, whole = Path(folder, "small.txt"), Path(folder, "whole.txt")
        for path, count in (small, _SMALL_LINES), (whole, None):
            with path.open("w", encoding="utf-8") as text:
                text.writelines(f"{line}\n" for line in islice(sentences(corpus, fields), count))
        run("compiling, if need be", *_REDUCE, "train-lm", "--segmented", small, "-o", Path(folder, "warm"))
        # A child's peak memory starts from its parent's, so this process stays small until they have all run.
        for order in orders:
            compare_training(whole, order, lmplz_memory, cap)
        compare_training(small, orders[0], lmplz_memory, None)
        LanguageModel.load(Path(folder, "warm"))
        for order in orders:
            compare_scoring(whole, order, list(sentences(held_out, held_out_fields)))


if __name__ == "__main__":
    main()
