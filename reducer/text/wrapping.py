"""The lines of plain text: which are code, and which are one sentence that was hard-wrapped."""

import io
import re
from collections.abc import Callable, Iterable
from itertools import pairwise

from reducer.text.composing import composed
from reducer.text.markers import STRING, lead_end

LINE, WRAPPED, CODE = "line", "wrapped", "code"
Item = tuple[str, str]  # one of those, and its text with its line ends

# Only a line of such a width can have been broken for want of room. One break before a short line needs more.
MIN_WIDTH, MAX_WIDTH, _TELLING_WIDTH = 32, 120, 55
# A longer run without a stop is a list of lines. The limit also bounds what a stream holds back.
MAX_LINES = 200

# With the indent or quotation marks around it.
BREAK = re.compile(r"[ \t\r\n](?:(?<=[\r\n])|(?<![ \t][ \t])[ \t]*[\r\n])[\s>]*")
_CLOSERS = "\"'”’»)]*_\\ \t\r\n"
_INDENT = " \t>"
_FIRST_WORD = re.compile(r"\w+")
_APART = re.compile(r"[\t|]|^#")
# Across a line break: a word that cannot end a sentence, or a number that cannot open one.
_GOES_ON = re.compile(
    r" (?:và|của|với|tại|ở|là|cho|các|những|từ|đến|trong|theo|ông|bà|tỉnh)\n|(?:,| năm| ngày| tháng)\n[\s>]*\d"
)
_NAME = re.compile(r"\W*(\w+)\W+(\w+)")
_YEAR = re.compile(r"\d{4}\.")
_CODE_START = re.compile(
    r"[\s>]*(?:[-+*] +|\d+[.)] +)?(?:(?P<fence>```+(?=[^`]*$)|~~~~?(?!~)|(?:\$\$|\\\[)(?=\s*$))"
    r"|(?P<comment><!--)"
    r"|<(?P<element>pre|script|style)\b|(?P<tag><[A-Za-z][\w.-]*(?:\s+[\w:-]+=[^>]*|\s*)$))"
)
_FRONT_MATTER = re.compile(r"[\w\"'.-]+ ?[:=]|[\s#\[\]-]")


def split_lines(text: str) -> list[str]:
    """The lines with their ends. Unlike `str.splitlines`, only LF, CRLF and CR end one."""
    return io.StringIO(text, newline="").readlines()


def join(paragraph: str) -> str:
    """With one space for each line break."""
    return BREAK.sub(" ", paragraph) if "\n" in paragraph or "\r" in paragraph else paragraph


def is_closed(line: str) -> bool:
    return line.rstrip(_CLOSERS).endswith((".", "!", "?", "…", ":", ";"))


def read_items(text: str, *, unwrap: bool) -> list[Item]:
    lines = Lines(unwrap=unwrap)
    return lines.feed(split_lines(text)) + lines.flush()


class Lines:
    """Takes a stream of lines and gives them back as items. Only a long line that is not closed is held back."""

    def __init__(self, *, unwrap: bool) -> None:
        self._unwrap, self._code = unwrap, _Code()
        self._held: list[str] = []
        self._in_wrapped = False  # the item before was wrapped

    def feed(self, lines: Iterable[str]) -> list[Item]:
        items: list[Item] = []
        for line in lines:
            if line[-2:] == ".\n" and line[0].isalpha() and not (self._held or self._code.may_hold):
                items.append((LINE, line))  # the usual line, as the rest would have it
                continue
            if self._code.holds(line):
                items += [*self.flush(), (CODE, line)]
                continue
            if self._held and not _may_continue(line):
                items += self.flush()
            if self._unwrap and not is_closed(line) and _may_be_broken(line) and len(self._held) < MAX_LINES:
                self._held.append(line)
            elif self._held:
                self._held.append(line)
                items += self.flush()
            else:
                items.append((LINE, line))
                self._in_wrapped = self._in_wrapped and not line.isspace()
        return items

    def flush(self) -> list[Item]:
        """Release what was held."""
        held, self._held = self._held, []
        first = len(held)
        if first > 1 and is_closed(held[-1]):
            lines = [composed(line.rstrip()) for line in held]
            # Some tools count bytes.
            if full := _first_full(lines, len):
                full = min(full, _first_full(lines, lambda text: len(text.encode(errors="replace"))))
            first = full + _sentence_start(lines[full:], self._in_wrapped and not full)
        self._in_wrapped = first < len(held)
        return [(LINE, line) for line in held[:first]] + [(WRAPPED, "".join(held[first:]))] * self._in_wrapped


