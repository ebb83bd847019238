"""One self-contained page, which holds the cuts for every position of its slider."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from html import escape
from itertools import pairwise
from pathlib import Path
from string import Template
from typing import NamedTuple

from reducer.views.diff import trimmed

LEVELS = range(100, 25, -5)  # in per cent
OWN = "own"  # the level of a limit that is not on the slider
MAX_CHARS = 2_000_000

_HERE = Path(__file__).parent


class Version(NamedTuple):
    text: str
    cuts: Sequence[tuple[int, int]]
    status: str  # "ok", or what is wrong


def frame(levels: Sequence[str], opening: str, own_name: str) -> tuple[str, str]:
    """What goes before and after the records."""
    style, script = ((_HERE / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    style += ",\n".join(f'[data-level="{level}"] [data-cut~="{level}"]' for level in levels)
    style += " { color: var(--cut); text-decoration: line-through; }\n"
    page = Template((_HERE / "page.html").read_text(encoding="utf-8")).substitute(
        style=style,
        script=script,
        style_hash=_digest(style),
        script_hash=_digest(script),
        level=opening,
        position=LEVELS[0] if opening == OWN else opening,
        own_name=escape(own_name),
        own_hidden="" if opening == OWN else "hidden",
    )
    head, tail = page.split("<!-- records -->\n")
    return head, tail


def record(text: str, versions: Mapping[str, Version], opening: str, topics: Sequence[tuple[int, int, float]]) -> str:
    """`versions` has each level's reduction, and `topics` each topic word's span and score."""
    if not text.strip():
        return '<section class="blank"></section>\n'
    cuts: dict[tuple[int, int], list[str]] = {}
    for level, version in versions.items():
        for span in version.cuts:
            cuts.setdefault(span, []).append(level)
    spans = [(*span, levels) for loose, levels in cuts.items() for span in trimmed(text, [loose])]
    edges = sorted({0, len(text), *(edge for start, end, _ in (*spans, *topics) for edge in (start, end))})
    piece_at = {edge: number for number, edge in enumerate(edges)}
    cut_at: list[list[str]] = [[] for _ in edges]
    for start, end, levels in spans:
        for piece in range(piece_at[start], piece_at[end]):
            cut_at[piece] += levels
    scores = {piece: score for start, end, score in topics for piece in range(piece_at[start], piece_at[end])}

    pieces = []
    for piece, (start, end) in enumerate(pairwise(edges)):
        marks = f' data-cut="{" ".join(cut_at[piece])}"' if cut_at[piece] else ""
        marks += f' title="topic word, score {scores[piece]:.3f}"' if piece in scores else ""
        pieces.append(f"<span{marks}>{escape(text[start:end])}</span>" if marks else escape(text[start:end]))
    results: dict[tuple[str, str], list[str]] = {}
    for level, version in versions.items():
        results.setdefault((version.text, version.status), []).append(level)
    data = escape(json.dumps([[*result, levels] for result, levels in results.items()], ensure_ascii=False), False)
    data = data.replace("'", "&#39;")
    result = f"<p class=\"result\" data-results='{data}'>{escape(versions[opening].text)}</p>"
    return f'<section><p class="source">{"".join(pieces)}</p>{result}</section>\n'


def _digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
