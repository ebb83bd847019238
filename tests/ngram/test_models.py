import codecs
import gzip
import json
import random
from pathlib import Path

import numba
import numpy as np
import pytest

from lm.errors import InputError
from lm.formats import arpa_reader
from lm.model import LanguageModel
from lm.training.trainer import train
from native.ngram.query import log_prob
from native.ngram.words import UNKNOWN
from tests.ngram import reference
from tests.ngram.reference import made_up_lines, read_arpa

MODELS = Path(__file__).parent / "models"
BINARIES = ["probing", "rest", "trie", "array", "quantised", "quantised-array"]
SENTENCES = made_up_lines(3, 200, words=30)

ARPA = """\\data\\
ngram 1=5
ngram 2=3
ngram 3=1

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.5
-1\t</s>
-0.75\tmẹ\t-0.25
-0.5\tđi\t0.125

\\2-grams:
-0.25\t<s> mẹ\t-0.0625
-0.125\tmẹ đi
-0.375\tđi </s>

\\3-grams:
-0.03125\t<s> mẹ đi

\\end\\
"""
EXPECTED = {"mẹ đi": -0.25 - 0.03125 - 0.375, "đi chợ": -0.5 - 0.5 + 0.125 - 2 - 1, "": -1.5}


@pytest.fixture
def load(tmp_path):
    def load_bytes(content, name="model.arpa"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return LanguageModel.load(tmp_path / name)

    return load_bytes


@numba.njit
def query(tables, history, start, stop, word):
    return log_prob(tables, history, start, stop, word)


@pytest.mark.parametrize("order", [1, 2, 3, 6])
def test_queries_and_batches_match_the_plain_twin(tmp_path, order):
    lines = made_up_lines(1, 800)
    train(lines[:400], tmp_path / "model.arpa", order=order)
    model, plain = LanguageModel.load(tmp_path / "model.arpa"), read_arpa(tmp_path / "model.arpa")
    assert model.score(lines) == pytest.approx([reference.score(plain, line) for line in lines], abs=1e-4)
    chance, ids = random.Random(0), {word: number for number, word in enumerate(model.words)}
    for line in lines[300:500]:
        words = ["<s>", *(word if word in ids else "<unk>" for word in line.split()), "</s>"]
        history = np.array([ids[word] for word in words], np.int32)
        for stop, word in enumerate(words):
            start = chance.randint(0, stop)
            expected = reference.log_prob(plain, tuple(words[start:stop]), word)
            assert query(model.tables, history, start, stop, ids[word]) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", ["model.arpa", *(f"{kind}.bin" for kind in BINARIES)])
def test_every_format_scores_as_in_kenlm(tmp_path, name):
    peer = pytest.importorskip("kenlm").Model(str(MODELS / name))
    sentences = [*SENTENCES, "lạ " + SENTENCES[1], SENTENCES[1].replace(" ", "\v \n\t"), "<s> </s> <unk>"]
    model = LanguageModel.load(MODELS / name)
    model.save(tmp_path / "mapped")
    for loaded in model, LanguageModel.load(tmp_path / "mapped"):
        assert loaded.order == peer.order == 4
        assert loaded.score(sentences) == pytest.approx([peer.score(line) for line in sentences], abs=1e-4, rel=1e-6)
        assert sorted(loaded.words) == sorted(LanguageModel.load(MODELS / "model.arpa").words)
        assert numba.typeof(loaded.tables) == numba.typeof(model.tables)


@pytest.mark.parametrize("name", ["model.arpa", "model.arpa.gz"])
def test_kenlm_loads_what_the_trainer_writes(tmp_path, name):
    train(SENTENCES[:100], tmp_path / name, order=5, prune=[0, 0, 1])
    peer = pytest.importorskip("kenlm").Model(str(tmp_path / name))
    expected = [peer.score(line) for line in SENTENCES]
    assert LanguageModel.load(tmp_path / name).score(SENTENCES) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        ARPA,
        ARPA.rstrip(),
        codecs.BOM_UTF8 + ARPA.encode(),
        ARPA.replace("\n", "\r\n"),
        ARPA.replace("\t", "  "),
        ARPA.replace("\n\n", "\n"),
        ARPA.replace("\n", " \n\n"),
        "made by another toolkit\n\n" + ARPA.replace("ngram 1=", "ngram  1=   ") + "trailing notes",
        ARPA.replace("-0.03125", "-3.125E-2").replace("-0.375", "-.00375e+2").replace("-99", "-inf"),
        ARPA.replace("<unk>", "<UNK>"),
        ARPA.replace("mẹ\t-0.0625", "mẹ\t-0.0625\n-Infinity\tđi đi\n-INF\tmẹ mẹ").replace("2=3", "2=5"),
        ARPA.replace("3=1", "3=1\nngram 4=0").replace("\\end", "\\4-grams:\n\n\\end"),
        ARPA.replace("1=5", "1=7").replace("-2\t", "-9\t").replace("0.125\n", "0.125\n-9\tmẹ\n-2\t<unk>\n"),
        "# from an iARPA file\niARPA was its first line\n" + ARPA,
        ARPA.replace("-2\t<unk>\n", "").replace("0.125\n", "0.125\n-2\t<unk>\n"),
    ],
    ids=range(15),
)
@pytest.mark.parametrize("chunk", [7, 1 << 20])
def test_arpa_as_toolkits_and_editors_write_it(load, monkeypatch, text, chunk):
    monkeypatch.setattr(arpa_reader, "_CHUNK_BYTES", chunk)
    model = load(text)
    assert model.score(EXPECTED).tolist() == list(EXPECTED.values())
    assert [model.words[at] for at in (UNKNOWN, model.start_id, model.end_id)] == ["<unk>", "<s>", "</s>"]


