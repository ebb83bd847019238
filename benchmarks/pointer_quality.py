"""Compare the methods and trained networks on the test pairs that `reduce pairs` wrote.

python benchmarks/pointer_quality.py PAIRS/test.jsonl MODEL... [--max-words 16]
"""

import argparse
from pathlib import Path

from reducer import Reducer
from reducer.evaluation.reports import rouge_table
from reducer.evaluation.rouge import evaluate
from reducer.evaluation.systems import Row
from reducer.formats.reading import read_records
from reducer.model.saved import Model
from reducer.pointer.decoding import Decoder
from reducer.search.pointer import Pointer


def main(pairs: str, models: list[Path], max_words: int) -> None:
    texts, references, sources = zip(*read_records([pairs], fields=["text", "reference", "source"]), strict=True)

    def reduced(reducer: Reducer) -> list[str]:
        return [result.text for result in reducer.reduce_many(texts, max_words=max_words, per="line")]

    default = Reducer.load()
    systems = {
        "the first words": [" ".join(text.split()[:max_words]) for text in texts],
        "paper": reduced(Reducer.load(method="paper")),
        "viterbi": reduced(default),
    }
    for model in models:
        systems[f"decode: {model.name}"] = [decoded.text for decoded in Decoder.load(model, "cpu").decode(sources)]
    systems[f"method: {models[-1].name}"] = reduced(Reducer.load(models[-1], "pointer", device="cpu"))
    whole_vocabulary = Pointer(models[-1], "cpu", default.method.scorer, lambda: default.method.scorer, shortlist=None)
    systems["the same, with no shortlist"] = reduced(Reducer(whole_vocabulary, Model.load().topics))
    rows = map(Row, zip(*systems.values(), strict=True), zip(references), texts)
    print(rouge_table(evaluate(rows, list(systems))))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs")
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--max-words", type=int, default=16, help="for the methods; the networks stop by themselves")
    main(**vars(parser.parse_args()))
