"""Learning which sentences can follow a gap, from model-labelled articles and from how news is laid out."""

import argparse
import functools
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from native.text.kinds import TAGS
from reducer.articles.features import Articles
from reducer.articles.roles import BUNDLED_ROLES, SLOTS, Roles, measures
from reducer.text.analysis import analyse
from reducer.text.tables import pack_words
from reducer.training.leads import as_typed
from reducer.training.sources import LABELS, rows, training_rows

_WORDS, _EVERY = 1500, 4
_CUE = 0.3  # a word is trusted less than a measure


def _read(texts: list[str]) -> Articles:
    batch = analyse(texts)
    return Articles(batch, batch.text_sentences[:-1], batch.text_sentences[1:])


def _cues(reader: Roles, articles: Articles) -> sparse.csr_matrix:
    places = reader.cues(articles)
    return sparse.csr_matrix((np.ones(len(places[0])), places), (len(articles.sentences), SLOTS * (_WORDS + len(TAGS))))


def design(data: Path, labels: Path) -> tuple[np.ndarray, sparse.csr_matrix, np.ndarray, np.ndarray, np.ndarray]:
    """The words; each labelled sentence's features, role and article; and the cues' weights in the free signals.

    Those are that a lead stands alone, and that a paragraph's first sentence does so more often than its others.
    """
    news = _read([row["body"] for row in islice(training_rows(data / "news-topics.jsonl.xz"), 0, None, _EVERY)])
    leads = _read([row["sapo"] for row in islice(training_rows(data / "pairs-raw.jsonl.xz"), 0, None, _EVERY)])
    typed = news.batch.spellings()
    common = Counter(typed[word].lower() for word in news.words[~news.is_name].tolist()).most_common(_WORDS)
    words = pack_words([word for word, _ in common])
    reader = Roles({"words": words})
    later, openings = _cues(reader, news)[news.places > 0], _cues(reader, leads)[leads.places == 0]
    signals = (
        (later, news.opens_line[news.places > 0]),
        (sparse.vstack([later, openings]), np.repeat([False, True], [later.shape[0], openings.shape[0]])),
    )
    free = np.array([LogisticRegression(C=0.1, max_iter=300).fit(*signal).coef_[0] for signal in signals]).T

    marked, bodies = list(rows(labels)), functools.cache(lambda name: [row["body"] for row in rows(data / name)])
    texts = [bodies(f"{row['file']}.jsonl.xz")[row["row"]] for row in marked]
    some = _read([as_typed(text) if "seg" in row["file"] else text for row, text in zip(marked, texts, strict=True)])
    known = {
        start + offset: role
        for row, start in zip(marked, some.batch.text_starts.tolist(), strict=False)
        for role, name in enumerate(("stands", "leans", "aside"))
        for offset in row[name]
    }
    roles = np.array([known.get(start, -1) for start in some.batch.words.start[some.batch.bounds[:-1]].tolist()])
    cues = _cues(reader, some)
    features = sparse.hstack([_CUE * cues, cues @ free, measures(some).T], "csr")
    return words, features[roles >= 0], roles[roles >= 0], some.texts[roles >= 0], free


def learn_roles(data: Path, labels: Path = LABELS / "roles.jsonl") -> Roles:
    words, features, roles, _, free = design(data, labels)
    fitted = LogisticRegression(C=0.7, fit_intercept=False, max_iter=1000).fit(features, roles).coef_.T
    of_cues, of_free, of_measures = np.split(fitted, np.cumsum(free.shape))
    return Roles({"words": words, "weights": np.vstack([_CUE * of_cues + free @ of_free, of_measures], dtype="f4")})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora that the model card lists")
    learn_roles(parser.parse_args().data).save(BUNDLED_ROLES)
