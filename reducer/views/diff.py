"""The text with its cuts struck out."""

from collections.abc import Iterable

from reducer.text.controls import visible

# Red as well as struck out, since some terminals cannot strike.
_IN_TERMINAL, _IN_PIPE = ("\x1b[9;31m", "\x1b[0m"), ("[-", "-]")


def diff(text: str, cuts: Iterable[tuple[int, int]], *, colour: bool = False, lines: bool = False) -> str:
    """One line, unless it keeps its `lines`. Without `colour` a cut is written [-so-], as in `git diff --word-diff`."""
    opening, closing = _IN_TERMINAL if colour else _IN_PIPE
    pieces, at, show = [], 0, _on_its_lines if lines else _on_one_line
    for start, end in trimmed(text, cuts):
        pieces += [show(text[at:start]), opening, show(text[start:end]), closing]
        at = end
    return "".join(pieces) + show(text[at:])


def trimmed(text: str, cuts: Iterable[tuple[int, int]]) -> Iterable[tuple[int, int]]:
    """The cuts without the spaces at their ends."""
    for start, end in cuts:
        if words := text[start:end].strip():
            start = text.index(words, start)
            yield start, start + len(words)


def _on_its_lines(text: str) -> str:
    return text if text.isprintable() else visible(text.replace("\r\n", "\n"))


def _on_one_line(text: str) -> str:
    return text if text.isprintable() else visible(text.replace("\r\n", " ").replace("\n", " "))
