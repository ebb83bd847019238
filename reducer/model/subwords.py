"""Words as the large network reads them: the ids of a unigram model's subwords."""

import functools
import math
import re
import unicodedata
from collections.abc import Sequence

START, PADDING, END, UNKNOWN = range(4)
POSITIONS = 512
_MOST_PER_WORD, _LONGEST_SYLLABLE = 8, 40
_UNKNOWN_SCORE = -30.0
_WORD_START = "▁"
# "hoà" and "thuỷ" are read as "hòa" and "thủy".
_LATE_TONE = re.compile("(o(?=[ae])|(?<!q)u(?=y))(.)([\u0300\u0301\u0303\u0309\u0323])$", re.IGNORECASE)

Subwords = list[list[int]]  # a sentence: its start, each word, and its end


def standard_spelling(syllable: str) -> str:
    visible = "".join(char for char in syllable[:_LONGEST_SYLLABLE] if unicodedata.category(char) != "Cf")
    decomposed = unicodedata.normalize("NFKD", visible.replace("Ð", "Đ").replace("ð", "đ"))
    return unicodedata.normalize("NFC", _LATE_TONE.sub(r"\1\3\2", decomposed))


class Splitter:
    """`scores` has the log probability of each of `subwords`, whose first four are the markers."""

    def __init__(self, subwords: Sequence[str], scores: Sequence[float]) -> None:
        self._known = {subword: (at, scores[at]) for at, subword in enumerate(subwords) if at > UNKNOWN}
        self._syllable = functools.lru_cache(1 << 16)(self._split)
        self._word = functools.lru_cache(1 << 16)(self._split_word)

    def __call__(self, words: Sequence[str]) -> Subwords:
        """A sentence of up to 500 words. Each gives up its later subwords if the positions would run out."""
        if "".join(words).isupper():
            words = [word.lower() for word in words]
        ids, most = list(map(self._word, words)), _MOST_PER_WORD
        while most > 1 and sum(map(len, ids)) > POSITIONS - 2:
            most -= 1
            ids = [word[:most] for word in ids]
        return [[START], *ids, [END]]

    def _split_word(self, word: str) -> list[int]:
        return [at for syllable in word.split() for at in self._syllable(syllable)][:_MOST_PER_WORD] or [UNKNOWN]

    def _split(self, syllable: str) -> tuple[int, ...]:
        text = _WORD_START + standard_spelling(syllable)
        best: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
        for end in range(1, len(text) + 1):
            paths = []
            for start, (total, ids) in enumerate(best):
                at, score = self._known.get(
                    text[start:end], (UNKNOWN, _UNKNOWN_SCORE if end - start == 1 else -math.inf)
                )
                paths.append((total + score, (*ids, at)))
            best.append(max(paths))
        return best[-1][1]
