"""The items of a JSON array, or objects that are spread over lines, taken as they come and left as written."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from lm.errors import InputError
from reducer.formats.decoding import MAX_LINE_CHARS

_decode = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode  # strict, so no string holds a line break
_SPACE = re.compile(r"[ \t\r\n]*")
_BREAK = re.compile(r"[\r\n][ \t\r\n]*")


def read_values(name: str, arrivals: Iterable[Sequence[str]]) -> Iterator[tuple[int, str]]:
    """Each value's line number, and its text on one line."""
    text = _Text(name, arrivals)
    while text.peek():
        if not text.take("["):
            yield text.value()
        elif not text.take("]"):
            yield text.value()
            while text.take(","):
                yield text.value()
            if not text.take("]"):
                raise text.error("Expecting ',' or ']'")


class _Text:
    def __init__(self, name: str, arrivals: Iterable[Sequence[str]]) -> None:
        self._name, self._arrivals = name, iter(arrivals)
        self._text, self._at, self._line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            self._move(self._after_space(self._at))
            if self._at < len(self._text) or not self._read():
                return self._text[self._at : self._at + 1]

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self._at += found
        return found

    def value(self) -> tuple[int, str]:
        self.peek()
        while True:
            try:
                start, line, end = self._at, self._line, _decode(self._text, self._at)[1]
            except json.JSONDecodeError as error:
                # Lines come whole, so a value that is only unfinished fails at the very end.
                if self._after_space(error.pos) < len(self._text) or not self._read():
                    self._move(error.pos)
                    raise self.error(error.msg.removesuffix(" at")) from error
            except RecursionError as error:
                raise self.error("nested too deeply") from error
            else:
                self._move(end)
                return line, _BREAK.sub(" ", self._text[start:end])

    def error(self, cause: str) -> InputError:
        return InputError(f"{self._name} line {self._line}: not valid JSON ({cause})")

    def _after_space(self, at: int) -> int:
        return _SPACE.match(self._text, at).end()  # type: ignore[union-attr]

    def _move(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _read(self) -> bool:
        """At least double what is unread, so that a long value is decoded only a few times."""
        parts, size = [self._text[self._at :]], 0
        if len(parts[0]) > MAX_LINE_CHARS:
            raise InputError(f"{self._name} line {self._line}: a record may have at most {MAX_LINE_CHARS:,} characters")
        for lines in self._arrivals:
            parts += lines
            if (size := size + sum(map(len, lines))) > len(parts[0]):
                break
        if size:
            self._text, self._at = "".join(parts), 0
        return size > 0
