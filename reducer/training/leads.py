"""Learning what words are worth, from which of an article's words its title and lead repeat."""

import argparse
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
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
_COUNTED, _FITTED = 40_000, 8_000  # articles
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


def learn_worth(rows: Iterable[dict[str, Any]], counted: int = _COUNTED, fitted: int = _FITTED) -> Worth:
    """The words' own rates and the network learn from different articles, or the network would trust rare words."""
    rows, spellings = iter(rows), {}
    holding: Counter[int] = Counter()
    taken: Counter[int] = Counter()
    for articles, in_lead in _read(islice(rows, counted)):
        keys, words = articles.keys[articles.firsts], articles.words[articles.firsts]
        holding.update(keys.tolist())
        taken.update(keys[in_lead[articles.firsts]].tolist())
        typed = articles.batch.spellings()
        spellings |= {key: typed[word] for key, word in zip(keys.tolist(), words.tolist(), strict=True)}
    common = [key for key, _ in holding.most_common(_WORDS)]
    counts = np.array([[holding[key], taken[key]] for key in common] + [[1, 0]])
    rates = (counts[:, 1] + _SMOOTHING * taken.total() / holding.total()) / (counts[:, 0] + _SMOOTHING)
    known = np.array([np.log(rates / (1 - rates)), np.log(counted / counts[:, 0])], np.float32)
    words = [spellings[key].lower() for key in common]

    table, features, targets = build_table(keys_of(words)), [], []
    for articles, in_lead in _read(islice(rows, fitted)):
        features.append(articles.features(*known[:, find_all(table, articles.keys)]).T)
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
