"""Turning underthesea's CRFsuite models and word lists into the arrays that the kernels read."""

import functools
import pickle
import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from native.hashing import build_table
from native.simd import LANES
from native.text import crf, kinds
from native.text.kinds import Alphabet, Spelling
from reducer.text.alphabet import phrase_keys
from reducer.text.crfsuite import read_crfsuite

_SEGMENTER = "word_tokenize/models/ws_crf_vlsp2013_20230727"
_TAGGER = "pos_tag/models/pos_crf_vlsp2013_20230303"
_RESPELLINGS = "text_normalize/tn_rules_2023_07_14.bin"
_TEMPLATE = re.compile(r"T\[(-?\d)(?:,(-?\d))?\](?:\.(\w+))?")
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
    attributes, states, moves = read_crfsuite((folder / "models.bin").read_bytes(), labels, width)
    rows = _Rows(states)
    rows.fixed[crf.EDGE_ROWS :, crf.REACH, len(labels) :] = _IMPOSSIBLE
    for number, attribute in enumerate(attributes):
        rows.add(attribute, number)
    words = sorted(_unpickle(folder / "dictionary.bin")) if rows.in_dictionary.any() else []
    return crf.Crf(*rows.pack(alphabet, words), moves.T.copy(), moves)


@functools.cache
def _template(name: str) -> tuple[int, int, str | None]:
    """The first and last unit that it looks at, and what it makes of them."""
    match = _TEMPLATE.fullmatch(name)
    assert match, name
    return int(match[1]), int(match[2] or match[1]), match[3]


class _Rows:
    """Gathers the weights of all attributes that fire on the same n-gram."""

    def __init__(self, states: np.ndarray) -> None:
        self._states = states
        self.fixed = np.zeros((crf.FIXED_ROWS, crf.WINDOW, states.shape[1]), np.float32)
        self.in_dictionary = np.zeros((crf.LONGEST + 1, *self.fixed.shape[1:]), np.float32)  # by number of units
        self._rows: dict[tuple[bool, int, str], int] = {}  # by whether any case will do, number of units and text
        self._placed: list[int] = []  # an attribute, its row and its slot, and so on

    def add(self, attribute: str, number: int) -> None:
        name, _, value = attribute.partition("=")
        first, last, function = _template(name)
        units, slot = last - first + 1, crf.REACH - last
        if value in ("BOS", "EOS") or (value == "False" and function):
            # The edge rows take every test as false, and a true one's row undoes that.
            for edge in range((crf.REACH + 1) ** 2):
                before, after = divmod(edge, crf.REACH + 1)
                if value == ("BOS" if first < -before else "EOS" if last > after else "False"):
                    self.fixed[crf.EDGE_ROWS + edge, crf.REACH] += self._states[number]
            if value != "False":
                return
        if function in (None, "lower"):
            self._placed += number, self._row((function == "lower", units, value)), slot
        else:
            row = {
                "istitle": self.fixed[units],
                "isdigit": self.fixed[crf.INTEGER_ROW],
                "is_in_dict": self.in_dictionary[units],
            }[function]
            row[slot] += self._states[number] if value == "True" else -self._states[number]

    def _row(self, gram: tuple[bool, int, str]) -> int:
        return self._rows.setdefault(gram, crf.FIXED_ROWS + len(self._rows))

    def pack(self, alphabet: Alphabet, dictionary: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The table and the rows."""
        words = [(True, word.count(" ") + 1, word) for word in dictionary if word == word.lower()]
        listed = np.array([self._row(gram) for gram in words if gram[1] <= crf.LONGEST], int)
        any_case, units = (np.array([gram[part] for gram in self._rows]) for part in range(2))
        texts, numbers = [text for _, _, text in self._rows], crf.FIXED_ROWS + np.arange(len(self._rows))

        size = self.fixed[0].size
        padded = np.zeros((crf.FIXED_ROWS + len(texts), size + -size % LANES), np.float32)
        rows = padded[:, :size].reshape(-1, *self.fixed.shape[1:])
        rows[: crf.FIXED_ROWS] = self.fixed
        rows[self._placed[1::3], self._placed[2::3]] = self._states[self._placed[::3]]
        rows[listed] += self.in_dictionary[units[listed - crf.FIXED_ROWS]]
        # A cased row includes its lower-case twin, so that most n-grams cost one look-up.
        twins = [self._rows.get((True, count, text.lower()), 0) for lower, count, text in self._rows if not lower]
        padded[numbers[~any_case]] += padded[twins]

        keys = phrase_keys(alphabet, texts, verbatim=True)[0] + units.astype(np.uint64) * crf.PER_UNIT
        # An n-gram with an underscore in it would take the key of the one with a space.
        plain = np.array(["_" not in text for text in texts])
        cased, fallback = plain & ~any_case, plain & any_case
        table = build_table(
            np.concatenate([keys[cased], keys[fallback], keys[fallback] + crf.ANY_CASE]),
            np.concatenate([numbers[cased], numbers[fallback], numbers[fallback]]),
        )
        return table, padded
