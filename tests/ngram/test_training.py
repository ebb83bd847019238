import errno
import os
import random
import shutil
import subprocess
from collections import Counter

import numpy as np
import pytest

from lm.errors import InputError
from lm.model import LanguageModel
from lm.training import counting, trainer
from lm.training.spool import Spool
from lm.training.trainer import train
from lm.training.workspace import Plan
from tests.ngram.reference import assert_same_model, kneser_ney, log_prob, made_up_lines, read_arpa, score

LINES = made_up_lines(1, 600)
THREE_LINES = ["tôi đi học", "tôi đi làm", "mẹ đi chợ"]
SETTINGS = [
    *((order, ()) for order in range(1, 7)),
    (1, (2,)),
    (2, (1, 1)),
    (3, (0, 1)),
    (4, (0, 0, 1, 3)),
    (5, (1, 2)),
]


@pytest.fixture
def arpa(tmp_path):
    return tmp_path / "model.arpa"


def use_plan(monkeypatch, **sizes):
    monkeypatch.setattr(Plan, "within", lambda *_: Plan(**sizes))


def tiny_corpus(seed):
    chance = random.Random(seed)
    words = "abcdefghijkl"[: chance.randint(1, 12)]
    return ["a", *(" ".join(chance.choices(words, k=chance.randrange(6))) for _ in range(chance.randrange(40)))]


@pytest.mark.parametrize(("order", "prune"), SETTINGS)
def test_the_model_is_the_plain_twins(arpa, order, prune):
    summary = train(LINES, arpa, order=order, prune=prune)
    expected = kneser_ney(LINES, order, prune)
    assert_same_model(read_arpa(arpa), expected)
    assert summary.counts == [sum(len(gram) == length for gram in expected) for length in range(1, order + 1)]
    assert (summary.sentences, summary.words) == (len(LINES), len(" ".join(LINES).split()))
    assert len(summary.fallback_orders) < order


def test_tiny_corpora_match_the_twin(arpa):
    for seed in range(60):
        train(tiny_corpus(seed), arpa, order=1 + seed % 6)
        assert_same_model(read_arpa(arpa), kneser_ney(tiny_corpus(seed), 1 + seed % 6))


@pytest.mark.skipif(not shutil.which("lmplz"), reason="lmplz is not on PATH")
@pytest.mark.parametrize(("order", "prune"), SETTINGS)
@pytest.mark.parametrize("limited", [False, True])
def test_the_model_is_lmplzs(arpa, tmp_path, order, prune, limited):
    vocabulary = sorted(set(" ".join(LINES).split()))[::2] if limited else None
    command = ["lmplz", "-o", str(order), "-S", "40M", "-T", tmp_path, "--discount_fallback"]
    command += ["--prune", *map(str, prune)] if prune else []
    if limited:
        (tmp_path / "words").write_bytes("\n".join(vocabulary).encode())
        command += ["--limit_vocab_file", tmp_path / "words"]
    text = "".join(f"{line}\n" for line in LINES).encode()
    subprocess.run([*command, "--arpa", tmp_path / "peer.arpa"], input=text, check=True, capture_output=True)
    train(LINES, arpa, order=order, prune=prune, vocabulary=vocabulary)
    assert_same_model(read_arpa(arpa), read_arpa(tmp_path / "peer.arpa"))


@pytest.mark.parametrize(("order", "prune"), [(1, ()), (2, ()), (3, (0, 1)), (5, ())])
@pytest.mark.parametrize(("run_words", "block_rows", "window_rows"), [(97, 61, 301), (1000, 400, 7000)])
def test_spilling_in_small_pieces_gives_the_same_bytes(
    arpa, monkeypatch, order, prune, run_words, block_rows, window_rows
):
    train(LINES, arpa, order=order, prune=prune, jobs=1)
    whole = arpa.read_bytes()
    use_plan(monkeypatch, threads=3, run_words=run_words, block_rows=block_rows, window_rows=window_rows)
    monkeypatch.setattr(counting, "_MOST_RUNS_MERGED", 4)
    train(LINES, arpa, order=order, prune=prune)
    assert arpa.read_bytes() == whole


def test_pieces_smaller_than_a_context(arpa, monkeypatch):
    use_plan(monkeypatch, threads=1, run_words=2, block_rows=1, window_rows=5)
    train(THREE_LINES, arpa, order=4)
    assert_same_model(read_arpa(arpa), kneser_ney(THREE_LINES, 4))


@pytest.mark.parametrize(("lines", "prune"), [(THREE_LINES, ()), (["một"], ()), (LINES[:80], (0, 1))])
def test_probabilities_sum_to_one_in_every_context(arpa, lines, prune):
    train(lines, arpa, order=3, prune=prune)
    model = read_arpa(arpa)
    assert np.isfinite(list(model.values())).all()
    words = [gram[0] for gram in model if len(gram) == 1 and gram != ("<s>",)]
    for context in [(), *(gram for gram in model if len(gram) < 3)]:
        assert sum(10 ** log_prob(model, context, word) for word in words) == pytest.approx(1, abs=1e-5)


def test_a_small_corpus_gets_one_note(arpa):
    (note,) = train(THREE_LINES, arpa).notes
    assert "fallback discounts" in note


def test_reserved_symbols_and_line_ends(arpa):
    summary = train(["<s> trời hôm nay đẹp </s>\n\nem bé <unk> đang ngủ\r\nbà đang nấu cơm"], arpa, order=2)
    assert (summary.skipped, summary.sentences) == (3, 4)
    assert_same_model(read_arpa(arpa), kneser_ney(["trời hôm nay đẹp", "", "em bé đang ngủ", "bà đang nấu cơm"], 2))


