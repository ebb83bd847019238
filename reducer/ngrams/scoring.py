"""Scoring users' texts, raw or segmented, with an n-gram model."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from lm.model import LanguageModel, Scores

if TYPE_CHECKING:
    from reducer.text.matching import Vocabulary

_SUSPECT_SHARE = 0.3  # of unknown words

# Scores the sentences of some texts, and says where each text's sentences start, and then where they end.
_SentenceScorer = Callable[[Sequence[Any]], tuple[Scores, np.ndarray]]
# That of a large model takes as long to make as hundreds of documents take to score.
_vocabularies: "WeakKeyDictionary[LanguageModel, Vocabulary]" = WeakKeyDictionary()


class TextScores(NamedTuple):
    """An item for each text."""

    log_probs: np.ndarray  # log10, summed over its sentences
    words: np.ndarray
    unknown: np.ndarray
    sentences: np.ndarray
    perplexities: np.ndarray  # NaN for a text without words


class TextScorer:
    """Scores a list of texts on the calling thread. Threads may share one.

    Raw text is segmented and matched to the model's spelling. In `segmented` text a line is a sentence, and its
    tokens are looked up exactly as they stand. Blank lines around a text's sentences count for nothing. Such texts
    may instead all be UTF-8 bytes.
    """

    def __init__(self, model: LanguageModel, *, segmented: bool = False, lines: bool = False) -> None:
        self._score_sentences = model.score_documents if segmented else _raw_scorer(model, lines)

    def __call__(self, texts: Sequence[str | None] | Sequence[bytes]) -> TextScores:
        in_utf8 = bool(texts) and isinstance(texts[0], bytes)
        present: Sequence[Any] = texts if in_utf8 else [text or "" for text in texts]
        scores, bounds = self._score_sentences(present)
        sentences = np.diff(bounds)
        owners = np.arange(len(texts)).repeat(sentences)
        log_probs, words, unknown = (np.bincount(owners, column, len(texts)).astype(column.dtype) for column in scores)
        perplexities = _perplexity(log_probs, words + sentences)
        # To KenLM a no-break space is an unknown word, but a text that holds nothing else is still blank.
        for at in np.flatnonzero(unknown == words).tolist():
            if not (words[at] and (present[at].decode() if in_utf8 else present[at]).strip()):
                perplexities[at] = np.nan
        return TextScores(log_probs, words, unknown, sentences, perplexities)


@dataclass
class Perplexity:
    """The totals over a corpus."""

    log_prob: float = 0.0
    sentences: int = 0
    words: int = 0
    unknown: int = 0

    def add(self, scores: TextScores) -> None:
        self.log_prob += float(scores.log_probs.sum())
        self.sentences += int(scores.sentences.sum())
        self.words += int(scores.words.sum())
        self.unknown += int(scores.unknown.sum())

    @property
    def value(self) -> float:
        return float(_perplexity(self.log_prob, self.words + self.sentences)) if self.words else math.nan

    def __str__(self) -> str:
        if not self.words:
            return "no sentences to score"
        share = self.unknown / self.words
        return (
            f"perplexity {self.value:.4f} (sentences: {self.sentences:,}, words: {self.words:,}, "
            f"unknown words: {self.unknown:,} or {share:.1%})"
        ) + (
            "; the model's language, spelling or segmentation may not be this text's" if share > _SUSPECT_SHARE else ""
        )


def _perplexity(log_probs: np.ndarray | float, predictions: np.ndarray | int) -> np.ndarray:
    """Each word, known or not, is a prediction, and so is each sentence's end."""
    with np.errstate(over="ignore", invalid="ignore"):
        return np.power(10.0, -np.divide(log_probs, predictions))


def _raw_scorer(model: LanguageModel, lines: bool) -> _SentenceScorer:
    # Imported here, so that segmented text is spared the segmenter's time and memory.
    from native.text.sentences import SENTENCES, WHOLE_LINES
    from reducer.text.analysis import analyse
    from reducer.text.matching import Vocabulary

    if (vocabulary := _vocabularies.get(model)) is None:
        vocabulary = _vocabularies[model] = Vocabulary(model)

    def score(texts: Sequence[str]) -> tuple[Scores, np.ndarray]:
        batch = analyse(texts, WHOLE_LINES if lines else SENTENCES)
        ids, starts = vocabulary.spell(batch, as_typed=True)
        return model.score_ids(ids, starts[batch.bounds[1:]]), batch.text_sentences

    return score
