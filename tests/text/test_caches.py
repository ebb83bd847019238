import importlib.util
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from native import jit, pipeline
from native.guards.rules import apply_rules
from native.search.ngrams import add_affinities
from native.search.viterbi import _search
from reducer.text import tables as module
from reducer.warming import call_late_kernels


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


def test_an_upgrade_builds_new_tables_in_place_of_the_old(fresh_tables, tmp_path, monkeypatch):
    load, builds = fresh_tables
    load()
    monkeypatch.setattr(module, "fingerprint", lambda *paths: "another release")
    load()
    assert len(builds) == 2
    assert len(list(tmp_path.glob("reduce/tables-*"))) == 1


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_kernel_is_compiled_again(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(jit, "_kernel_folders", lambda: [tmp_path / "cache"])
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


@pytest.fixture
def run_copy(tmp_path):
    """Runs a kernel in a small copy of the package, and gives what it prints, after "compiling" if it did."""
    package = tmp_path / "native"
    package.mkdir()
    for own in jit, pipeline:
        shutil.copy(own.__file__, package)
    (package / "__init__.py").touch()
    (package / "inner.py").write_text("from native.jit import step\n@step\ndef value():\n    return 1\n")
    (package / "outer.py").write_text("from . import (jit, inner)\n@jit.kernel\ndef get():\n    return inner.value()\n")
    script = "import logging, sys; logging.basicConfig(level='INFO', stream=sys.stdout, format='compiling%(msg).0s')"
    script += "; from native import outer; print(outer.get())"

    def run(**variables):
        usual = {"PYTHONPATH": "", "NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": str(tmp_path / "user")}
        command = [sys.executable, "-B", "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, env=os.environ | usual | variables, text=True).split()

    return run


def test_editing_what_a_kernel_inlines_replaces_the_cache(run_copy, tmp_path):
    assert (run_copy(), run_copy()) == (["compiling", "1"], ["1"])
    inner = tmp_path / "native" / "inner.py"
    inner.write_text(inner.read_text().replace("1", "2"))
    assert run_copy() == ["compiling", "2"]
    assert len(list(tmp_path.glob("native/__pycache__/kernels-*"))) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache folder by XDG_CACHE_HOME")
def test_kernels_are_cached_in_the_first_place_that_can_be_written(run_copy, tmp_path):
    (tmp_path / "native" / "__pycache__").write_text("a file where the folder should be")
    assert run_copy(XDG_CACHE_HOME=str(tmp_path / "native" / "__pycache__")) == ["compiling", "1"]
    for home, variables in ("user/reduce", {}), ("chosen", {"NUMBA_CACHE_DIR": str(tmp_path / "chosen")}):
        assert run_copy(**variables) == ["compiling", "1"]
        assert list(tmp_path.glob(f"{home}/kernels-*/*/outer.get-*.nbc"))


def test_kernels_are_compiled_aside_for_the_types_that_they_meet(reducers):
    reducers["viterbi"].reduce("Trời mưa rất to. Troi mua rat to tu sang som.")
    met = [len(kernel.signatures) for kernel in (_search, add_affinities)]
    call_late_kernels()
    assert len(apply_rules.signatures) == 1
    assert [len(kernel.signatures) for kernel in (_search, add_affinities)] == met


def test_a_kernel_compiled_aside_is_not_compiled_again(tmp_path):
    (tmp_path / "doubling.py").write_text(
        "from native.jit import kernel\n@kernel\ndef double(x):\n    return 2 * x\ndef first():\n    double(1)\n"
    )
    program = (
        f"import sys; sys.path.append({str(tmp_path)!r}); from doubling import *; from native.jit import compile_aside;"
        "compile_aside(double, first); assert double(4) == 8 and not double.stats.cache_misses"
    )
    assert (
        subprocess.run([sys.executable, "-c", program], env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}).returncode
        == 0
    )
