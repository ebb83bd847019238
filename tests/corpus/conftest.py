import json
from pathlib import Path

import pytest


@pytest.fixture
def write_records(reduce):
    """Writes JSON Lines in the command's folder."""
    return lambda name, records: Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture
def records_from(reduce):
    """Runs a command that must succeed, and parses its lines as strict JSON."""

    def run(*arguments, stdin=""):
        result = reduce(*arguments, stdin=stdin)
        assert result.exit_code == 0, result.stderr
        return [json.loads(line, parse_constant=pytest.fail) for line in result.stdout.split("\n")[:-1]]

    return run


@pytest.fixture
def small_model(reduce):
    """The name of a model that finds "mưa to" likely, and "to mưa" less so."""
    lines = ["-2\t<unk>\t0", "0\t<s>\t-0.3", "-0.6\t</s>\t0", "-0.5\tmưa\t-0.3", "-0.7\tto\t-0.3"]
    parts = [
        "\\data\\\nngram 1=5\nngram 2=2\n\n\\1-grams:",
        *lines,
        "\n\\2-grams:\n-0.2\t<s> mưa\n-0.1\tmưa to\n\n\\end\\\n",
    ]
    Path("m.arpa").write_text("\n".join(parts), encoding="utf-8")
    return "m.arpa"