def test_tokens_are_taken_exactly_as_they_stand(arpa):
    odd = [
        "Hòa hòa hoà ho\u0300a",
        "a\u00a0b a\x1cb a\x01 \x01a \x01 \\end\\ 😀\tx\0y",
        "dài" * 40_000 + " " + "z" * 17,
    ]
    train([line + "\n" for line in odd], arpa, order=3)
    assert_same_model(read_arpa(arpa), kneser_ney(odd, 3))
    assert set(LanguageModel.load(arpa).words) == {gram[0] for gram in kneser_ney(odd, 1)}


def test_training_and_scoring_part_words_at_the_same_characters(arpa):
    lines = [f"a{chr(point)}b" for point in [*range(0xA1), 0x2028, 0x3000]]
    train(lines, arpa)
    scores = LanguageModel.load(arpa).score_block(lines)
    assert not scores.unknown.any()
    assert "".join(line[1] for line, words in zip(lines, scores.words, strict=True) if words == 2) == "\0\t\n\v\f\r "


def test_vocabulary_limits(arpa):
    commonest = [word for word, _ in Counter(" ".join(LINES).split()).most_common()]
    train(LINES, arpa, max_vocabulary=50)
    assert_same_model(read_arpa(arpa), kneser_ney(LINES, 3, allowed=set(commonest[:50])))
    train(LINES, arpa, vocabulary=["vắng", *commonest[::2]], max_vocabulary=20, prune=[0, 1])
    assert_same_model(read_arpa(arpa), kneser_ney(LINES, 3, (0, 1), allowed=set(commonest[:40:2])))


@pytest.mark.parametrize(("order", "prune"), [(1, ()), (2, ()), (4, (2, 2, 3)), (3, (0, 9999))])
def test_the_mapped_form_is_the_same_model(tmp_path, order, prune):
    train(LINES, tmp_path / "model", order=order, prune=prune, mapped=True)
    expected, sample = kneser_ney(LINES, order, prune), LINES[:40] + made_up_lines(2, 10)
    found = LanguageModel.load(tmp_path / "model").score(sample)
    assert found == pytest.approx([score(expected, line) for line in sample], abs=1e-4)


@pytest.mark.parametrize("suffix", [".gz", ".xz", ".bz2"])
def test_compressed_output(arpa, suffix):
    packed = arpa.with_name(arpa.name + suffix)
    train(LINES, arpa)
    train(LINES, packed)
    assert read_arpa(packed) == read_arpa(arpa)
    assert packed.stat().st_size < arpa.stat().st_size / 2
    assert (LanguageModel.load(packed).score(LINES) == LanguageModel.load(arpa).score(LINES)).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 0}, "from 1 to 6"),
        ({"order": 7}, "from 1 to 6"),
        ({"prune": [0, 0, 1, 1]}, "4 counts"),
        ({"prune": [2, 1]}, "must not fall"),
        ({"prune": [-1]}, "zero or more"),
        ({"prune": [10**30]}, "leave no words"),
        ({"max_vocabulary": 0}, "at least 1"),
        ({"memory": "500"}, "with its unit"),
        ({"memory": "10M"}, "the least .* is 256M"),
        ({"temp_dir": "nowhere"}, "not a folder"),
        ({"lines": ["", " \n"]}, "no words"),
        ({"lines": "tôi đi học"}, "one string"),
        ({"lines": ["tôi \ud800"]}, "half a character"),
    ],
)
def test_bad_requests_leave_the_old_model(arpa, options, message):
    arpa.write_text("old")
    with pytest.raises(InputError, match=message):
        train(**{"lines": THREE_LINES, "output": arpa, **options})
    assert list(arpa.parent.iterdir()) == [arpa]
    assert arpa.read_text() == "old"


@pytest.mark.parametrize(("name", "mapped"), [("no/model", False), ("no/model", True), (".", False), (".", True)])
def test_a_bad_output_is_refused_before_any_text_is_read(tmp_path, name, mapped):
    (tmp_path / "precious").touch()
    lines = iter(THREE_LINES)
    with pytest.raises(InputError):
        train(lines, tmp_path / name, mapped=mapped)
    assert list(lines) == THREE_LINES


def test_limits_are_refused_rather_than_passed(arpa, monkeypatch):
    sizes = {"threads": 1, "run_words": 10**5, "block_rows": 10**5, "window_rows": 10**5}
    use_plan(monkeypatch, **sizes, spare_bytes=1000)
    with pytest.raises(InputError, match="too small for a vocabulary"):
        train(LINES, arpa)
    use_plan(monkeypatch, **sizes, spare_bytes=80_000)
    train(LINES, arpa, order=6)
    with pytest.raises(InputError, match="too small for the mapped form"):
        train(LINES, arpa.with_name("mapped"), order=6, mapped=True)
    monkeypatch.setattr(trainer, "MAX_TOKENS", 100)
    with pytest.raises(InputError, match="more than 100 words"):
        train(LINES, arpa)


@pytest.mark.parametrize("writes", [0, 3, 40, 100])
@pytest.mark.parametrize(
    ("failure", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), InputError)]
)
def test_nothing_is_left_after_an_interrupt_or_a_full_disk(arpa, monkeypatch, writes, failure, seen):
    spools, append = [], Spool.append

    def append_until_full(spool, rows):
        spools.append(spool)
        if len(spools) > writes:
            raise failure
        append(spool, rows)

    use_plan(monkeypatch, threads=2, run_words=500, block_rows=200, window_rows=1000)
    monkeypatch.setattr(Spool, "append", append_until_full)
    with pytest.raises(seen):
        train(LINES, arpa, order=4)
    assert os.listdir(arpa.parent) == []
    assert all(spool._file.closed for spool in spools)
