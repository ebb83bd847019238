"""Tokens: syllables, punctuation, and the numbers, codes, addresses and emoji that stay whole."""

from typing import NamedTuple

import numpy as np

from native.hashing import BASE, find
from native.jit import kernel, step
from native.pointers import pointer, pointers
from native.text.folding import span_keys
from native.text.kinds import (
    CAPITAL,
    CAPS,
    CLOSE,
    CLOSE_QUOTE,
    CODE,
    COMMA,
    DASH,
    DIGIT,
    ELLIPSIS,
    EMOJI,
    IS_ABBREVIATION,
    IS_BEFORE_TITLE,
    IS_OPENER,
    IS_SURNAME,
    IS_SYLLABLE,
    LOWER,
    MARKUP,
    NEWLINE,
    NUMBER,
    OPEN,
    OPEN_QUOTE,
    SIGN,
    SIGNS,
    SMALL,
    SPACE,
    STOP,
    SYMBOL,
    TITLE,
    Alphabet,
    Folded,
    Spelling,
    Units,
)

# `fold` is given this many line breaks at the end, so that looking ahead needs no bounds check.
PADDING = 6
_LONGEST_MARKUP = 200
_LONGEST_TITLE = 8
_VOWELS = tuple(map(ord, "aeiouy"))
_DOT, _COMMA, _COLON, _SEMICOLON, _SLASH, _HYPHEN, _PLUS, _AT, _HASH, _AND, _EQUALS = map(ord, ".,:;/-+@#&=")
_LESS, _MORE, _LEFT, _RIGHT, _QUOTE, _APOSTROPHE, _CURLY, _DEGREE, _EN_DASH, _MINUS = map(ord, "<>()\"'’°–−")
_W, _V, _D, _P, _THREE, _BLANK, _UNDERSCORE = map(ord, "wvDP3 _")


class Scan(NamedTuple):
    """All but the last are pointers."""

    letters: np.ndarray
    kinds: np.ndarray
    lower: np.ndarray
    shapes: np.ndarray
    traits: np.ndarray


@step
def _run_end(kinds: np.ndarray, at: int) -> int:
    while kinds[at] <= DIGIT:
        at += 1
    return at


@step
def _traits(scan: Scan, start: int, end: int) -> np.int64:
    return max(find(scan.traits, span_keys(scan.lower, scan.letters, scan.kinds, start, end)[1]), np.int64(0))


@step
def _sign_shape(scan: Scan, at: int) -> int:
    return scan.shapes[min(scan.letters[at], SIGNS - 1)]


@step
def _address_end(scan: Scan, at: int) -> int:
    """An address runs to the next space, less the punctuation of the sentence around it."""
    end, depth = at, 0
    while scan.kinds[at] != SPACE and scan.kinds[at] != NEWLINE and scan.letters[at] != _LESS:
        shape = _sign_shape(scan, at) if scan.kinds[at] == SIGN else CODE
        depth += (shape == OPEN) - (shape == CLOSE)
        if depth < 0:
            break
        at += 1
        if shape < COMMA or shape == CLOSE:
            end = at
    return end


@step
def _is_abbreviated(scan: Scan, start: int, end: int) -> bool:
    """Whether a run of letters is spelt as no word or name is: with a second capital, as in ThS, or no vowel."""
    if scan.kinds[start] != CAPITAL or not 1 < end - start <= _LONGEST_TITLE:
        return False
    capitals = vowels = 0
    for at in range(start, end):
        capitals += scan.kinds[at] == CAPITAL
        vowels += scan.letters[at] > 127 or (scan.letters[at] | 32) in _VOWELS
    return not vowels or (capitals > 1 and not _traits(scan, start, end) & IS_SYLLABLE)


@step
def _is_title(scan: Scan, start: int, part: int, dot: int, name: int) -> bool:
    """Whether an abbreviation that no list has is a title, given that a capital follows its dot at `name`."""
    letters, kinds = scan.letters, scan.kinds
    name_end = _run_end(kinds, name)
    if not _is_abbreviated(scan, part, dot):
        return False
    if kinds[part + 1] == SMALL and (dot - part <= 3 or (dot - part == 4 and kinds[part + 2] == SMALL)):
        return True  # Lm. and ThS. are not spelt as acronyms are
    # An acronym may as well end a sentence, so what is around it must speak for a title.
    if letters[name_end] == _DOT and _traits(scan, name, name_end) & IS_ABBREVIATION:
        return kinds[name_end + 1] == SPACE
    end = max(start - 1, 0)
    word = end
    while word > max(end - _LONGEST_TITLE, 0) and kinds[word - 1] <= DIGIT:
        word -= 1
    if start < 2 or kinds[start - 1] == NEWLINE or letters[end - 1] == _DOT:
        return start == part or _traits(scan, start, _run_end(kinds, start)) & IS_ABBREVIATION != 0
    if kinds[name_end] != SPACE or kinds[name_end + 1] != CAPITAL or kinds[word] == DIGIT:
        return False
    return _traits(scan, name, name_end) & IS_SURNAME != 0 or _traits(scan, word, end) & IS_BEFORE_TITLE != 0


