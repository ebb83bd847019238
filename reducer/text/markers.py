"""What opens a line without being part of its sentence: bullets, numbers, clause labels, times and speakers."""

import re
import unicodedata

from reducer.text.composing import composed

_BLANK = r"[\s\u200b-\u200f\u2060\ufeff]"
_WORD = r"[^\W\d_][\w\u0300-\u036f]*"
_LATIN = [*map(chr, (*range(0x41, 0x1B1), *range(0x1EA0, 0x1EFA)))]
CAPITALS, SMALL_LETTERS = ("".join(filter(case, _LATIN)) for case in (str.isupper, str.islower))
_SYMBOL = "[•‣⁃·§\u2190-\u21ff\u2460-\u24ff\u25a0-\u27bf\u2b00-\u2bff\ue000-\uf8ff\U0001f000-\U0001faff]"
_COUNTER = r"(?:\d{1,3}[a-zđ]?(?:\.\d{1,3}){0,5}|[a-zđA-ZĐ]\d{0,2}(?:\.\d{1,2}){0,3}|[IVXL]{2,6}|[ivx]{2,5})"
_NUMBERED = rf"{_WORD}(?: {_WORD})? (?=\d|[IVXL]{{2}}){_COUNTER}"  # Điều 5, Câu hỏi 2
# Before a single letter the word must be a known one, or it would be a name with an initial.
_PARTS = "Chương|Phần|Mục|Điều|Điểm|Bài|Câu|Phụ lục"
_LETTERED = rf"(?i:{_PARTS}|{unicodedata.normalize('NFD', _PARTS)}) {_COUNTER}"
_CLOCK = r"\d{1,2}[:h]\d\d(?::\d\d(?:[.,]\d{1,6})?)?(?: ?(?:[AaPp][Mm]|SA|CH)\b|Z)?"
_DATE = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}"
_TIME = rf"(?:{_DATE}(?:,? |T){_CLOCK}|{_CLOCK}(?: ?[-–] ?{_CLOCK}|,? {_DATE})?|{_DATE}|\d{{1,2}}/\d{{2,4}})"
_MARKER = re.compile(
    "|".join(
        [
            rf"{_BLANK}+",
            rf"(?:{_SYMBOL}|\d\ufe0f?\u20e3)[\ufe0f\u200d]*",
            r">+(?![\d=])|(?:#{1,6}|[-+*–—]{1,3}|[-=]>|[-+*]\)|={2,6}|//+|/\*+|[;»›])(?=\s)|[-+–—](?=[^\W\d])",
            rf"(?:o|{_COUNTER}[-–]|\d{{4,7}}[.)])(?=\s+[{CAPITALS}])",
            rf"(?:{_COUNTER}(?:\.?[)/]|\.)|\({_COUNTER}\))(?=\s)|\d{{1,3}}[.)/](?=[{CAPITALS}])",
            rf"\d{{1,2}}(?:\.\d{{1,2}}){{1,5}}(?= +[{CAPITALS}])|\d{{1,3}} [-–](?= [{CAPITALS}])",
            rf"(?=[{CAPITALS}])(?:{_NUMBERED}|{_LETTERED})(?:[.:)]| [-–](?= [{CAPITALS}]))(?=\s)",
            rf"{_TIME}(?::(?=\s)| [-–|](?=\s)|(?=\s+[{CAPITALS}<\[]))|\({_TIME}\):?|{_CLOCK}(?=\s)(?<!h\d\d)",
            r"\[[^\[\]\n]{1,60}\]:?(?=\s)|\[[\d:.]{4,12}\]|\[[a-z]+:[^\[\]\n]{1,100}\]$",
            # A key of a properties file, a directive of reStructuredText, and a label of fastText.
            rf"(?:\w+(?:\.\w+)+ ?= ?|\w\w+=)(?=[{CAPITALS}]{_WORD},? {_WORD}[ ,])|\.\. [\w-]+::|__label__\S+",
        ]
    )
)
_NAME = r"[\w@][\w\u0300-\u036f.@'#-]*"
_NAMES = rf"{_NAME}(?: {_NAME}){{0,5}}"
_SPEAKER = re.compile(rf"({_NAMES})(?: ?[(\[][^()\[\]\n]{{1,40}}[)\]]|(?P<role>, {_NAMES}))? ?:\s+(?=\S)")
# A clause that ends in one of these leads into what follows its colon, and is prose.
_LEADING_IN = re.compile(r" (?:nói|hỏi|đáp|bảo|kể|viết|rằng|là|gồm|có|sau|như|cho biết|khẳng định|nhấn mạnh|chia sẻ)$")
_LABEL_WORDS = 4
# A line that is one quoted string: of a translation file, after its key, or of a dialogue.
STRING = re.compile(
    r"""\s*(?:- +)?(?:msgstr(?:\[\d\])? +|[\w.-]+: +|(?:"[^"\n]*"|'[^'\n]*') ?(?::|=>?) *)?"""
    r"""(?P<quote>"{3}|["'])(?P<inside>(?:\\.|(?!(?P=quote))[^\\\n])*)(?P=quote)[,;]?\s*$""",
    re.ASCII,
)


def lead_end(text: str, at: int = 0) -> int:
    """Where the prose of a line starts."""
    at = _markers_end(text, at)
    if text.find(":", at, at + 100) >= 0 and (speaker := _SPEAKER.match(text, at)) and _is_label(speaker):
        return _markers_end(text, speaker.end())
    return at


def _markers_end(text: str, at: int) -> int:
    while marker := _MARKER.match(text, at):
        at = marker.end()
    return at


def _is_label(speaker: re.Match[str]) -> bool:
    name = composed(speaker[1])
    words = name.split()
    if role := speaker["role"]:
        is_name = len(words) > 1 and not (words[0].islower() or words[-1].islower())
        return is_name and not _LEADING_IN.search(composed(role)) and speaker.string[speaker.end()].isupper()
    if len(words) == 1:
        return True
    if name[0].islower() or (_LEADING_IN.search(name) and name.lower() != "câu hỏi") or re.search(r"[a-z]{3}\. ", name):
        return False
    return not words[-1].islower() or (len(words) <= _LABEL_WORDS and speaker.string[speaker.end()] not in '“"')
