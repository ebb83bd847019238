"""Ha and Quynh's significance score for topic words."""

import numpy as np

from native.jit import kernel


@kernel
def add_sentence_shares(
    keys: np.ndarray, is_topic: np.ndarray, bounds: np.ndarray, slots: np.ndarray, scores: np.ndarray
) -> None:
    """Add to each topic word's score its count in its sentence over that sentence's topic words.

    `slots` is room for a hash table of a word and its count: [a power of two above the longest sentence, 2], all -1.
    """
    mask = np.uint64(len(slots) - 1)
    for sentence in range(len(bounds) - 1):
        first, total = bounds[sentence], 0
        for counting in (True, False):
            for word in range(first, bounds[sentence + 1]):
                if not is_topic[word]:
                    continue
                slot = keys[word] & mask
                while slots[slot, 0] >= first and keys[slots[slot, 0]] != keys[word]:
                    slot = (slot + np.uint64(1)) & mask
                if counting:
                    slots[slot, 1] = slots[slot, 1] + 1 if slots[slot, 0] >= first else 1
                    slots[slot, 0], total = word, total + 1
                else:
                    scores[word] += slots[slot, 1] / total


@kernel
def classify(rows: np.ndarray, text_words: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> None:
    """totals[text, topic] gains the weights of the text's known words."""
    for text in range(len(text_words) - 1):
        for word in range(text_words[text], text_words[text + 1]):
            if rows[word] >= 0:
                for topic in range(weights.shape[1]):
                    totals[text, topic] += weights[rows[word], topic]
