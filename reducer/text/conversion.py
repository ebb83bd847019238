"""Turning underthesea's CRFsuite models and word lists into the arrays that the kernels read."""

import pickle
import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pycrfsuite

from native.hashing import build_table
from native.simd import LANES
from native.text import crf, kinds
from native.text.kinds import Alphabet, Spelling
from reducer.text.alphabet import phrase_keys

_SEGMENTER = "word_tokenize/models/ws_crf_vlsp2013_20230727"
_TAGGER = "pos_tag/models/pos_crf_vlsp2013_20230303"
_RESPELLINGS = "text_normalize/tn_rules_2023_07_14.bin"
_FEATURE = re.compile(r"T\[(-?\d)(?:,(-?\d))?\](?:\.(\w+))?=(.*)", re.DOTALL)
_IMPOSSIBLE = -1e4

# These keep their dot, unless one of the openers follows it.
_ABBREVIATIONS = "tp tx tt ts ths th gs pgs bs ks ds ls cn tskh ck cki ckii nsnd nsưt mr mrs ms dr st jr prof vs tr"
_ABBREVIATIONS += " kts ncs bsck bscki bsckii ttưt ttnd ngưt ngnd capt col rev"
# Any other abbreviation is a title if it stands before one of these surnames, or after one of these words.
_SURNAMES = (
    "nguyễn trần lê phạm hoàng huỳnh phan vũ võ đặng bùi đỗ ngô dương lý đinh trịnh đoàn mai trương lương lâm đào cao "
    "lưu tạ phùng tô vương chu tôn kiều quách lại triệu văn hà hồ nghiêm khuất doãn thích"
)
_BEFORE_TITLES = "theo ông bà cố thầy cô thưa mời"
_OPENERS = (
    "theo tuy nhưng tại sau khi trong trước nếu vì do đây đó ông bà tôi chúng họ các những một ngoài với từ đến "
    "cũng còn và hiện việc điều ngày nhiều để không ở về"
)


def build_spelling(pipeline: Path, alphabet: Alphabet) -> Spelling:
    traits: defaultdict[str, int] = defaultdict(int)
    dictionary = sorted(_unpickle(pipeline / _SEGMENTER / "dictionary.bin"))
    syllables = {syllable for word in dictionary for syllable in word.split()}
    for trait, words in (
        (kinds.IS_SYLLABLE, sorted(syllables)),
        (kinds.IS_UNACCENTED, sorted(map(_unaccented, syllables))),
        (kinds.IS_WORD, [word for word in dictionary if " " in word]),
        (kinds.IS_ABBREVIATION, _ABBREVIATIONS.split()),
        (kinds.IS_SURNAME, _SURNAMES.split()),
        (kinds.IS_BEFORE_TITLE, _BEFORE_TITLES.split()),
        (kinds.IS_OPENER, _OPENERS.split()),
    ):
        for word in words:
            traits[word] |= trait
    respellings = _unpickle(pipeline / _RESPELLINGS)["token"]
    return Spelling(
        build_table(phrase_keys(alphabet, list(traits))[1], np.array(list(traits.values()))),
        build_table(phrase_keys(alphabet, list(respellings))[0]),
        phrase_keys(alphabet, list(respellings.values())).T.copy(),
    )


def build_segmenter(pipeline: Path, alphabet: Alphabet) -> crf.Crf:
    return _build_crf(pipeline / _SEGMENTER, alphabet, ["B-W", "I-W"], 2)


def build_tagger(pipeline: Path, alphabet: Alphabet) -> crf.Crf:
    return _build_crf(pipeline / _TAGGER, alphabet, [f"B-{tag}" for tag in kinds.TAGS], crf.TAG_WIDTH)


def _unaccented(syllable: str) -> str:
    return unicodedata.normalize("NFD", syllable).replace("đ", "d").encode("ascii", "ignore").decode()


def _unpickle(path: Path) -> Any:
    """These files are part of the installed underthesea package, and as trusted as its code."""
    return pickle.loads(path.read_bytes())