@step
def _dot_is_own(scan: Scan, start: int, part: int, dot: int) -> bool:
    """Whether the dot after a token's last part marks an abbreviation, rather than the end of the sentence."""
    letters, kinds = scan.letters, scan.kinds
    initial = dot - part == 1 and kinds[part] == CAPITAL
    et_cetera = dot - start == 3 and letters[start] == _V and letters[part] == _V
    listed = initial or et_cetera or _traits(scan, part, dot) & IS_ABBREVIATION != 0
    if letters[dot + 1] == _DOT or not (listed or kinds[part] == CAPITAL):
        return False
    following = dot + 1
    while kinds[following] == SPACE:
        following += 1
    if kinds[following] != CAPITAL:
        return listed and kinds[following] != NEWLINE
    end = _run_end(kinds, following)
    traits = _traits(scan, following, end)
    if et_cetera or traits & IS_OPENER:
        return False
    if not listed:
        return _is_title(scan, start, part, dot, following)
    name_follows = end - following == 1 or not traits & IS_SYLLABLE or kinds[end + 1] == CAPITAL
    return name_follows or not initial


@step
def _joins(scan: Scan, start: int, part: int, at: int) -> bool:
    """Whether the sign at `at`, between two letters or digits, is inside a token."""
    kinds, sign = scan.kinds, scan.letters[at]
    before, after = kinds[at - 1], kinds[at + 1]
    digits = before == DIGIT and after == DIGIT
    if kinds[at] == SPACE:  # a fixed space groups thousands
        return sign != _BLANK and sign > 127 and digits and _run_end(kinds, at + 1) == at + 4
    if sign == _DOT:
        if after != CAPITAL or (kinds[part] == CAPITAL and at - part == 1):
            return True
        return (before != SMALL and kinds[at + 2] != SMALL) or _traits(scan, part, at) & IS_ABBREVIATION != 0
    if sign == _SLASH:
        return after == DIGIT or (kinds[start] == DIGIT and after == CAPITAL) or before == after == CAPITAL
    if sign == _COMMA or sign == _COLON or sign == _EN_DASH:
        return digits
    return sign == _HYPHEN or sign == _AND or sign == _APOSTROPHE or sign == _CURLY or sign == _PLUS


@step
def _word(scan: Scan, start: int) -> tuple:
    letters, kinds = scan.letters, scan.kinds
    part, at = start, _run_end(kinds, start + 1)
    while letters[at] != _BLANK and kinds[at] != NEWLINE:
        scheme = letters[at] == _COLON and letters[at + 1] == _SLASH and letters[at + 2] == _SLASH
        web = at - start == 3 and letters[at] == _DOT and letters[start] == letters[at - 1] == _W
        path = letters[at] == _SLASH and part > start and letters[part - 1] == _DOT and kinds[part] == SMALL
        if scheme or web or path or (letters[at] == _AT and kinds[at + 1] <= DIGIT):
            return _address_end(scan, at), CODE
        if kinds[at + 1] > DIGIT or not _joins(scan, start, part, at):
            if letters[at] == _DOT and _dot_is_own(scan, start, part, at):
                at += 1
            break
        part, at = at + 1, _run_end(kinds, at + 1)
    if kinds[start] == CAPITAL:
        return at, CAPS if at - start > 1 and kinds[start + 1] != SMALL else TITLE
    if kinds[start] == SMALL:
        return at, CODE if letters[start] == _UNDERSCORE else LOWER
    return at, NUMBER if kinds[start] == DIGIT or kinds[start + 1] == DIGIT else CODE


@step
def _markup_end(scan: Scan, start: int) -> int:
    """The end of a tag or character entity that starts here, or 0."""
    letters, kinds = scan.letters, scan.kinds
    if letters[start] == _AND:
        end = _run_end(kinds, start + 1 + (letters[start + 1] == _HASH))
        return end + 1 if end > start + 2 and letters[end] == _SEMICOLON else 0
    if letters[start] == _LESS and kinds[start + 1 + (letters[start + 1] == _SLASH)] <= CAPITAL:
        for at in range(start + 2, start + _LONGEST_MARKUP):
            if letters[at] == _MORE:
                return at + 1
            if kinds[at] == NEWLINE or letters[at] == _LESS or letters[at] > 127:
                break
    return 0


