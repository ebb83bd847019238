"""N-gram models on users' files: reading and segmenting text for `lm` to train on or to score."""

from reducer.ngrams.scoring import score_files, score_texts
from reducer.ngrams.training import train_lm

__all__ = ["score_files", "score_texts", "train_lm"]
