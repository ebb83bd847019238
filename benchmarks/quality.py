"""Agreement with references, broken traps, the ranking of risk, and how near a corpus comes to its ratio.

python benchmarks/quality.py DATA [--rules]
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from sklearn.metrics import roc_auc_score

from native.guards.names import HARD, OFF
from reducer import Reducer
from reducer.guards.rulebook import rulebook, usual_strengths
from reducer.training.sources import held_out_rows, rows, vcc

CASES = Path(__file__).parent.parent / "tests" / "cases"
Row = dict[str, Any]


def limited(reducer: Reducer, cases: list[tuple[str, int]]) -> list[str]:
    """Each text under its own limit. Those with the same limit go together, which is quicker."""
    texts = defaultdict(list)
    for text, limit in cases:
        texts[limit].append(text)
    results = {limit: reducer.reduce_many(own, max_words=limit, lines=True) for limit, own in texts.items()}
    return [next(results[limit]).text for _, limit in cases]


def f1(reducer: Reducer, pairs: list[Row]) -> float:
    """Mean F1 over syllables, with each reference of at most 90% of its source as a case and its length the limit."""
    cases = [(pair["text"], each) for pair in pairs for each in pair["references"]]
    cases = [(text, each) for text, each in cases if len(each.split()) <= 0.9 * len(text.split())]
    scores = []
    for (_, reference), text in zip(cases, limited(reducer, [(a, len(b.split())) for a, b in cases]), strict=True):
        found, wanted = (Counter(re.findall(r"\w+", each.lower())) for each in (text, reference))
        scores.append(2 * (found & wanted).total() / (found.total() + wanted.total()))
    return mean(scores)


def broken(reducer: Reducer, traps: list[Row]) -> float:
    """The share of reductions, to 70%, 50% and 35%, that keep a claim and lose what limits it."""

    def breaks(text: str, rule: dict[str, list[str]]) -> bool:
        found = {part: [re.search(rf"(?i)(?<!\w){re.escape(p)}(?!\w)", text) for p in rule[part]] for part in rule}
        return all(found["if"]) and not any(found["then"])

    cases = [(trap["text"], round(share * len(trap["text"].split()))) for share in (0.7, 0.5, 0.35) for trap in traps]
    pairs = zip(traps * 3, limited(reducer, cases), strict=True)
    return mean(any(breaks(text, rule) for rule in trap["rules"]) for trap, text in pairs)


def auc(reducer: Reducer, judged: list[Row]) -> float:
    risks, unsound = [], []
    for row in judged:
        for each in row["reductions"]:
            risks.append(reducer.risk(row["text"], each["text"]))
            unsound.append(each["mark"] in "SF")
    return roc_auc_score(unsound, risks)


def measure_rules() -> None:
    reducer, traps, strengths = Reducer.load(effort="fast"), list(rows(CASES / "meaning-more.jsonl")), usual_strengths()
    usual = strengths.copy()
    print(f"| without | traps broken |\n|---|---|\n| | {broken(reducer, traps):.1%} |")
    others = {entry.name: rule for rule, entry in rulebook().items() if usual[rule] != HARD}
    for name, rules in (others | {"any but the hard": usual != HARD}).items():
        strengths[rules] = OFF
        print(f"| {name} | {broken(reducer, traps):.1%} |")
        strengths[:] = usual


def main(data: Path) -> None:
    spans, clusters = list(rows(data / "spans-dev.jsonl")), vcc(data, held_out=True)
    traps, judged = list(rows(CASES / "meaning-fresh.jsonl")), list(rows(data / "judged-dev.jsonl.xz"))
    leads = [" ".join(row["sapo"].split()) for row in held_out_rows(data / "pairs-raw.jsonl.xz")][::10][:1000]
    systems = {effort: Reducer.load(effort=effort) for effort in ("fast", "auto", "best")}
    print("| system | F1, spans | F1, VCC | traps broken | AUC | words kept at 0.4, 0.6, 0.8 |\n" + "|---" * 6 + "|")
    for name, reducer in (systems | {"paper": Reducer.load(method="paper")}).items():
        texts = (" ".join(each.text for each in reducer.reduce_many(leads, ratio=ratio)) for ratio in (0.4, 0.6, 0.8))
        shares = ", ".join(f"{len(text.split()) / len(' '.join(leads).split()):.0%}" for text in texts)
        ranking = f"{auc(reducer, judged):.3f}" if name in ("fast", "best") else ""
        scores = f"{f1(reducer, spans):.3f} | {f1(reducer, clusters):.3f} | {broken(reducer, traps):.1%}"
        print(f"| {name} | {scores} | {ranking} | {shares} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora that the model card lists")
    parser.add_argument("--rules", action="store_true", help="only leave out each of the guards' rules in turn")
    arguments = parser.parse_args()
    measure_rules() if arguments.rules else main(arguments.data)
