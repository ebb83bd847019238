"""Score a pointer model's outputs against headlines, with and without the shortlist.

    python benchmarks/pointer_quality.py MODEL PAIRS.jsonl [--count 200]

PAIRS has word-segmented `sapo` and `title` fields. Scores are mean F1 over lower-cased syllables (ROUGE-1) and over
pairs of them (ROUGE-2).
"""

import argparse
import re
from collections import Counter
from itertools import islice
from statistics import mean

from reducer import Reducer
from reducer.corpus.reading import read_records
from reducer.methods.pointer import SHORTLIST, Pointer
from reducer.pointer.decoding import Decoder


def ngrams(text: str, order: int) -> Counter[tuple[str, ...]]:
    syllables = re.findall(r"[^\W_]+", text.lower())
    return Counter(zip(*(syllables[start:] for start in range(order)), strict=False))


def f1(output: str, reference: str, order: int) -> float:
    found, wanted = ngrams(output, order), ngrams(reference, order)
    return 2 * (found & wanted).total() / max(found.total() + wanted.total(), 1)


def as_typed(segmented: str) -> str:
    return re.sub(r"(?<=[(“]) | (?=[,.:;?!)”])", "", segmented.replace("_", " "))


def main(model: str, pairs: str, count: int) -> None:
    sapos, titles = zip(*islice(read_records([pairs], fields=["sapo", "title"]), count), strict=True)

    def report(name: str, outputs: list[str], note: str = "") -> None:
        scores = [mean(f1(*pair, order) for pair in zip(outputs, titles, strict=True)) for order in (1, 2)]
        length = mean(ngrams(output, 1).total() for output in outputs)
        print(f"{name:28}ROUGE-1 {scores[0]:.3f}  ROUGE-2 {scores[1]:.3f}  {length:5.1f} syllables  {note}")

    decoder = Decoder.load(model, "cpu")
    sources = [sapo.lower() for sapo in sapos] if decoder.model.lower_case else sapos
    report("decode", [decoded.text for decoded in decoder.decode(sources)])
    default = Reducer.load()
    reducers = {"viterbi": default}
    # The last shortlist is the same share of this vocabulary as the usual one is of 50,000 words.
    for size in None, SHORTLIST, SHORTLIST * decoder.model.architecture.rows // 50_000:
        reducers[f"pointer, shortlist {size}"] = Reducer(Pointer(model, "cpu", default.method, size))
    for name, reducer in reducers.items():
        results = list(reducer.reduce_many(map(as_typed, sapos), lines=True))
        methods = Counter(sentence.method for result in results for sentence in result.sentences)
        report(name, [result.text for result in results], str(dict(methods)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("pairs")
    parser.add_argument("--count", type=int, default=200)
    main(**vars(parser.parse_args()))
