"""The README's example and the API page's are what the product really prints."""

import re
from pathlib import Path

from click.testing import CliRunner

from cli import shorten

ROOT = Path(__file__).parent.parent


def test_the_readme_shows_the_real_output(monkeypatch):
    monkeypatch.chdir(ROOT)
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    arguments, shown = re.search(r"\$ reduce (.*)\n((?:[^`].*\n)+)", readme).groups()
    assert CliRunner().invoke(shorten, arguments.split(), catch_exceptions=False).stdout == shown


def test_the_api_page_shows_the_real_result():
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    names = {}
    exec(code, names)
    shown = re.findall(r"^(result\S+) +# (.*)", code, re.MULTILINE)
    assert shown and all(repr(eval(expression, names)) == value for expression, value in shown)
