"""Blind judging across genres: write sheets, take in their marks, and tally a judged sample.

python benchmarks/judged.py tally [SAMPLE]
python benchmarks/judged.py sheets DATA FOLDER      reduces the sample's sentences again, for judges
python benchmarks/judged.py marks FOLDER SAMPLE     reads FOLDER/*.marks, with lines such as `17 a4 bS c5`

A sample has a line for each sentence: its place in DATA, and its distinct reductions as cuts, each with its marks
and the systems that wrote it.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from statistics import mean
from string import ascii_lowercase
from typing import Any

SAMPLE = Path(__file__).with_suffix(".jsonl")
SHARE, SHEET = 0.6, 100
BANDS = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 1.01)
Row = dict[str, Any]


def read(path: Path) -> list[Row]:
    return list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))


def write(path: Path, rows: Iterable[Row]) -> None:
    lines = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) + "\n" for row in rows)
    path.write_text("".join(lines), encoding="utf-8")


def add(row: Row, system: str, text: str, cuts: list[tuple[int, int]], status: str, risk: float | None) -> None:
    """Systems that agree share a reduction, and so its mark."""
    reductions = row.setdefault("reductions", [])
    if not (same := [each for each in reductions if each["text"] == text]):
        reductions += (same := [{"text": text, "cuts": cuts, "words": len(text.split()), "systems": {}}])
    row["words"], same[0]["systems"][system] = len(row["text"].split()), [status, risk]


def write_sheets(rows: list[Row], folder: Path) -> None:
    """A sentence that was left whole is judged like any other."""
    folder.mkdir(exist_ok=True)
    chance, blocks = random.Random(0), []
    chance.shuffle(rows)
    for number, row in enumerate(rows):
        chance.shuffle(row["reductions"])
        lines = (
            f"{letter}) {each['text']}\n" for letter, each in zip(ascii_lowercase, row["reductions"], strict=False)
        )
        blocks.append(f"{number} {row['text']}\n{''.join(lines)}")
    for start in range(0, len(rows), SHEET):
        (folder / f"{start // SHEET:02}.txt").write_text("\n".join(blocks[start : start + SHEET]), encoding="utf-8")
    write(folder / "key.jsonl", rows)


def read_marks(folder: Path) -> list[Row]:
    """The key's rows that were marked, with a mark from each judge, and without the text that has a place in DATA."""
    rows = read(folder / "key.jsonl")
    for path in sorted(folder.glob("*.marks")):
        for number, marks in re.findall(r"(?m)^(\d+) (.*)", path.read_text()):
            found, reductions = dict(re.findall(r"([a-z])([SF1-5])", marks)), rows[int(number)]["reductions"]
            if "".join(found) != ascii_lowercase[: len(reductions)]:
                raise SystemExit(f"{path}: sentence {number} needs a mark for each of {len(reductions)} reductions")
            for reduction, mark in zip(reductions, found.values(), strict=True):
                reduction["mark"] = reduction.get("mark", "") + mark
    for each in [*(row for row in rows if "file" in row), *(each for row in rows for each in row["reductions"])]:
        del each["text"]
    return [row for row in rows if "mark" in row["reductions"][0]]


def tally(rows: list[Row]) -> None:
    systems = defaultdict(list)
    for row in rows:
        for each in row["reductions"]:
            for system, (status, risk) in each["systems"].items():
                sound = mean(mark.isdigit() for mark in each["mark"])
                systems[system].append(
                    row | each | {"of": row["words"], "status": status, "risk": risk, "sound": sound}
                )

    def sound(some: list[Row]) -> str:
        return f"{mean(each['sound'] for each in some):.1%}" if some else ""

    def kept(some: list[Row]) -> str:
        return f"{sum(each['words'] for each in some) / sum(each['of'] for each in some):.1%}"

    print("| system | sound | mean mark | words kept | within 0.25 | left whole | flagged | sound, not flagged |")
    print("|---" * 8 + "|")
    for system, own in sorted(systems.items()):
        digit = mean(int(mark) for each in own for mark in each["mark"] if mark.isdigit())
        near = mean(abs(each["words"] / each["of"] - SHARE) <= 0.25 for each in own)
        whole, passed = mean(not each["cuts"] for each in own), [each for each in own if each["status"] == "ok"]
        shares = f"{near:.1%} | {whole:.1%} | {1 - len(passed) / len(own):.1%}"
        print(f"| {system} | {sound(own)} | {digit:.2f} | {kept(own)} | {shares} | {sound(passed)} |")

    genres = sorted({row["genre"] for row in rows})
    print(f"\n| sound (words kept) | {' | '.join(genres)} |\n{'|---' * (len(genres) + 1)}|")
    for system, own in sorted(systems.items()):
        parts = ([each for each in own if each["genre"] == genre] for genre in genres)
        print(f"| {system} | {' | '.join(f'{sound(some)} ({kept(some)})' if some else '' for some in parts)} |")

    print(
        f"\n| mean risk: unsound (count) | {' | '.join(f'from {low}' for low in BANDS[:-1])} |\n{'|---' * len(BANDS)}|"
    )
    for system, own in sorted(systems.items()):
        cells = []
        for low, high in pairwise(BANDS):
            some = [each for each in own if each["risk"] is not None and low <= each["risk"] < high]
            risk, rate = (mean(each[name] for each in some) if some else 0 for name in ("risk", "sound"))
            cells.append(f"{risk:.1%}: {1 - rate:.1%} ({len(some)})" if some else "")
        if any(cells):
            print(f"| {system} | {' | '.join(cells)} |")


def reduce_again(data: Path) -> list[Row]:
    from reducer import Reducer
    from reducer.training.sources import located

    rows = [row | {"reductions": []} for row in located(data, read(SAMPLE))]
    for effort in "fast", "auto", "best":
        reducer = Reducer.load(effort=effort)
        for row in rows:
            limit = max(round(SHARE * len(row["text"].split())), 1)
            for name, length in ("ratio", {"ratio": SHARE}), ("limit", {"max_words": limit}):
                result = reducer.reduce_sentence(row["text"], **length)
                add(row, f"{name}, {effort}", result.text, result.cuts, result.status, result.risk)
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["tally", "sheets", "marks"])
    parser.add_argument("paths", nargs="*", type=Path)
    job, paths = vars(parser.parse_args()).values()
    if job == "tally":
        tally(read(paths[0] if paths else SAMPLE))
    elif job == "sheets":
        write_sheets(reduce_again(paths[0]), paths[1])
    else:
        write(paths[1], read_marks(paths[0]))
