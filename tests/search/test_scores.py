from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from lm.model import LanguageModel
from lm.training.trainer import train
from native.search.lattice import empty_lattice
from native.text.sentences import WHOLE_TEXTS
from reducer import Reducer
from reducer.scoring.junctions import Junctions
from reducer.text.analysis import analyse
from reducer.text.segmenting import segment
from reducer.topics.training import count_topics


def blank_lattice(batch):
    lattice = empty_lattice(batch.bounds[:-1], batch.bounds[1:])
    lattice.arcs[:] = 0
    return lattice


def arcs_of(lattice, sentence):
    """[i, j]."""
    size = lattice.end[sentence] - lattice.first[sentence] + 2
    return lattice.arcs[lattice.offset[sentence] :][: size * size].reshape(size, size).T


def test_ngram_scores_match_kenlm(sentences, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    lines = segment([sentence.lower() for sentence in sentences[:300] if "oà" not in sentence], lines=True)
    train(lines, tmp_path / "model.arpa", order=3)
    oracle, junctions = (
        kenlm.Model(str(tmp_path / "model.arpa")),
        Junctions(LanguageModel.load(tmp_path / "model.arpa")),
    )
    batch = analyse([sentences[0].lower()], WHOLE_TEXTS)
    lattice, words = blank_lattice(batch), [*lines[0].split(), "</s>"]
    cuts = blank_lattice(batch)
    junctions.add_likelihoods(lattice, junctions.spell(batch))
    junctions.add_affinities(cuts, junctions.spell(batch), 2.0)

    def last(*tokens, bos):
        return list(oracle.full_scores(" ".join(tokens), bos=bos, eos=False))[-1][0]

    for i, j in combinations(range(len(words) + 1), 2):
        assert arcs_of(lattice, 0)[i, j] == pytest.approx(last(*words[:i], words[j - 1], bos=True), abs=1e-4)
        affinity = last(*words[:i][-1:], words[j - 1], bos=not i) - last(words[j - 1], bos=False)
        assert arcs_of(cuts, 0)[i, j] == pytest.approx(2 * np.clip(affinity, -3, 3) * (j > i + 1), abs=1e-4)


@pytest.mark.parametrize(
    ("corpus", "wanted"),
    [
        ("các thủy_thủ về hòa_bình", ["các", "thủy_thủ", "về", "hòa_bình"]),
        ("THUỶ_THỦ về hoà_bình Hoà_Bình", ["<unk>", "THUỶ_THỦ", "về", "Hoà_Bình"]),
        ("thuỷ thủ hoà bình", ["<unk>", "thuỷ", "thủ", "<unk>", "hoà", "bình"]),
    ],
)
def test_words_are_found_in_any_spelling_or_unit(tmp_path, corpus, wanted):
    train([corpus], tmp_path / "model.arpa", order=2)
    model = LanguageModel.load(tmp_path / "model.arpa")
    assert [
        model.words[number] for number in Junctions(model).spell(analyse(["Các thủy thủ về Hòa Bình"])).ids
    ] == wanted


@pytest.mark.parametrize("by_topic", [False, True])
def test_significance_follows_the_formula(by_topic):
    documents = [
        ("sport", "Cầu thủ đá bóng trên sân."),
        ("sport", "Cầu thủ ghi bàn, trọng tài thổi còi."),
        ("money", "Ngân hàng hạ lãi suất cho cầu thủ."),
        ("money", "Ngân hàng bán vàng."),
        ("money", "Vàng tăng giá."),
    ]
    batch = analyse(["Trọng tài nhắc cầu thủ chuyền bóng cho cầu thủ khác."])
    words = [word.lower() for word in batch.spellings()]
    nouns = Counter(word for word, is_topic in zip(words, batch.is_topic, strict=True) if is_topic)
    texts = [text.lower() for topic, text in documents if topic == "sport" or not by_topic]
    wanted = [
        word in nouns and nouns[word] / nouns.total() + np.mean([word in text for text in texts]) for word in words
    ]
    assert nouns["cầu thủ"] == 2
    np.testing.assert_allclose(count_topics(documents, by_topic).significance(batch), wanted, atol=1e-6)


def test_a_model_of_another_language_is_not_taken_in_silence(tmp_path, caplog):
    train(["the cat sat"], tmp_path / "english.arpa", order=2)
    train(["tôi đi học"], tmp_path / "vietnamese.arpa", order=2)
    for name in ("english", "vietnamese"):
        Reducer.load(lm=tmp_path / f"{name}.arpa")
    assert "english.arpa: knows none" in caplog.text and "vietnamese.arpa" not in caplog.text
