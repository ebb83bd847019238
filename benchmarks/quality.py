"""Agreement with reference reductions and broken meanings, for each method and with each term left out.

python benchmarks/quality.py DATA
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

from lm.model import LanguageModel
from reducer import Reducer
from reducer.model.saved import Model
from reducer.scoring.junctions import Junctions
from reducer.scoring.paper import Paper
from reducer.scoring.viterbi import Viterbi
from reducer.text.accents import BUNDLED_NGRAMS
from reducer.training.sources import held_out_rows, rows, vcc

System = Callable[[str, int], str]
CASES = Path(__file__).parent.parent / "tests" / "cases"


def f1(system: System, pairs: list[dict[str, Any]]) -> float:
    """Mean F1 over syllables, with each reference of at most 90% of its source as a case and its length the limit."""
    scores = []
    for pair in pairs:
        for reference in pair["references"]:
            if (limit := len(reference.split())) <= 0.9 * len(pair["text"].split()):
                found, wanted = (
                    Counter(re.findall(r"\w+", t.lower())) for t in (system(pair["text"], limit), reference)
                )
                scores.append(2 * (found & wanted).total() / (found.total() + wanted.total()))
    return mean(scores)


def broken(system: System, traps: list[dict[str, Any]]) -> float:
    """The share of reductions, to 70%, 50% and 35%, that keep a claim and lose what limits it."""

    def breaks(text: str, rule: dict[str, list[str]]) -> bool:
        found = {part: [re.search(rf"(?i)(?<!\w){re.escape(p)}(?!\w)", text) for p in rule[part]] for part in rule}
        return all(found["if"]) and not any(found["then"])

    return mean(
        any(breaks(system(trap["text"], round(share * len(trap["text"].split()))), rule) for rule in trap["rules"])
        for trap in traps
        for share in (0.7, 0.5, 0.35)
    )


def systems() -> dict[str, System]:
    model, junctions = Model.load(), Junctions(LanguageModel.load(BUNDLED_NGRAMS))

    def limited(method: Paper | Viterbi, guarded: bool = True) -> System:
        method.guarded = guarded
        return lambda text, limit: Reducer(method, model.topics).reduce_sentence(text, max_words=limit).text

    def without(**terms: float) -> System:
        return limited(Viterbi(replace(model, terms=model.terms._replace(**terms)), junctions))

    return {
        "the first words": lambda text, limit: " ".join(text.split()[:limit]),
        "paper": limited(Paper(model, junctions)),
        "paper, with pooled counts": limited(
            Paper(replace(model, topics=replace(model.topics, by_topic=False)), junctions)
        ),
        "viterbi": without(),
        "without the guards": limited(Viterbi(model, junctions), guarded=False),
        "without the n-gram term": without(ngrams=0.0),
        "without the significance term": without(significance=0.0),
        "without the network": without(network=0.0, cut=-2.0),
    }


def main(data: Path) -> None:
    spans, clusters = list(rows(data / "spans-dev.jsonl")), vcc(data, held_out=True)
    traps = [trap for path in sorted(CASES.glob("meaning*.jsonl")) for trap in rows(path)]
    print("| system | F1, spans | F1, VCC | traps broken |\n|---|---|---|---|")
    for name, system in systems().items():
        print(f"| {name} | {f1(system, spans):.3f} | {f1(system, clusters):.3f} | {broken(system, traps):.1%} |")

    leads = [" ".join(row["sapo"].split()) for row in held_out_rows(data / "pairs-raw.jsonl.xz")][::5][:2000]
    for method in ("viterbi", "paper"):
        reducer = Reducer.load(method=method)
        for ratio in (0.4, 0.6, 0.8):
            results = list(reducer.reduce_many(leads, ratio=ratio))
            share = sum(len(result.text.split()) for result in results) / len(" ".join(leads).split())
            sentences = [sentence for result in results for sentence in result.sentences]
            extra = [each.topic_words_kept + (-round(10 * ratio) * each.topic_words) // 10 for each in sentences]
            print(f"{method} at {ratio}: {share:.1%} of words; topic words {mean(extra):+.2f}, least {min(extra):+}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora that the model card lists")
    main(parser.parse_args().data)