def _build_crf(folder: Path, alphabet: Alphabet, labels: list[str], width: int) -> crf.Crf:
    # On Windows, CRFsuite cannot open a path outside the ANSI code page. It does not copy `data`.
    tagger, data = pycrfsuite.Tagger(), (folder / "models.bin").read_bytes()
    with tagger.open_inmemory(data):
        model = tagger.info()
    moves = np.zeros((width, width), np.float32)
    for (before, after), weight in model.transitions.items():
        moves[labels.index(before), labels.index(after)] = weight
    weights: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(width, np.float32))
    for (feature, label), weight in model.state_features.items():
        weights[feature][labels.index(label)] = weight

    rows = _Rows(width)
    rows.fixed[crf.EDGE_ROWS :, crf.REACH, len(labels) :] = _IMPOSSIBLE
    for feature, scores in weights.items():
        rows.add(feature, scores)
    if rows.in_dictionary.any():
        for word in sorted(_unpickle(folder / "dictionary.bin")):
            if (units := word.count(" ") + 1) <= crf.LONGEST and word == word.lower():
                rows.any_case[units, word] += rows.in_dictionary[units - 1]
    return crf.Crf(*rows.pack(alphabet), moves)


class _Rows:
    """Gathers the weights of all features that fire on the same n-gram."""

    def __init__(self, width: int) -> None:
        self.blank = np.zeros((crf.WINDOW, width), np.float32)
        self.fixed = np.zeros((crf.FIXED_ROWS, *self.blank.shape), np.float32)
        self.in_dictionary = np.zeros((crf.LONGEST, *self.blank.shape), np.float32)
        self.cased: defaultdict[tuple[int, str], np.ndarray] = defaultdict(self.blank.copy)
        self.any_case: defaultdict[tuple[int, str], np.ndarray] = defaultdict(self.blank.copy)

    def add(self, feature: str, scores: np.ndarray) -> None:
        match = _FEATURE.fullmatch(feature)
        assert match, feature
        first, last, function, value = int(match[1]), int(match[2] or match[1]), match[3], match[4]
        units, slot = last - first + 1, crf.REACH - last
        if value in ("BOS", "EOS") or (value == "False" and function):
            # The edge rows take every test as false, and a true one's row undoes that.
            for edge in range((crf.REACH + 1) ** 2):
                before, after = divmod(edge, crf.REACH + 1)
                if value == ("BOS" if first < -before else "EOS" if last > after else "False"):
                    self.fixed[crf.EDGE_ROWS + edge, crf.REACH] += scores
            if value != "False":
                return
        if function in (None, "lower"):
            (self.any_case if function else self.cased)[units, value][slot] += scores
        else:
            row = {
                "istitle": self.fixed[units - 1],
                "isdigit": self.fixed[crf.INTEGER_ROW],
                "is_in_dict": self.in_dictionary[units - 1],
            }[function]
            row[slot] += scores if value == "True" else -scores

    def pack(self, alphabet: Alphabet) -> tuple[np.ndarray, np.ndarray]:
        """A cased row includes its lower-case twin, so that most n-grams cost one look-up."""
        merged = [
            row + self.any_case.get((units, text.lower()), self.blank) for (units, text), row in self.cased.items()
        ]
        rows = np.array([*self.fixed, *merged, *self.any_case.values()]).reshape(-1, self.blank.size)
        grams = [*self.cased, *self.any_case]
        keys = phrase_keys(alphabet, [text for _, text in grams], verbatim=True)[0]
        keys += np.array([units for units, _ in grams], np.uint64) * crf.PER_UNIT
        numbers = crf.FIXED_ROWS + np.arange(len(grams))
        # An n-gram with an underscore in it would take the key of the one with a space.
        plain = np.array(["_" not in text for _, text in grams])
        fallback = plain & (np.arange(len(grams)) >= len(merged))
        table = build_table(
            np.concatenate([keys[plain], keys[fallback] + crf.ANY_CASE]),
            np.concatenate([numbers[plain], numbers[fallback]]),
        )
        return table, np.pad(rows, ((0, 0), (0, -self.blank.size % LANES)))
