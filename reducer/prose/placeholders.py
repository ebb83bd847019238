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
        r"(?<![\d%])%(?:\(\w+\)|\d+\$)?[-+#0]?\d{0,3}(?:\.\d+)?l{0,2}[sdifuxr@](?![\w\u0300-\u036f])",
        r"(?<![\w%])%(?:[A-Za-z_]\w*%|\d(?![\w%]))|(?<![\w$])\$[A-Za-z_]\w+\b(?!\$)|<%[^<>\n]{1,200}%>",
        r"\[[A-Z][A-Z_\d]+\](?![(\[:])|\*\|\w+\|\*",
    ]
)
_ADDRESS = r"\bhttps?://(?:[^\s<>()\[\]{}`\"|]|\([^\s()]{0,200}\)|\{\{?\w+\}\}?)+(?<![.,;:!?*_~'”…])"
_PATH = r"\b[A-Z]:\\[^\s<>`\"|*]+(?<![.,;:!?)'”…])"
_EITHER = re.compile(rf"(?=[A-Zh{{$%#<\[*])(?:(?P<address>{_ADDRESS}|{_PATH})|{_PLACEHOLDER})")
_NUMERIC = re.compile(r"%.*[difu]$|\W+(?:n|\w*(?:count|num|number|amount|total|price)|so_\w+)\W+$", re.IGNORECASE)


def find_placeholders(text: str) -> tuple[list[Span], str]:
    """Placeholders and bare addresses, and the text with letters for the former, which no parser takes for markup."""
    spans = []

    def mask(match: re.Match[str]) -> str:
        fixed = not match["address"] or "{" in match[0]
        shown = "1" * len(match[0]) if len(match[0]) < 40 and _NUMERIC.match(match[0]) else as_name(match[0])
        spans.append(Span(Kind.FIXED if fixed else Kind.ATOMIC, *match.span(), shown))
        return match[0] if match["address"] else "x" * len(match[0])

    return spans, _EITHER.sub(mask, text)
