"""N-gram models on users' text: reading and segmenting it for `lm` to train on or to score."""

from reducer.ngrams.filtering import filter_texts, perplexities, score_texts
from reducer.ngrams.training import train_lm

__all__ = ["filter_texts", "perplexities", "score_texts", "train_lm"]
