import importlib.util
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from reducer.text import tables as module


@pytest.fixture
def fresh_tables(tmp_path, monkeypatch):
    """Loads the tables as a new process would, from an empty cache; also gives the list of builds."""
    real, builds = module.tables(), []
    monkeypatch.setattr(module.platformdirs, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr(module, "_build", lambda: builds.append(1) or real)

    def load():
        loaded = module.tables.__wrapped__()
        assert np.array_equal(loaded.segmenter.rows, real.segmenter.rows)

    return load, builds


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data[:-9] + b"\xff" * 9, lambda data: b""])
def test_damaged_tables_are_built_again_once(fresh_tables, tmp_path, damage):
    load, builds = fresh_tables
    load()
    (path,) = tmp_path.glob("*/*/segmenter.rows.npy")
    path.write_bytes(damage(path.read_bytes()))
    load()
    load()
    assert len(builds) == 2


def test_tables_work_where_nothing_can_be_written(fresh_tables, tmp_path):
    load, builds = fresh_tables
    (tmp_path / "reduce").write_text("a file where the folder should be")
    load()
    assert builds


def test_two_first_runs_leave_a_usable_cache(fresh_tables):
    load, builds = fresh_tables
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: load(), range(2)))
    builds.clear()
    load()
    assert not builds


def test_an_upgrade_builds_new_tables(fresh_tables, monkeypatch):
    load, builds = fresh_tables
    load()
    monkeypatch.setattr(module, "fingerprint", lambda path: b"another release")
    load()
    assert len(builds) == 2


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_kernel_is_compiled_again(tmp_path, monkeypatch, suffix):
    source = tmp_path / "doubling.py"
    source.write_text("from native.jit import kernel\n@kernel\ndef double(x):\n    return 2 * x\n")

    def run():
        spec = importlib.util.spec_from_file_location("doubling", source)
        monkeypatch.setitem(sys.modules, "doubling", importlib.util.module_from_spec(spec))
        spec.loader.exec_module(sys.modules["doubling"])
        double = sys.modules["doubling"].double
        assert double(21) == 42
        return double

    cache = type(tmp_path)(run().stats.cache_path)
    (path,) = cache.glob(f"doubling.*.{suffix}")
    path.write_bytes(path.read_bytes()[:50])
    assert not run().stats.cache_hits
    assert run().stats.cache_hits
