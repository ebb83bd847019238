"""The commands in the README and the guides run, and print what those pages say that they print."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
_SHOWN = re.compile(r"^\$ (?:echo \"(.*)\" \| )?reduce (.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)
_PLAIN = re.compile(r"^    (?:.* && \S+/)?reduce (.*)", re.MULTILINE)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", ["README.md", "docs/bat-dau.md", "docs/subtitles.md", "docs/cuts.md"])
def test_every_command_runs_and_prints_what_is_shown(reduce, page):
    shutil.copytree(ROOT / "examples", "examples")
    shown, plain = _SHOWN.findall(read(page)), _PLAIN.findall(read(page))
    assert shown
    for piped, arguments, output in shown:
        assert reduce(*shlex.split(arguments), stdin=piped + "\n").stdout == output
    for arguments in plain:
        result = reduce(*shlex.split(arguments, comments=True))
        assert result.exit_code == 0, result.stderr


@pytest.mark.parametrize("page", ["README.md", "docs/api.md"])
def test_the_python_examples_give_what_their_comments_say(page):
    code, names = "".join(re.findall(r"```python\n(.*?)```", read(page), re.DOTALL)), {}
    exec(code, names)
    shown = re.findall(r"^(\S.*?)  # (.*)", code, re.MULTILINE)
    assert shown and [repr(eval(expression, names)) for expression, _ in shown] == [value for _, value in shown]


def test_every_link_leads_to_a_file_and_a_heading():
    for page in ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md"):
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            headings = re.findall(r"^#+ (.*)", read(target), re.MULTILINE) if anchor else []
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
