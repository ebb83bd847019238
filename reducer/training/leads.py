"""Learning what words are worth, from which of an article's words its title and lead repeat."""

import argparse
import random
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier

from lm.base.lines import in_groups
from native.hashing import build_table, find_all
from reducer.articles.features import Articles, number_kinds
from reducer.articles.worth import BUNDLED_WORTH, Worth
from reducer.text.analysis import analyse
from reducer.text.runs import indices_of_runs
from reducer.text.tables import keys_of, pack_words
from reducer.training.sources import training_rows

_WORDS, _HIDDEN, _EPOCHS = 12_000, 64, 4
_FITTED = 16_000  # articles
_SMOOTHING = 10  # so many articles' worth of the usual rate


def as_typed(segmented: str) -> str:
    """Without the underscores and the spaces around punctuation that a segmenter leaves."""
    text = unicodedata.normalize("NFC", segmented).replace("_", " ")
    text = re.sub(r'" ([^"\n]*) "', r'"\1"', text)
    return re.sub(r" (?=[,.;:!?…%)\]”’])|(?<=[(\[“‘]) ", "", text)


def _read(rows: Iterable[dict[str, Any]]) -> Iterator[tuple[Articles, np.ndarray]]:
    """Some articles at a time, and for each word whether the title or lead has most of its syllables."""
    for some in in_groups(rows, 200):
        batch = analyse([as_typed(row["body"]) for row in some])
        leads = analyse([as_typed(f"{row['title']}\n{row['sapo']}") for row in some])
        articles = Articles(batch, batch.text_sentences[:-1], batch.text_sentences[1:])
        tokens = indices_of_runs(batch.word_tokens[articles.words], articles.syllables)
        owners = np.arange(len(articles.words)).repeat(articles.syllables)
        texts = articles.texts[articles.sentence][owners], leads.text_starts.searchsorted(leads.tokens.end, "right") - 1
        kinds, _ = number_kinds(np.concatenate((batch.tokens.key[tokens], leads.tokens.key)), np.concatenate(texts))
        shared = np.bincount(owners, np.isin(kinds[: len(tokens)], kinds[len(tokens) :]))
        yield articles, 2 * shared > articles.syllables


def _count(rows: Iterable[dict[str, Any]]) -> tuple[list[str], np.ndarray]:
    """The commonest words, and what `Worth` knows of each."""
    spellings: dict[int, str] = {}
    keys, columns, count = [], [], 0
    for articles, in_lead in _read(rows):
        typed, firsts, times = articles.batch.spellings(), articles.firsts, np.bincount(articles.kind)
        keys.append(articles.keys[firsts])
        spellings |= zip(keys[-1].tolist(), [typed[word] for word in articles.words[firsts]], strict=True)
        shares = articles.per_sentence(in_lead) / articles.per_sentence(np.ones(len(in_lead))).clip(1)
        usual = np.bincount(articles.article, in_lead) / np.bincount(articles.article).clip(1)
        lift = np.bincount(articles.kind, shares[articles.sentence] - usual[articles.article]) / times
        taken = in_lead[firsts]
        columns.append(np.array([times == 1, taken & (times == 1), times > 1, taken & (times > 1), lift], np.float32))
        count += len(articles.batch.texts)
    distinct, owners, holding = np.unique(np.concatenate(keys), return_inverse=True, return_counts=True)
    common = np.argsort(-holding, kind="stable")[:_WORDS]
    sums = (np.append(np.bincount(owners, column)[common], 0) for column in np.hstack(columns))
    once, taken_once, often, taken_often, lift = sums

    def odds(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
        rates = (part + _SMOOTHING * part.sum() / whole.sum()) / (whole + _SMOOTHING)
        return np.log(rates / (1 - rates))

    rarity, company = np.log(count / (once + often + 1)), 30 * lift / (once + often + 3 * _SMOOTHING)
    known = np.array([odds(taken_once, once), rarity, company, odds(taken_often, often)], np.float32)
    return [spellings[key].lower() for key in distinct[common].tolist()], known


def learn_worth(articles: Iterable[dict[str, Any]]) -> Worth:
    """The words' own rates and the network learn from different articles, or the network would trust rare words."""
    rows = list(articles)
    random.Random(0).shuffle(rows)  # they come a newspaper at a time
    words, known = _count(rows[: len(rows) // 2])
    table, features, targets = build_table(keys_of(words)), [], []
    for some, in_lead in _read(rows[len(rows) // 2 :][:_FITTED]):
        features.append(some.features(*known[:, find_all(table, some.keys)]).T)
        targets.append(in_lead)
    network, inputs = MLPClassifier((_HIDDEN,), batch_size=1024, random_state=0), np.concatenate(features)
    for _ in range(_EPOCHS):
        network.partial_fit(inputs, np.concatenate(targets), classes=[False, True])
    weights = zip(("hidden", "output"), network.coefs_, network.intercepts_, strict=True)
    arrays = {name: np.vstack([weight, bias]).T.astype(np.float32) for name, weight, bias in weights}
    return Worth(arrays | {"words": pack_words(words), "known": known})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path, help="news-segmented.jsonl.xz")
    learn_worth(training_rows(parser.parse_args().articles)).save(BUNDLED_WORTH)
