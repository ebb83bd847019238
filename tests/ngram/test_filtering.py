import itertools
import math
import random
import unicodedata

import numpy as np
import pytest

from lm.errors import InputError
from lm.model import LanguageModel
from lm.training.trainer import train
from reducer.ngrams import filter_texts, filtering, perplexities, score_texts
from reducer.ngrams.scoring import Perplexity, TextScorer
from reducer.text.segmenting import folded, segment

RAW = ["Các thủy thủ đã về Hòa Bình. Sức khỏe của họ rất tốt.", "Học sinh trong xã được nghỉ học."]
SEGMENTED = "".join(segment(RAW)).splitlines()
GOOD, BAD = "họ rất tốt .", "tốt xã họ ."
EMPTY = [None, math.nan, np.float32("nan"), "", " \t", "\r\n\n", "\u00a0\n\u3000"]
either_kind = pytest.mark.parametrize("segmented", [False, True])


@pytest.fixture
def trained(tmp_path):
    def model_of(lines, **options):
        train(lines, tmp_path / "model.arpa", **options)
        return LanguageModel.load(tmp_path / "model.arpa")

    return model_of


@pytest.fixture
def model(trained):
    return trained(SEGMENTED)


def test_documents_score_as_in_a_kenlm_loop(trained, tmp_path, sentences, monkeypatch):
    monkeypatch.setattr(filtering, "_BLOCK_CHARACTERS", 2000)
    # In one spelling: of several, such as `hòa` and `hoà`, raw text finds the commonest.
    raw = folded([" ".join(sentences[at : at + 3]) for at in range(0, len(sentences), 3)])
    documents = segment(raw)
    model = trained(documents, order=4, prune=[0, 0, 1])
    peer = pytest.importorskip("kenlm").Model(str(tmp_path / "model.arpa"))

    def expected(document):
        lines, words = document.splitlines(), document.split()
        return -sum(map(peer.score, lines)) / (len(words) + len(lines)), len(words), sum(w not in peer for w in words)

    def found(texts, segmented):
        return [(math.log10(value), *counts) for value, *counts in perplexities(model, texts, segmented=segmented)]

    changed = [document.replace(" của ", " qqq ").replace(" và ", " ") for document in documents]
    np.testing.assert_allclose(found(changed, True), list(map(expected, changed)), atol=1e-4)
    assert any(unknown for _, _, unknown in found(changed, True))
    np.testing.assert_allclose(found(raw, False), list(map(expected, documents)), atol=1e-4)


@either_kind
def test_blank_lines_and_line_ends_change_no_score(model, segmented):
    padded = [f"{GOOD}\n{BAD}", f"{GOOD}\r\n{BAD}\r\n", f"\n\n{GOOD}\n \t\n\r\n{BAD}" + "\n" * 500]
    scores = TextScorer(model, segmented=segmented)(padded)
    assert scores.sentences.tolist() == [2, 2, 2]
    assert scores.perplexities == pytest.approx([10 ** (-model.score([GOOD, BAD]).sum() / 10)] * 3)


@either_kind
def test_a_text_without_words_has_no_perplexity_and_never_passes(model, segmented):
    assert [each.perplexity for each in perplexities(model, EMPTY, segmented=segmented)] == [None] * len(EMPTY)
    for bounds in {}, {"min_perplexity": 0}, {"max_perplexity": math.inf}:
        assert list(filter_texts(model, [*EMPTY, GOOD], segmented=segmented, **bounds)) == [GOOD]
    total = Perplexity()
    total.add(TextScorer(model, segmented=segmented)([None, ""]))
    assert str(total) == "no sentences to score"


@either_kind
def test_bounds_include_their_ends_and_records_come_back_whole(model, segmented):
    records = [{"text": GOOD}, {"text": None}, {"text": BAD}]
    low, high = (each.perplexity for each in perplexities(model, [GOOD, BAD], segmented=segmented))

    def kept(**bounds):
        return list(filter_texts(model, iter(records), key=lambda each: each["text"], segmented=segmented, **bounds))

    assert kept(max_perplexity=low) == records[:1]
    assert kept(min_perplexity=high) == records[2:]
    assert kept(min_perplexity=low, max_perplexity=high) == records[::2]


