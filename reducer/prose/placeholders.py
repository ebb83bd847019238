"""What a program will fill in or follow, in text of any format."""

import re

from reducer.prose.spans import Kind, Span, as_name


def _braces(inside: str) -> str:
    pattern = rf"\{{{inside}{{0,2000}}\}}"
    for _ in range(3):
        pattern = rf"\{{(?:{inside}|{pattern}){{0,2000}}\}}"
    return pattern


_ON_A_LINE, _OVER_LINES = _braces(r"[^{}`\r\n]"), _braces(r"[^{}`]")
_PLACEHOLDER = "|".join(
    [
        rf"(?<==){_OVER_LINES}|(?=\{{(?:/\*|%|\{{)){_OVER_LINES}|[$%#]?{_ON_A_LINE}",
        r"(?<![\d%])%(?:\(\w+\)|\d+\$)?[-+#0',]?\d{0,3}(?:\.\d+)?(?:ll?|[hz])?[sdifuxrcegSX@](?![\w\u0300-\u036f])",
        r"%#@\w+@|<<[^<>\n]{1,40}>>|<\d{1,2} ?/>|<\?(?:php|=)(?s:.{1,2000}?)\?>|__[A-Z][A-Z_\d]{1,40}__",
        r"(?<![\w$])\$[A-Za-z_]\w{2,}\$",
        # Neither a price, nor the start of a formula.
        r"(?<![\w$])\$(?:t?\([\w.:]+\)|[A-Za-z_]\w*\b|[1-9](?!\w|[.,]\d| t[rỷỉ]\b| triệu))"
        r"(?![^$\n]{0,300}(?<![\s/(])\$(?!\w))",
        r"(?<![^\s(“\"@]):[a-z][a-z_.]{1,40}[a-z]\b(?![\u0300-\u036f]):?",
        r"(?<![\w%])%(?:[A-Za-z_]\w*%|\d(?![\w%]))|<%[^<>\n]{1,200}%>",
        r"(?:\[[A-Z][A-Z_\d]+|(?<![\[\]\w])\[[a-z][a-z_]+)\](?![(\[:])|\*\|\w+\|\*",
    ]
)
_ADDRESS = r"\bhttps?://(?:[^\s<>()\[\]{}`\"|]|\([^\s()]{0,200}\)|\{\{?\w+\}\}?)+(?<![.,;:!?*_~'”…])"
_PATH = r"\b[A-Z]:\\[^\s<>`\"|*]+(?<![.,;:!?)'”…])"
# A colour, or its reset, holds for the words after it, so every code counts as an opening.
_TERMINAL_CODES = r"(?:\x1b\[[0-?]*[@-~])+"
_KINDS = {
    Kind.ATOMIC: rf"{_ADDRESS}|{_PATH}|\\\\?\([^\n]{{1,300}}?\\\)",
    # The tags of BBCode, and the numbered ones of translation libraries.
    Kind.OPENING: r"<\d{1,2}>(?=.{0,500}</\d)|\[(?P<tag>[a-z]{1,10})(?:=[^\[\]\n]{1,300})?\](?=.{0,500}\[/(?P=tag)\])"
    rf"|{_TERMINAL_CODES}",
    Kind.CLOSING: r"</\d{1,2}>|\[/[a-z]{1,10}\](?![(\[])",
    Kind.OTHER: r"(?<= )\{[#:.][^{}\n]{1,200}\}(?=[ \t]*(?:[\r\n]|$))",  # a heading's attributes
    Kind.FIXED: _PLACEHOLDER,
}
_ANY = re.compile(
    r"(?=[A-Zh{$%#<\[*_:\\\x1b])(?:" + "|".join(f"(?P<{k.name}>{each})" for k, each in _KINDS.items()) + ")"
)
_NUMERIC = re.compile(r"%.*[difu]$|\W+(?:n|\w*(?:count|num|number|amount|total|price)|so_\w+)\W+$", re.IGNORECASE)


def find_placeholders(text: str) -> tuple[list[Span], str]:
    """Their spans, and the text with letters for all but addresses, so that no parser takes them for markup."""
    spans = []

    def mask(match: re.Match[str]) -> str:
        kind, raw, shown = Kind[match.lastgroup or ""], match[0], ""
        is_address = kind == Kind.ATOMIC and raw[0] != "\\"
        if kind in (Kind.FIXED, Kind.ATOMIC):
            shown = "1" * len(raw) if len(raw) < 40 and _NUMERIC.match(raw) else as_name(raw)
        spans.append(Span(Kind.FIXED if is_address and "{" in raw else kind, *match.span(), shown))
        return raw if is_address else "x" * len(raw)

    return spans, _ANY.sub(mask, text)