class _Code:
    """Follows fenced code, front matter, comments and tags that run over several lines."""

    def __init__(self) -> None:
        self._end: re.Pattern[str] | None = None
        self._first, self._front = True, ""

    @property
    def may_hold(self) -> bool:
        """Even a line that opens with a letter."""
        return self._first or self._front != "" or self._end is not None

    def holds(self, line: str) -> bool:
        if self._first:
            self._first, self._front = False, line.rstrip() if line.rstrip() in ("---", "+++") else ""
        elif self._front:
            inside = line.rstrip() != self._front and _FRONT_MATTER.match(line)
            self._front = self._front if inside else ""
            if inside:
                return True
        if self._end:
            self._end = None if self._end.search(line) else self._end
            return True
        if line[:1].isalpha() or not (start := _CODE_START.match(line)):
            return False
        if fence := start["fence"]:
            self._end = re.compile(rf"^[\s>]*{re.escape(fence.replace('[', ']'))}+\s*$")
            return True
        end = re.compile("-->" if start["comment"] else r">\s*$|^\s*$" if start["tag"] else f"</{start['element']}")
        self._end = None if end.search(line) else end
        return self._end is not None


def _may_be_broken(line: str) -> bool:
    if not MIN_WIDTH <= len(line) <= 2 * MAX_WIDTH or _APART.search(line.strip()) or STRING.match(line):
        return False
    return MIN_WIDTH <= len(composed(line.rstrip())) <= MAX_WIDTH


def _may_continue(line: str) -> bool:
    body = line.lstrip(_INDENT).rstrip()
    if not body or _APART.search(body):
        return False
    return not lead_end(body) or body.split()[0].rstrip(":").isalpha() or bool(_YEAR.match(body))


def _goes_on(line: str, following: str) -> bool:
    """Verse and captions also end lines with commas, so after one a capital must be that of a name."""
    if line.endswith(",") and (name := _NAME.match(following)) and (name[1].isupper() or name[2][0].isupper()):
        return len(name[1]) > 1
    return bool(_GOES_ON.search(f"{line}\n{following}"))


def _first_full(lines: list[str], width: Callable[[str], int]) -> int:
    """The first line from which on no line had room for the next one's first word."""
    widest, tightest = width(lines[-1]), 4 * MAX_WIDTH
    for number in range(len(lines) - 2, -1, -1):
        widest = max(widest, width(lines[number]))
        tightest = min(tightest, width(f"{lines[number]} {lines[number + 1].lstrip(_INDENT).split(maxsplit=1)[0]}"))
        if tightest < widest:
            return number + 1
    return 0


def _sentence_start(lines: list[str], in_wrapped: bool) -> int:
    """The first of some full lines that read as a sentence, or their number if they are headlines or the like."""
    words = [word[0] if (word := _FIRST_WORD.search(line)) else "" for line in lines]
    lower = [word.islower() for word in words]
    goes_on = [low or _goes_on(*pair) for pair, low in zip(pairwise(lines), lower[1:], strict=True)]
    if in_wrapped and goes_on:
        return 0
    first = goes_on.index(True) if True in goes_on else len(lines)
    if 2 * sum(goes_on) >= len(goes_on) and not all(lower[1:]) and any(". " in line for line in lines[:first]):
        first = 0
    if first == len(lines) or (lower[first] and not any(". " in line for line in lines[first:])):
        return len(lines)
    weak = 2 * sum(goes_on[first:]) < len(goes_on) - first
    if len(lines) - first == 2:
        weak |= len(lines[first]) < _TELLING_WIDTH and len(lines[-1]) < MIN_WIDTH
    return len(lines) if weak else first
