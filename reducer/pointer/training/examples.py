"""Pairs as ids, and the vocabulary that gives them."""

import hashlib
from array import array
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lm.errors import InputError
from native.pointer.ids import PADDING, STOP, UNKNOWN
from reducer.formats.reading import read_records
from reducer.pointer.training.plan import Plan
from reducer.pointer.vocabulary import SPECIAL_WORDS, TOKEN, Vocabulary


class Sequences(NamedTuple):
    ids: np.ndarray
    bounds: np.ndarray

    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds)

    def padded(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ids, [row, position], and each row's length."""
        starts = self.bounds[rows]
        lengths = self.bounds[rows + 1] - starts
        places = np.arange(lengths.max())
        ids = self.ids.take(starts[:, None] + places, mode="clip").astype(np.int64)
        return np.where(places < lengths[:, None], ids, PADDING), lengths


class Examples(NamedTuple):
    """With a pointer, a source's unknown words have ids of their own. A target that was not cut ends with STOP."""

    sources: Sequences
    targets: Sequences

    @property
    def size(self) -> int:
        return len(self.sources.bounds) - 1

    def digest(self) -> str:
        return hashlib.sha256(b"".join(map(np.ndarray.tobytes, (*self.sources, *self.targets)))).hexdigest()


def count_vocabulary(path: Path, plan: Plan) -> Vocabulary:
    """The commonest words first, which the shortlist of `--method pointer` relies on."""
    counts: Counter[str] = Counter()
    for source, target in _tokens(path, plan):
        counts.update(source + target)
    common = (word for word, _ in counts.most_common(plan.words) if word not in SPECIAL_WORDS)
    return Vocabulary([*SPECIAL_WORDS, *common][: plan.words])


def read_examples(path: Path, vocabulary: Vocabulary, plan: Plan) -> Examples:
    columns = [(array("i"), array("q", [0])) for _ in Examples._fields]
    for source, target in _tokens(path, plan):
        source_ids, unknown = vocabulary.extend(source, copying=plan.network == "pointer")
        copyable = {word: number for number, word in enumerate(unknown, len(vocabulary))}
        target_ids = [vocabulary.ids.get(word) or copyable.get(word, UNKNOWN) for word in target]
        for (ids, bounds), new in zip(columns, (source_ids, [*target_ids, STOP][: plan.max_target]), strict=True):
            ids.extend(new)
            bounds.append(len(ids))
    examples = Examples(*(Sequences(np.asarray(ids), np.asarray(bounds)) for ids, bounds in columns))
    if not examples.size:
        raise InputError(f"{path}: holds no pair; give `reduce pairs` more articles, a looser filter or a larger --dev")
    return examples


def _tokens(path: Path, plan: Plan) -> Iterator[tuple[list[str], list[str]]]:
    for source, target in read_records([path], fields=["source", "target"]):
        tokens = TOKEN.findall(source)[: plan.max_source], TOKEN.findall(target)[: plan.max_target]
        if all(tokens):
            yield tokens
