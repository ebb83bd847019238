"""Train and score beside KenLM, on the same cores, and check that the results agree.

    python benchmarks/ngram.py CORPUS HELD_OUT [--field NAME]... [--held-out-field NAME]... [--order N]...
        [--raw FILE [--raw-field NAME]] [--only-perplexity]

Both inputs are segmented text, in any form that `reduce` reads, and --raw is documents as they were typed. Needs the
`kenlm` module and, for training, lmplz on PATH. Linux only.
"""

import filecmp
import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import click
import kenlm
import numpy as np

from lm.base.lines import in_groups
from lm.base.threads import core_limit
from lm.model import LanguageModel
from lm.training.trainer import train
from native.ngram.query import GROUP
from reducer.formats.reading import read_records, read_texts
from reducer.ngrams import perplexities

_REDUCE = [sys.executable, "-c", "from cli import main; main()"]
_SMALL_LINES = 5000
_DOCUMENT_LINES, _RAW_DOCUMENTS = 15, 200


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


def timed(
    action: Callable[[], Any], repeats: int = 1, clock: Callable[[], float] = time.perf_counter
) -> tuple[Any, float]:
    best = np.inf
    for _ in range(repeats):
        started = clock()
        outcome = action()
        best = min(best, clock() - started)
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
        found, seconds = timed(partial(loaded.score, held_out), repeats=5)
        apart = np.max(np.abs(found - expected) / words)
        print(
            f"  {name:7} loads in {load_seconds:6.3f} s, scores {words.sum() / seconds / 1e6:5.1f}M words/s: "
            f"{peer_seconds / seconds:.2f} times as fast, at most {apart:.1e} a word apart"
        )


def kenlm_perplexity(peer: kenlm.Model, document: str) -> float:
    """The quickest form that we found: it counts words by their spaces, and does not count the unknown ones."""
    lines = document.split("\n")
    return 10 ** (-sum(map(peer.score, lines)) / (document.count(" ") + 2 * len(lines)))


def compare_perplexity(arpa: Path, held_out: list[str], raw: list[str]) -> None:
    from underthesea import word_tokenize

    def tokenised(document: str) -> str:
        return "\n".join(word_tokenize(line, format="text") for line in document.splitlines() if line.strip())

    model, peer = LanguageModel.load(arpa), kenlm.Model(str(arpa))
    lines = [" ".join(words) for words in map(str.split, held_out) if words]
    print(f"perplexity on one core, order {model.order}, {sum(model.counts):,} n-grams")
    kinds: list[tuple[str, list[str], Callable[[str], float]]] = [
        (
            "segmented documents",
            list(map("\n".join, in_groups(lines, _DOCUMENT_LINES))),
            partial(kenlm_perplexity, peer),
        ),
        ("segmented sentences", lines, peer.perplexity),
        ("raw documents", raw, lambda document: kenlm_perplexity(peer, tokenised(document))),
    ]
    limit = core_limit.set(1)
    for name, texts, loop in kinds:
        if texts:
            expected, peer_seconds = _drained(map, loop, texts)
            found, seconds = _drained(perplexities, model, texts, segmented=texts is not raw)
            words = sum(each.words for each in found) / 1e6
            line = f"  {name:20}{words / peer_seconds:6.2f}M words/s with kenlm,{words / seconds:6.2f}M here: "
            line += f"{peer_seconds / seconds:.1f} times as fast"
            if texts is not raw:
                apart = np.abs(np.log10([each.perplexity for each in found]) - np.log10(expected)).max()
                line += f", at most {apart:.1e} a word apart"
            print(line)
    core_limit.reset(limit)


def _drained(function: Callable[..., Iterator[Any]], *arguments: Any, **options: Any) -> tuple[list[Any], float]:
    """All that a lazy call gives, and the least processor time that it takes."""
    results = partial(function, *arguments, **options)
    return list(results()), timed(lambda: deque(results(), 0), 5, time.process_time)[1]


@click.command(help=__doc__.partition("\n")[0])
@click.argument("corpus")
@click.argument("held_out")
@click.option("--field", "fields", multiple=True, default=["text"])
@click.option("--held-out-field", "held_out_fields", multiple=True, default=["text"])
@click.option("--order", "orders", type=int, multiple=True, default=[3, 5])
@click.option("--raw", help="Documents that are not segmented.")
@click.option("--raw-field", default="text")
@click.option("--only-perplexity", is_flag=True)
@click.option("--lmplz-memory", default="2G", help="lmplz's -S.")
@click.option("--cap", default="500M", help="The --memory to check.")
@click.option("--temp-dir", help="Needs room for about 50 times the corpus.")
def main(
    corpus: str,
    held_out: str,
    fields: list[str],
    held_out_fields: list[str],
    orders: list[int],
    raw: str | None,
    raw_field: str,
    only_perplexity: bool,
    lmplz_memory: str,
    cap: str,
    temp_dir: str | None,
) -> None:
    with tempfile.TemporaryDirectory(dir=temp_dir) as folder:
        small, whole = Path(folder, "small.txt"), Path(folder, "whole.txt")
        for path, count in (small, _SMALL_LINES), (whole, None):
            with path.open("w", encoding="utf-8") as text:
                text.writelines(f"{line}\n" for line in islice(sentences(corpus, fields), count))
        lines = partial(sentences, held_out, held_out_fields)
        if not only_perplexity:
            run("compiling, if need be", *_REDUCE, "train-lm", "--segmented", small, "-o", Path(folder, "warm"))
            # A child's peak memory starts from its parent's, so this process stays small until they have all run.
            for order in orders:
                compare_training(whole, order, lmplz_memory, cap)
            compare_training(small, orders[0], lmplz_memory, None)
            LanguageModel.load(Path(folder, "warm"))
            for order in orders:
                compare_scoring(whole, order, list(lines()))
        documents = list(islice(filter(str.strip, read_texts([raw], field=raw_field)), _RAW_DOCUMENTS)) if raw else []
        for corpus_file, order in (small, min(orders)), (whole, max(orders)):
            if not (arpa := corpus_file.with_suffix(f".{order}.ours")).exists():
                train(read_texts([corpus_file]), arpa, order=order)
            compare_perplexity(arpa, list(lines()), documents)


if __name__ == "__main__":
    main()