@pytest.mark.parametrize("listed", ["-2\t<unk>", "-2\t<UNK>", "-9\t<unk>\t-1\n-2\t<UNK>", "-9\t<UNK>\n-2\t<unk>"])
def test_both_spellings_of_the_unknown_word_are_one_word(load, listed):
    text = ARPA.replace("-2\t<unk>", listed).replace("1=5", f"1={4 + listed.count('<')}").replace("2=3", "2=5")
    model = load(text.replace("-0.375\t", "-0.5\tmẹ <UNK>\n-0.25\t<unk> </s>\n-0.375\t"))
    scores = model.score_block(["mẹ chợ", "mẹ <UNK>", "mẹ <unk>", "chợ"])
    assert scores.log_probs.tolist() == [-0.25 - 0.0625 - 0.5 - 0.25] * 3 + [-0.5 - 2 - 0.25]
    assert scores.unknown.tolist() == [1] * 4


def test_a_sentence_end_that_is_listed_twice_has_its_first_weights(load, tmp_path):
    unigrams = "-2\t<unk>\t0\n0\t<s>\t-0.3\n0\t</s>\t-0.3\n-0.6\t</s>\t0\n-0.5\tmưa\t-0.3\n-0.7\tto\t-0.3\n"
    bigrams = "-0.2\t<s> mưa\n-0.1\tmưa to\n"
    model = load(f"\\data\\ \nngram 1=6\nngram 2=2\n\n\\1-grams:\n{unigrams}\n\\2-grams:\n{bigrams}\n\\end\\ \n")
    model.save(tmp_path / "mapped")
    for loaded in model, LanguageModel.load(tmp_path / "mapped"):
        assert loaded.score(["mưa to"]) == pytest.approx([-0.6])


def test_a_word_of_an_arpa_file_may_hold_a_form_feed(load):
    model = load(ARPA.replace("mẹ", "m\fẹ"))
    assert (model.words[3], model.score(["đi chợ"])[0]) == ("m\fẹ", EXPECTED["đi chợ"])


def test_a_model_of_unigrams_alone(load):
    model = load("\\data\\\nngram 1=3\n\n\\1-grams:\n-99\t<s>\n-1\t</s>\n-0.5\tmẹ\n\n\\end\\\n")
    assert model.score(["mẹ mẹ", "mẹ đi"]).tolist() == [-2, -101.5]  # KenLM gives a missing <unk> -100


