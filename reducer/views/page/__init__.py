"""One self-contained page to review and edit the cuts in. Each batch adds a sheet of data, which its scripts show."""

import base64
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

LEVELS = range(100, 25, -5)  # in per cent
OWN = "own"  # the level of a limit that is not on the slider
MAX_CHARS = 2_000_000

Data = dict[str, Any]

_HERE = Path(__file__).parent
_SCRIPTS = ("labels", "words", "editing", "weaving", "sheet", "prose", "cues", "files", "history", "rows", "desk")


def frame(settings: Mapping[str, Any]) -> tuple[str, str]:
    """What goes before and after the sheets."""
    style, script = _read("page.css"), '"use strict";\n' + "".join([_read(f"{name}.js") for name in _SCRIPTS])
    page = Template(_read("page.html")).substitute(
        style=style, script=script, style_hash=_digest(style), script_hash=_digest(script), settings=_json(settings)
    )
    head, tail = page.split("<!-- sheets -->\n")
    return head, tail


def sheet(data: Data, files: list[Data]) -> str:
    """Edits are saved under the digest, so they outlast a new name for the file, and never meet other words."""
    content = _json(data)
    attributes = f'type="application/json" class="sheet" data-digest="{_digest(content)}"'
    return f"<script {attributes}>[{content},{_json(files)}]</script>\n"


def _json(value: object) -> str:
    """Without a `<`, nothing can end its element."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _read(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode(errors="surrogatepass")).digest()).decode()
