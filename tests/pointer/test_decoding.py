import hashlib
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from lm.errors import InputError
from native.pointer.cpu import backend as cpu
from reducer.pointer.decoding import Decoder
from reducer.pointer.importing import checkpoint_name
from reducer.pointer.model import Architecture
from reducer.pointer.settings import COVERAGE_RULES
from reducer.pointer.vocabulary import Vocabulary
from tests.pointer.reference import assert_decodes_plainly, assert_matches_fixture, fixture_models
from tests.pointer.samples import TINY, VARIANTS, random_lines, random_model


def test_every_fixture_imports_and_decodes_like_the_reference(shared, tmp_path):
    count = 0
    for decoder, entry, rows in fixture_models(shared, tmp_path, "cpu"):
        model = decoder.model
        assert model.architecture == tuple(entry[key] for key in ("hidden", "emb", "vocab_rows", "pointer", "coverage"))
        assert hashlib.sha256("\n".join(model.vocabulary.words).encode()).hexdigest() == entry["vocab_sha256"]
        for name, array in model.weights.items():
            assert hashlib.sha256(array.tobytes()).hexdigest() == entry["tensor_sha256"][checkpoint_name(name)]
        assert_matches_fixture(decoder, rows)
        count += 1
    assert count == 11


@pytest.mark.parametrize("architecture", VARIANTS, ids=str)
@pytest.mark.parametrize("rule", COVERAGE_RULES)
@pytest.mark.parametrize("beam", [1, 4])
def test_decodes_like_the_plain_twin(architecture, rule, beam):
    model = random_model(architecture, seed=beam)
    assert_decodes_plainly(model, random_lines(model, 12, 20), "cpu", beam=beam, max_steps=9, coverage_rule=rule)


def test_the_integer_sweep_is_accurate_with_a_large_and_peaked_vocabulary():
    model = random_model(Architecture(hidden=80, embedding=20, rows=9001, pointer=False), spread=0.2)
    assert_decodes_plainly(model, random_lines(model, 4, 9), "cpu", max_steps=6)


def test_a_beam_wider_than_the_vocabulary():
    model = random_model(TINY._replace(rows=6))
    assert_decodes_plainly(model, random_lines(model, 6, 4), "cpu", beam=9, max_steps=5)


def test_an_id_that_names_no_word_is_shown_as_unknown():
    model = random_model()
    model.weights["projection.bias"][-1] = model.weights["switch.bias"][0] = 50
    model = replace(model, vocabulary=Vocabulary(model.vocabulary.words[:10]))
    (decoded,) = Decoder(model, "cpu").decode(["w5 lạ"], max_steps=2)
    assert (decoded.ids, decoded.words) == ([29, 29], ["[UNK]", "[UNK]"])


def test_a_result_does_not_depend_on_its_batch_even_in_the_last_bit(monkeypatch):
    model = random_model(Architecture(hidden=40, embedding=20, rows=300), spread=0.3)
    decoder, lines = Decoder(model, "cpu"), random_lines(model, 130, 40)
    alone = [next(decoder.decode([line])) for line in lines]
    assert list(decoder.decode(lines)) == alone
    monkeypatch.setattr(cpu, "batch_rows", lambda words: 28)
    assert list(decoder.decode(lines)) == alone


def test_no_kernel_reads_memory_that_was_never_written(monkeypatch):
    def poisoned(shape, dtype):
        return np.full(shape, np.nan if dtype == np.float32 else 30_000, dtype)

    monkeypatch.setattr(cpu, "empty", poisoned)
    model = random_model()
    assert_decodes_plainly(model, random_lines(model, 9, 20), "cpu", max_steps=6)


def test_empty_lines_keep_their_place_and_cuts_are_counted():
    decoded = list(Decoder(random_model(), "cpu").decode(["", "w5 w6 w7", " \t"], max_source=2))
    assert [(bool(item.text), item.cut) for item in decoded] == [(False, 0), (True, 1), (False, 0)]


def test_tokens_that_only_just_miss_the_vocabulary_are_counted():
    lines = ["mưa lạ", "Mưa mu\u031ba mưa\u00a0to"]
    assert [item.near_misses for item in Decoder(random_model(words=["mưa"]), "cpu").decode(lines)] == [0, 3]


def test_a_score_stays_finite_where_probabilities_underflow():
    (decoded,) = Decoder(random_model(TINY._replace(pointer=False), stop_bias=1e6), "cpu").decode(["w5"])
    assert len(decoded.words) == 3
    assert np.isfinite(decoded.score)


@pytest.mark.parametrize("setting", [{"beam": 0}, {"max_steps": 10**9}, {"min_steps": -1}, {"coverage_rule": "x"}])
def test_bad_settings_are_refused_before_any_line_is_read(setting):
    with pytest.raises(InputError, match=next(iter(setting)).replace("_", "-")):
        Decoder(random_model(), "cpu").decode([], **setting)


def test_torch_is_not_imported():
    modules = "reducer.pointer.importing, reducer.pointer.decoding, reducer.search.pointer, native.pointer.cpu.backend"
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'torch' not in sys.modules"], check=True)


@pytest.mark.parametrize("architecture", VARIANTS, ids=str)
@pytest.mark.parametrize("rule", COVERAGE_RULES)
def test_the_torch_decoder_agrees(architecture, rule):
    pytest.importorskip("torch")
    from benchmarks.torch_decoding import decode, network_of

    model = random_model(architecture, stop_bias=2.0)
    model = replace(model, settings=replace(model.settings, coverage_rule=rule, max_steps=8))
    lines = random_lines(model, 30, 12)
    sources = [model.vocabulary.extend(line.split(), copying=architecture.pointer)[0] for line in lines]
    ours = [(item.ids, pytest.approx(item.score, abs=1e-4)) for item in Decoder(model, "cpu").decode(lines)]
    assert decode(network_of(model), sources, model.settings) == ours
