"""Unicode's facts about characters as arrays, and the passage between strings and arrays."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from native.text import kinds
from native.text.folding import FIRST_MARK, fold, line_keys
from native.text.kinds import Alphabet, Folded
from native.text.tokens import PADDING

_TABLE_SIZE = 0xE0200  # through the emoji tags and variation selectors
_LATIN_END = 0x1F00
_MARKS = 0x42
_TONES = "\u0300\u0301\u0303\u0309\u0323"
_FILLERS = "\u115f\u1160\u2800\u3164\uffa0"  # letters and a sign by their category, but blank
_SIGNS = {
    kinds.COMMA: ",，",
    kinds.COLON: ":;",
    kinds.DASH: "-–—―",
    kinds.STOP: ".!?。！？",
    kinds.ELLIPSIS: "…",
    kinds.OPEN: "([{",
    kinds.CLOSE: ")]}",
    kinds.OPEN_QUOTE: "“‘«„\"'",
    kinds.CLOSE_QUOTE: "”’»",
}


def build_alphabet() -> Alphabet:
    characters = [chr(point) for point in range(0x20000)]
    kind = np.full(_TABLE_SIZE + 1, kinds.SMALL, np.uint8)
    kind[: len(characters)] = [_kind(character) for character in characters]
    kind[0xE0000:_TABLE_SIZE] = kinds.HIDDEN
    lower = np.array([ord(character.lower()[0]) for character in characters], np.uint32)
    upper = np.array([ord(c.upper() if len(c.upper()) == 1 else c) for c in characters[:_LATIN_END]], np.uint32)
    composed = np.zeros((_LATIN_END, _MARKS), np.uint16)
    toneless = np.zeros((_LATIN_END, 2), np.uint16)
    for point in (*range(0x41, 0x250), *range(0x1E00, _LATIN_END)):
        for mark in range(_MARKS):
            whole = unicodedata.normalize("NFC", chr(point) + chr(FIRST_MARK + mark))
            if len(whole) == 1:
                composed[point, mark] = ord(whole)
                if chr(point) in "aeyAEY" and chr(FIRST_MARK + mark) in _TONES:
                    toneless[ord(whole)] = point, mark
    shape = np.full(kinds.SIGNS, kinds.SYMBOL, np.uint8)
    for value, signs in _SIGNS.items():
        shape[[ord(sign) for sign in signs]] = value
    return Alphabet(kind, lower, upper, composed, toneless, shape)


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in "\r\n":
        return kinds.NEWLINE
    if character.isspace():
        return kinds.SPACE
    if category in ("Mn", "Mc", "Me", "Cf", "Cc") or character in _FILLERS or "\U0001f3fb" <= character <= "\U0001f3ff":
        return kinds.HIDDEN
    if character.isdecimal():
        return kinds.DIGIT
    if character.isalnum() or character == "_":
        return kinds.CAPITAL if character.isupper() else kinds.SMALL
    if (category == "So" and character != "°") or character >= "\U0001f000":
        return kinds.EMOJI
    return kinds.SIGN


def to_points(text: str) -> np.ndarray:
    return np.frombuffer(bytearray(text.encode("utf-32-le", "surrogatepass")), np.uint32)


def from_points(points: np.ndarray) -> str:
    return str(points.data, "utf-32-le", "surrogatepass")


def is_line_break(points: np.ndarray) -> np.ndarray:
    return (points == ord("\n")) | (points == ord("\r"))


def join_lines(texts: Sequence[str]) -> np.ndarray:
    """The texts as one array, a line break after each, ready for `fold_points`."""
    return to_points("\n".join(texts) + "\n" * PADDING)


def fold_points(alphabet: Alphabet, points: np.ndarray) -> Folded:
    room = Folded(*[np.empty(len(points), kind) for kind in (np.uint32, np.uint8, np.int32, np.int32)])
    count = fold(alphabet, points, room)
    return room if count == len(points) else Folded(*(array[:count] for array in room))


def phrase_keys(alphabet: Alphabet, phrases: Sequence[str], *, verbatim: bool = False) -> np.ndarray:
    """Row 0 has each phrase's cased key and row 1 its key. Spaces or underscores part the syllables."""
    points = join_lines([phrase.replace("\n", " ") for phrase in phrases])
    if verbatim:
        letters, classes = points, alphabet.kind[np.minimum(points, _TABLE_SIZE)]
    else:
        letters, classes, _, _ = fold_points(alphabet, points)
    keys = np.empty((2, len(phrases)), np.uint64)
    line_keys(alphabet.lower, letters, classes, np.flatnonzero(letters == ord("\n"))[: len(phrases)], keys)
    return keys
