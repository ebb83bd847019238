"""The formats that a text may have, each with its reader."""

from collections.abc import Callable
from functools import partial

from lm.errors import InputError
from reducer.prose.markdown import read_markdown
from reducer.prose.pages import read_page
from reducer.prose.plain import read_line, read_text
from reducer.prose.spans import Prose
from reducer.prose.styled import STYLED, read_styled
from reducer.text.wrapping import CODE, WRAPPED

DOCUMENTS = ("markdown", "html", STYLED)
FORMATS = ("text", "markdown", "html")  # those that a plain string can have
UNWRAPPED = "lines"

# Beside the formats, what a stream of plain text has already found its items to be.
READERS: dict[str, Callable[[str], list[Prose]]] = {
    "text": partial(read_text, unwrap=True),
    "markdown": read_markdown,
    "html": read_page,
    STYLED: read_styled,
    UNWRAPPED: partial(read_text, unwrap=False),
    WRAPPED: lambda source: read_line(source, 0, len(source)),
    CODE: lambda source: [],
}


def check_format(format: str) -> str:
    if format not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    return format
