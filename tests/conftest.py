import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data and fixtures; tests that need it skip without it."""
    if not SHARED.is_dir():
        pytest.skip("the outside data is absent")
    return SHARED


@pytest.fixture(scope="session")
def reducers():
    from reducer import Reducer

    return {method: Reducer.load(method=method) for method in ("viterbi", "paper")}


@pytest.fixture(scope="session")
def sentences():
    """About a thousand sentences that were written for this project."""
    from reducer.training.examples import parse_marked

    lines = (ROOT / "labels" / "written.txt").read_text(encoding="utf-8").splitlines()
    return [" ".join(parse_marked(line)[0].split()) for line in lines]


@pytest.fixture(scope="session")
def cases():
    def read(name):
        lines = (ROOT / "tests" / "cases" / f"{name}.jsonl").read_text(encoding="utf-8").split("\n")
        return [json.loads(line) for line in lines if line]

    return read