def test_counts_of_words_and_unknown_words(load):
    model = load(ARPA)
    scores = model.score_block(["mẹ\0đi 😀 Ġ\x01\n", "", "đi"])
    assert (scores.words.tolist(), scores.unknown.tolist()) == ([4, 0, 1], [2, 0, 0])
    assert model.score([]).tolist() == model.score_block([]).log_probs.tolist() == []
    for ids, ends in ([5], [1]), ([-1], [1]), ([3], [2]), ([3, 3], [3, 2]):
        with pytest.raises(ValueError, match="must"):
            model.score_ids(np.array(ids), np.array(ends))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</s>", "hết", "has no </s>"),
        ("<s>", "đầu", "has no <s>"),
        ("\\data\\", "data", "not a language model"),
        ("ngram 2=3", "ngram 2=x", "line 3: expected `ngram 2=`"),
        ("ngram 1=5", "ngram 1=6", "has 5 1-grams, but its header says 6"),
        ("ngram 2=3", "ngram 2=3000000000", "too small for the n-grams"),
        ("ngram 2=3", "ngram 2=0", "has 3 2-grams, but its header says 0"),
        ("ngram 3=1\n", "", "line 17: expected \\\\end"),
        ("-1\t</s>", "nan\t</s>", "line 9: expected a log10 probability"),
        ("-1\t</s>", "-1", "line 9: too few words"),
        ("-1\t</s>", "-1\t</s>\tx", "line 9: expected a back-off"),
        ("-0.125\tmẹ đi", "0.5\tmẹ đi", "line 15: expected a log10 probability"),
        ("-0.125\tmẹ đi", "-0,125\tmẹ đi", "line 15: expected a log10 probability"),
        ("-0.125\tmẹ đi", "-0.125\tmẹ", "line 15: too few words for a 2-gram"),
        ("-0.125\tmẹ đi", "-0.125\tmẹ về", "line 15: .* among the 1-grams"),
        ("-0.125\tmẹ đi", "-0.125\tmẹ đi mẹ", "line 15: expected a back-off"),
        ("<s> mẹ đi", "đi mẹ đi", "line 19: the context"),
    ],
)
def test_a_bad_arpa_file_is_explained(load, old, new, message):
    with pytest.raises(InputError, match=f"model.arpa.*{message}"):
        load(ARPA.replace(old, new))


def test_a_file_cut_anywhere_is_refused(load):
    for size in range(len(ARPA.encode()) - 1):
        with pytest.raises(InputError, match=r"model\.arpa.*(cut short|not a language model)"):
            load(ARPA.encode()[:size])
    with pytest.raises(InputError, match="cut short"):
        load(gzip.compress(ARPA.encode())[:-4], "model.arpa.gz")
    for kind in BINARIES:
        whole = (MODELS / f"{kind}.bin").read_bytes()
        for size in [*range(40, len(whole), 211), len(whole) - 1]:
            with pytest.raises(InputError, match=r"model\.bin.*cut short"):
                load(whole[:size], "model.bin")


@pytest.mark.parametrize("kind", BINARIES)
def test_a_damaged_binary_is_refused_or_scores_without_crashing(load, kind):
    whole, chance, refused = (MODELS / f"{kind}.bin").read_bytes(), random.Random(kind), 0
    for at in [*range(88, 144), *chance.sample(range(len(whole)), 100)]:
        try:
            model = load(whole[:at] + bytes([whole[at] ^ chance.randint(1, 255)]) + whole[at + 1 :], f"{at}.bin")
        except InputError:
            refused += 1
        else:
            assert len(model.score(SENTENCES[:20])) == 20
    assert refused > 30


def test_foreign_files_are_named_with_the_cause(load, tmp_path):
    whole = (MODELS / "trie.bin").read_bytes()
    for content, name, message in [
        (whole.replace(b"version 5", b"version 4"), "old.bin", "another KenLM version"),
        (whole.replace(b"format version 5", b"incomplete\n\0\0\0\0\0"), "half.bin", "did not finish"),
        (whole[:100] + b"\0" + whole[101:], "bare.bin", "without its words"),
        (gzip.compress(whole), "trie.bin.gz", "decompress"),
        (gzip.compress(ARPA.encode()), "packed.arpa", "is compressed"),
        ("iARPA\n\n" + ARPA, "irstlm.arpa", "IRSTLM.*compile-lm"),
        ("\r\nqARPA 3 256 256 256\r\n" + ARPA, "quantised.arpa", "IRSTLM"),
        (b"blmt 3 5 3 1\n\0\0", "irstlm.blm", "IRSTLM"),
        (ARPA.encode("utf-16"), "shell.arpa", "UTF-16"),
        (random.Random(0).randbytes(100_000), "noise.bin", "not a language model"),
    ]:
        with pytest.raises(InputError, match=f"{name}: .*{message}"):
            load(content, name)
    with pytest.raises(InputError, match="absent: No such file"):
        LanguageModel.load(tmp_path / "absent")


@pytest.mark.parametrize("counts", [[5, 30, 1], [6, 3, 1], [5, 3], [], "5", [5, 3.5, 1], [5, 10**30, 1], None])
def test_a_mapped_model_must_match_its_manifest(load, tmp_path, counts):
    load(ARPA).save(tmp_path / "mapped")
    manifest = tmp_path / "mapped" / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"settings": {"counts": counts}}))
    with pytest.raises(InputError, match=r"mapped: .*damaged"):
        LanguageModel.load(tmp_path / "mapped")