def test_an_endless_stream_is_read_only_as_far_as_needed(model):
    endless = itertools.cycle([GOOD, None])
    assert next(perplexities(model, endless, segmented=True))[1:] == (4, 0)
    assert next(filter_texts(model, endless, segmented=True)) == GOOD


@pytest.mark.parametrize(
    ("texts", "bounds", "message"),
    [
        (GOOD, {}, "one string"),
        ([GOOD, b"bytes"], {}, "item 1 is b'bytes'"),
        ([], {"max_perplexity": math.nan}, "--max-perplexity must be a number"),
        ([], {"max_perplexity": "500"}, "--max-perplexity must be a number"),
        ([], {"min_perplexity": -1}, "--min-perplexity must be a number"),
        ([], {"min_perplexity": 9, "max_perplexity": 8}, "nothing could pass"),
    ],
)
def test_bad_arguments_are_explained(model, texts, bounds, message):
    with pytest.raises(InputError, match=message):
        list(filter_texts(model, texts, segmented=True, **bounds))


def test_words_and_lines_are_found_as_by_splitting(trained):
    chance = random.Random(0)
    words = ["a", "đi", "😀", "a\x01", "\x1f", *("x" * size for size in (15, 16, 17, 32, 33, 64, 65, 130))]
    model = trained([" ".join(chance.choices(words, k=9)) for _ in range(40)])
    pieces = [*words, "\ud800", *" \t\v\f\r\n\0" * 3]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(600)]
    scores = TextScorer(model, segmented=True)(texts)
    spaces = str.maketrans("\t\v\f\r\0", " " * 5)
    for text, log_prob, *counts in zip(texts, *scores[:4], strict=True):
        lines = [list(filter(None, line.split(" "))) for line in text.translate(spaces).split("\n")]
        ids = [[model.words.index(w) if w in model.words else 0 for w in line] for line in lines if line] or [[]]
        flat = list(itertools.chain.from_iterable(ids))
        assert counts == [len(flat), flat.count(0), len(ids)]
        assert log_prob == pytest.approx(model.score_ids(flat, np.cumsum(list(map(len, ids)))).log_probs.sum())


@pytest.mark.parametrize(
    "respell",
    [
        str,
        str.lower,
        lambda line: line.replace("ủy", "uỷ").replace("òa", "oà").replace("ỏe", "oẻ"),
        lambda line: unicodedata.normalize("NFD", line),
        lambda line: line.replace("_", " ").lower(),
    ],
)
def test_raw_text_is_scored_in_the_models_own_spelling(trained, respell):
    sentences = list(map(respell, SEGMENTED))
    model = trained(sentences)
    first, second, third = model.score(sentences)
    (((log_probs, words, unknown), count),) = score_texts(model, [RAW[0], "", RAW[1]])
    assert log_probs == pytest.approx([first + second, 0, third], abs=1e-5)
    assert (count, words.sum(), unknown.sum()) == (3, len(" ".join(sentences).split()), 0)


def test_text_without_accents_is_scored_as_it_was_typed(trained):
    accented, bare = "Công an đang điều tra nguyên nhân vụ việc.", "Cong an dang dieu tra nguyen nhan vu viec."
    for known, other in (accented, bare), (bare, accented):
        same, different = perplexities(trained(segment([known])), [known, other])
        assert (same.unknown, different.unknown) == (0, different.words - 1)


def test_totals_point_out_a_model_that_knows_few_of_the_words(trained):
    total, scores = Perplexity(), TextScorer(trained(["the sailors came home"]))(RAW[1:])
    total.add(scores)
    total.add(scores)
    assert total.value == pytest.approx(scores.perplexities[0])
    assert "may not be this text's" in str(total)
