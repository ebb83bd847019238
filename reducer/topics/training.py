"""Counting a collection of documents sorted by topic, and training a classifier on it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, tee
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC

from lm.base import store
from lm.base.files import StrPath
from lm.errors import InputError
from native.hashing import build_table, find_all
from reducer.formats.block import refuse
from reducer.formats.reading import read_blocks, read_texts
from reducer.formats.sources import find_sources
from reducer.model.saved import Model
from reducer.text.analysis import analyse, in_batches
from reducer.text.counting import WordCounts
from reducer.text.tables import pack_words
from reducer.topics.scoring import Topics

_MOST_WORDS = 25_000
_MOST_CLASSIFIED = 30_000  # documents that the classifier learns from; all of them are counted


def count_topics(documents: Iterable[tuple[str, str]], by_topic: bool = True) -> Topics:
    """`documents` are pairs of a topic and a text."""
    for_topics, for_texts = tee(pair for pair in documents if pair[1].strip())
    vocabulary, labels, bags = WordCounts(), [], []
    for texts in in_batches(text for _, text in for_texts):
        batch = analyse(texts)
        vocabulary.add(batch.restored, batch.words)
        for first, end in pairwise(batch.bounds[batch.text_sentences]):
            labels.append(next(for_topics)[0])
            bags.append(np.unique(batch.words.key[first:end], return_counts=True))
    if not vocabulary.counts:
        raise InputError("the collection holds no documents")

    keys, words = vocabulary.commonest(_MOST_WORDS)
    columns = find_all(build_table(keys), np.concatenate([bag[0] for bag in bags]))
    rows, known = np.arange(len(bags)).repeat([len(bag[0]) for bag in bags]), columns >= 0
    counts = np.concatenate([bag[1] for bag in bags])
    matrix = csr_matrix((counts[known], (rows[known], columns[known])), (len(bags), len(words)))
    names, topics = np.unique(labels, return_inverse=True)
    arrays = {
        "words": pack_words(words),
        "names": pack_words([" ".join(name.split()) for name in names.tolist()]),
        "documents": np.bincount(topics),
        "holding": np.array([matrix[topics == topic].getnnz(axis=0) for topic in range(len(names))], np.int32).T,
        "weights": _train_classifier(matrix, topics, len(names)),
    }
    return Topics(arrays, by_topic)


def _train_classifier(counts: csr_matrix, topics: np.ndarray, kinds: int) -> np.ndarray:
    """[word, topic] weights for raw counts. With no intercept, a text's length does not change its class."""
    if kinds == 1:
        return np.zeros((counts.shape[1], 1), np.float32)
    scaling = TfidfTransformer().fit(counts)
    # The solver's time grows faster than its input, and fastest in the primal form, which it would choose for many.
    order = np.random.default_rng(0).permutation(len(topics))
    sample = np.union1d(order[:_MOST_CLASSIFIED], np.unique(topics, return_index=True)[1])
    solver = LinearSVC(C=0.5, dual=True, fit_intercept=False, random_state=0)
    weights = solver.fit(scaling.transform(counts[sample]), topics[sample]).coef_
    weights = np.vstack([-weights, weights]) if kinds == 2 else weights
    return np.ascontiguousarray((weights * scaling.idf_).T, np.float32)


def train_topics(
    paths: Sequence[StrPath],
    output: StrPath,
    *,
    field: str = "text",
    topic_field: str = "topic",
    encoding: str = "utf-8",
    model: StrPath | None = None,
    by_topic: bool = True,
) -> str:
    """Save a copy of `model` (by default the bundled one) with the counts of this collection. Returns a summary."""
    store.check_replaceable(output, "deletion")
    base = Model.load(model)
    topics = count_topics(_read_documents(paths, field, topic_field, encoding), by_topic)
    replace(base, topics=topics).save(output)
    documents = topics.arrays["documents"]
    return f"{output}: {documents.sum():,} documents, {len(documents)} topics, {len(topics.arrays['holding']):,} words"


def _read_documents(paths: Sequence[StrPath], field: str, topic_field: str, encoding: str) -> Iterator[tuple[str, str]]:
    """A text file is one document, of the topic that its folder names. A record names its own topic."""
    for path in paths:
        for source in find_sources([path]):
            if source.format != "text":
                for block in filter(None, read_blocks([source], [topic_field, field], encoding)):
                    yield from zip(*block.parse(refuse).columns, strict=True)
            elif Path(path).is_dir():
                folders = Path(source.path).relative_to(path).parts[:-1]
                topic = folders[0] if folders else Path(path).resolve().name
                yield topic, "\n".join(read_texts([source.path], encoding=encoding))
            else:
                raise InputError(f"{source.name}: has no topic; give a folder for each topic, or JSONL or CSV records")