@step
def _emoticon_end(scan: Scan, start: int, spaced: bool) -> int:
    letters, eyes = scan.letters, scan.letters[start]
    end = start + 1 + (letters[start + 1] == _HYPHEN)
    mouth = letters[end]
    face = eyes == _COLON or eyes == _EQUALS or eyes == _SEMICOLON
    smile = mouth == _RIGHT or (spaced and (mouth == _LEFT or mouth == _D or mouth == _P or mouth == _V))
    if not (face and smile) and not (eyes == _LESS and mouth == _THREE):
        return 0
    while letters[end] == mouth:
        end += 1
    return end if scan.kinds[end] > DIGIT else 0


@step
def _sign(scan: Scan, start: int, quoting: bool) -> tuple:
    letters, kinds, sign = scan.letters, scan.kinds, scan.letters[start]
    spaced = start == 0 or SPACE <= kinds[start - 1] <= NEWLINE
    leads = spaced or (kinds[start - 1] == SIGN and OPEN <= _sign_shape(scan, start - 1) <= OPEN_QUOTE)
    signed = (sign == _HYPHEN or sign == _PLUS or sign == _MINUS) and kinds[start + 1] == DIGIT
    if leads and (signed or ((sign == _HASH or sign == _AT) and kinds[start + 1] <= DIGIT)):
        return _word(scan, start)
    if sign == _DEGREE:
        return _run_end(kinds, start + 1), CODE
    end = _markup_end(scan, start)
    if end:
        return end, MARKUP if sign == _LESS else SYMBOL
    end = _emoticon_end(scan, start, spaced)
    if end:
        return end, SYMBOL
    end, shape = start + 1, _sign_shape(scan, start)
    if kinds[start] == EMOJI:
        while kinds[end] == EMOJI:
            end += 1
        return end, SYMBOL
    if sign == _QUOTE or sign == _APOSTROPHE:
        trails = kinds[end] > DIGIT
        if not (leads or quoting) and kinds[start - 1] == DIGIT:
            return end, SYMBOL  # inches or minutes
        return end, CLOSE_QUOTE if (trails and not leads) or (quoting and (trails or not leads)) else OPEN_QUOTE
    if shape == STOP or shape == ELLIPSIS:
        while kinds[end] == SIGN and STOP <= _sign_shape(scan, end) <= ELLIPSIS:
            end += 1
        return end, ELLIPSIS if sign == _DOT and letters[start + 1] == _DOT else shape
    if shape == DASH and not spaced and kinds[start - 1] <= DIGIT and kinds[end] <= DIGIT:
        return end, SYMBOL
    if shape == DASH or shape == SYMBOL:
        while letters[end] == sign or letters[end] == _MORE:
            end += 1
    return end, shape


@kernel
def tokenise(alphabet: Alphabet, spelling: Spelling, folded: Folded, units: Units, line_starts: np.ndarray) -> int:
    """Fill `units` with the tokens, flag those that start a line, and return their number."""
    (letters, kinds, origin, nfc), tokens = pointers(folded), pointers(units)
    scan = Scan(letters, kinds, pointer(alphabet.lower), pointer(alphabet.shape), spelling.traits)
    count, at = 0, np.int64(0)
    new_line, quoting = True, np.bool_(False)
    while at < len(folded.letters):
        if kinds[at] == SPACE or kinds[at] == NEWLINE:
            if kinds[at] == NEWLINE:
                new_line, quoting = True, np.bool_(False)
            at += 1
            continue
        end, shape = _word(scan, at) if kinds[at] <= DIGIT else _sign(scan, at, quoting)
        if letters[at] == _QUOTE or letters[at] == _APOSTROPHE:
            quoting = shape == OPEN_QUOTE
        cased, key = span_keys(scan.lower, letters, kinds, at, end)
        row = find(spelling.misspelt, cased)
        if row >= 0:
            cased, key = spelling.respelt[row, 0], spelling.respelt[row, 1]
        integer = shape == NUMBER
        for digit in range(at + 1, end if integer else 0):
            integer &= kinds[digit] == DIGIT
        tokens.start[count], tokens.end[count], tokens.chars[count] = origin[at], origin[end], nfc[end] - nfc[at]
        tokens.key[count], tokens.cased[count], tokens.power[count] = key, cased, BASE
        tokens.shape[count], tokens.titled[count] = shape, (kinds[at] != SMALL) + 2 * integer
        line_starts[count], new_line = new_line, False
        count, at = count + 1, end
    return count
