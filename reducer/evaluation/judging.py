"""Blind judging by people: a shuffled sheet, the key that names its systems, and the tally of filled sheets."""

import hashlib
import json
import logging
import os
import random
import re
import unicodedata
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from lm.base.files import StrPath, replacing
from lm.errors import InputError
from reducer.evaluation.spreadsheets import write_sheet
from reducer.evaluation.systems import Files
from reducer.formats.reading import read_records
from reducer.text.controls import visible

KEY_VERSION = 1
QUESTIONS = {
    "syntax": "0 or 1: is the reduction a well-formed sentence or headline?",
    "fact": "0 or 1, where syntax is 1: does the source support it?",
    "completeness": "0 to 10, where fact is 1: how much of the main point is left, given its length?",
}


class Entry(NamedTuple):
    systems: list[int]  # that gave this reduction
    outline: str  # of its text


class Marks(NamedTuple):
    """None for a question that the reduction did not reach."""

    syntax: float
    fact: float | None = None
    completeness: float | None = None


def make_sheet(files: Files, sheet: StrPath, *, sample: int | None = 100, seed: int = 0) -> str:
    """Write the sheet, and its key beside it. The first reference joins the systems as a control. Returns a summary."""
    key_file = Path(sheet).with_suffix(".key.json")
    for path in sheet, key_file:
        if Path(path).exists():
            raise InputError(f"{path}: exists, and marks may depend on it; choose another name")
    names = files.names + ["(reference)"] * bool(files.references)
    chance = random.Random(seed)
    sentences = [row for row in files.rows() if row.source.strip()]
    if not sentences:
        raise InputError("a sheet needs the source sentences, and there are none")
    reductions = []
    for row in chance.sample(sentences, min(sample or len(sentences), len(sentences))):
        systems: dict[str, list[int]] = {}  # systems that agree are judged once
        for system, text in enumerate([*row.outputs, *row.references[:1]]):
            systems.setdefault(" ".join(text.split()), []).append(system)
        reductions += [(row.source, *entry) for entry in chance.sample(list(systems.items()), len(systems))]

    # An item's name ties it to its key, and starts with a letter so that no spreadsheet takes it for a date or number.
    code = "s" + hashlib.sha256(ascii((names, reductions)).encode()).hexdigest()[:5]
    items = {f"{code}-{number}": reduction for number, reduction in enumerate(reductions, 1)}
    entries = {item: Entry(systems, _outline(visible(text))) for item, (_, text, systems) in items.items()}
    key = {"version": KEY_VERSION, "systems": names, "items": entries}
    with replacing(key_file) as draft:
        draft.write_text(json.dumps(key) + "\n", encoding="utf-8")
        rows = [[item, source, text] for item, (source, text, _) in items.items()]
        write_sheet(sheet, ["item", "source", "reduction"], rows, QUESTIONS)
    return f"{sheet}: {len(items):,} reductions to judge; keep {key_file} from the judges"


def tally(key_file: StrPath, sheets: Sequence[StrPath], *, encoding: str = "utf-8") -> list[dict[str, Any]]:
    """For each system, means over the judgements that reached each question, and how often judges agree on `sound`."""
    names, items = _read_key(key_file)
    if len({os.path.realpath(sheet) for sheet in sheets}) < len(sheets):
        raise InputError("a sheet is named twice, and its judge would count double")
    judges = [_read_marks(sheet, items, encoding) for sheet in sheets]
    tallies = []
    for system, name in enumerate(names):
        own = [[judge[item] for judge in judges if item in judge] for item in items if system in items[item].systems]
        marks = [each for judgements in own for each in judgements]
        pairs = [pair for judgements in own for pair in combinations(judgements, 2)]
        values = {question: [getattr(each, question) for each in marks] for question in QUESTIONS}
        values["sound"] = [bool(each.fact) for each in marks]
        values["agreement"] = [bool(one.fact) == bool(other.fact) for one, other in pairs]
        tallies.append({"system": name, "judged": len(marks), **{name: _mean(some) for name, some in values.items()}})
    return tallies


def _mean(values: list[float | None]) -> float | None:
    given = [value for value in values if value is not None]
    return fmean(given) if given else None


def _read_key(path: StrPath) -> tuple[list[str], dict[str, Entry]]:
    try:
        key = json.loads(Path(path).read_bytes())
        if key["version"] != KEY_VERSION:
            raise InputError(f"{path}: has format version {key['version']}; this release reads version {KEY_VERSION}")
        return list(map(str, key["systems"])), {
            item: Entry(list(one), other) for item, (one, other) in key["items"].items()
        }
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: not a key; give the .key.json file that `reduce sheet` wrote") from error


def _read_marks(sheet: StrPath, items: dict[str, Entry], encoding: str) -> dict[str, Marks]:
    marks = {}
    rows = read_records([sheet], fields=["item", "reduction", *QUESTIONS], encoding=encoding)
    for item, text, *cells in (map(str.strip, row) for row in rows):
        if not (any(cells) and (item or text)):  # such as a judge's own totals
            continue
        if item not in items or item in marks:
            cause = "is marked twice" if item in marks else "is not in the key, which may be another sheet's"
            raise InputError(f"{sheet}: item {item!r:.40} {cause}")
        if _outline(text) != items[item].outline:
            raise InputError(f"{sheet}: item {item} has another reduction; was it edited, or sorted without its item?")
        marks[item] = _parse_marks(cells, f"{sheet}, item {item}")
    if not marks:
        raise InputError(f"{sheet}: has no marks; was it saved after it was filled in?")
    if missing := len(items) - len(marks):
        logging.getLogger(__name__).warning("%s: %d reduction(s) without marks are left out", sheet, missing)
    return marks


def _outline(text: str) -> str:
    """A digest of its bare letters, which is all that every spreadsheet and encoding leaves as it was."""
    return hashlib.sha256(re.sub("[^a-z]", "", unicodedata.normalize("NFD", text).lower()).encode()).hexdigest()[:8]


def _parse_marks(cells: list[str], place: str) -> Marks:
    values: list[float] = []
    for (question, rule), cell in zip(QUESTIONS.items(), cells, strict=True):
        try:
            value = float(cell.replace(",", "."))
        except ValueError:
            value = -1
        if not (0 <= value <= 10 if question == "completeness" else value in (0, 1)):
            raise InputError(f"{place}: {question} is {repr(cell) if cell else 'empty':.40}, but must be {rule}")
        values.append(value)
        if not value:
            break
    return Marks(*values)
