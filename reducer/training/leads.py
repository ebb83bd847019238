"""Learning what words are worth, from which of an article's words its title and lead repeat."""

import argparse
import random
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from lm.base.lines import in_groups
from native.hashing import build_table, find_all
from reducer.articles.features import Articles, count_earlier, number_kinds
from reducer.articles.roles import Roles
from reducer.articles.worth import BUNDLED_WORTH, Worth
from reducer.text.analysis import analyse
from reducer.text.tables import keys_of, pack_words
from reducer.training.sources import training_rows

_WORDS, _HIDDEN = 12_000, 64
_RATES = (5e-3, 2e-3, 5e-4, 1e-4)  # an epoch at each
_SAMPLED, _OPENING = 80, 2.5  # words of each article, however long; how many more from its first sentences
_SMOOTHING = 10  # so many articles' worth of the usual rate


def as_typed(segmented: str) -> str:
    """Without the underscores and the spaces around punctuation that a segmenter leaves."""
    text = unicodedata.normalize("NFC", segmented).replace("_", " ")
    text = re.sub(r'" ([^"\n]*) "', r'"\1"', text)
    return re.sub(r" (?=[,.;:!?…%)\]”’])|(?<=[(\[“‘]) ", "", text)


def _read(rows: Iterable[dict[str, Any]]) -> Iterator[tuple[Articles, np.ndarray]]:
    """Some articles at a time, and how often each syllable's title and lead have it."""
    for some in in_groups(rows, 200):
        batch = analyse([as_typed(row["body"]) for row in some])
        leads = analyse([as_typed(f"{row['title']}\n{row['sapo']}") for row in some])
        articles = Articles(batch, batch.text_sentences[:-1], batch.text_sentences[1:])
        keys, owners = articles.tokens
        texts = articles.texts[articles.sentence][owners], leads.text_starts.searchsorted(leads.tokens.end, "right") - 1
        kinds, firsts = number_kinds(np.concatenate((keys, leads.tokens.key)), np.concatenate(texts))
        yield articles, np.bincount(kinds[len(keys) :], minlength=len(firsts))[kinds[: len(keys)]]


def _count(rows: Iterable[dict[str, Any]]) -> tuple[list[str], np.ndarray]:
    """The commonest words, and what `Worth` knows of each."""
    spellings: dict[int, str] = {}
    keys, columns, count = [], [], 0
    for articles, times_in_lead in _read(rows):
        in_lead = 2 * np.bincount(articles.tokens[1], times_in_lead > 0) > articles.syllables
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


def learn_worth(articles: Iterable[dict[str, Any]], roles: Roles) -> Worth:
    """The words' own rates and the network learn from different articles, or the network would trust rare words."""
    rows = list(articles)
    random.Random(0).shuffle(rows)  # they come a newspaper at a time
    words, known = _count(rows[: len(rows) // 2])
    table, chance, features, targets = build_table(keys_of(words)), np.random.default_rng(0), [], []
    for some, times_in_lead in _read(rows[len(rows) // 2 :]):
        (keys, owners), texts = some.tokens, some.texts[some.sentence]
        shared = np.bincount(owners, times_in_lead > count_earlier(keys, some.sentence[owners])) / some.syllables
        rates = _SAMPLED / np.bincount(texts)[texts] * np.where(some.places[some.sentence] < 3, _OPENING, 1)
        picked = chance.random(len(texts)) < rates
        features.append(some.features(known[:, find_all(table, some.keys)], roles.chances(some)).T[picked])
        targets.append((chance.random(len(texts)) < shared)[picked])
    network, inputs = MLPClassifier((_HIDDEN,), batch_size=2048, random_state=0), np.concatenate(features)
    for rate in _RATES:
        network.set_params(learning_rate_init=rate, warm_start=True, max_iter=1)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            network.fit(inputs, np.concatenate(targets))
    weights = zip(("hidden", "output"), network.coefs_, network.intercepts_, strict=True)
    arrays = {name: np.vstack([weight, bias]).T.astype(np.float32) for name, weight, bias in weights}
    return Worth(arrays | {"words": pack_words(words), "known": known})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("articles", type=Path, help="news-segmented.jsonl.xz")
    learn_worth(training_rows(parser.parse_args().articles), Roles.bundled()).save(BUNDLED_WORTH)
