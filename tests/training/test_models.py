import json

import numpy as np
import pytest

from lm.base import store
from reducer import InputError, Reducer
from reducer.model.saved import BUNDLED_MODEL, Model
from reducer.text.analysis import analyse
from reducer.text.tables import unpack_words
from reducer.topics.training import train_topics

DOCUMENTS = {
    "thể thao": ["Cầu thủ ghi bàn.\nKhán giả reo hò.", "Trọng tài phạt cầu thủ."],
    "kinh tế": ["Ngân hàng hạ lãi suất.", "Ngân hàng bán vàng.", "Giá vàng tăng."],
}


def test_topics_from_folders_and_from_records_are_the_same(tmp_path):
    records = [{"topic": topic, "text": text} for topic, texts in DOCUMENTS.items() for text in texts]
    (tmp_path / "news.jsonl").write_text("\n".join(map(json.dumps, records)))
    for number, record in enumerate(records):
        (tmp_path / "news" / record["topic"]).mkdir(parents=True, exist_ok=True)
        (tmp_path / "news" / record["topic"] / f"{number}.txt").write_text(record["text"], encoding="utf-16")
    for source in ("news", "news.jsonl"):
        train_topics([tmp_path / source], tmp_path / "model")
        topics = Model.load(tmp_path / "model").topics
        assert unpack_words(topics.arrays["names"]) == ["kinh tế", "thể thao"]
        assert topics.arrays["documents"].tolist() == [3, 2]
        assert topics.arrays["holding"][unpack_words(topics.arrays["words"]).index("cầu_thủ")].tolist() == [0, 2]
        assert topics.classify(analyse(["Cầu thủ cãi trọng tài.", "Lãi suất và giá vàng."])).tolist() == [1, 0]
    assert Reducer.load(model=tmp_path / "model", method="paper").reduce("Giá vàng đã tăng rất mạnh.").text


def test_a_folder_of_other_files_is_never_replaced(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="something other than a model"):
        Model.load().save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "model.json").unlink(), "not a model folder"),
        (lambda folder: (folder / "topics.holding.npy").write_bytes(b"\x93NUMPY"), "cut short"),
        (lambda folder: np.save(folder / "topics.holding.npy", np.array([print], object)), "damaged"),
        (lambda folder: np.save(folder / "network.head.gap.weight.npy", np.zeros(3)), "has shape"),
        (lambda folder: (folder / "model.json").write_text(manifest(version=3)), "format version 3"),
        (lambda folder: np.save(folder / "network.head.cut.bias.npy", np.array([0, np.nan])), "finite"),
        (lambda folder: (folder / "model.json").write_text(manifest(kind="pointer")), "pointer model"),
    ],
)
def test_a_damaged_model_gets_one_line(tmp_path, damage, cause):
    Model.load().save(tmp_path / "model")
    damage(tmp_path / "model")
    with pytest.raises(InputError, match=cause):
        Reducer.load(model=tmp_path / "model")


def manifest(**changes):
    return json.dumps(json.loads((BUNDLED_MODEL / "model.json").read_bytes()) | changes)


def test_the_bundle_is_small_enough_for_indexes_and_git_hosts():
    sizes = {path: path.stat().st_size for path in BUNDLED_MODEL.parent.rglob("*")}
    assert sum(size for path, size in sizes.items() if path.parent.name == "large") < 75_000_000
    assert sum(sizes.values()) < 100_000_000 and max(sizes.values()) < 50_000_000


def test_a_model_of_version_1_opens_whole_and_borrows_its_risk(tmp_path, sentences, reducers):
    """That version had no hazards, and no settings but `by_topic` and five terms."""
    model, newer = Model.load(), ("head.hazard", "head.deleted")
    arrays = {f"network.{name}": array for name, array in model.network.items() if not name.startswith(newer)}
    arrays |= {f"topics.{name}": array for name, array in model.topics.arrays.items()}
    terms = {"network": 1.0, "ngrams": 0.554, "significance": -0.397, "cut": 0.004, "style": 0.1}
    store.save(tmp_path / "old", "deletion", 1, {"by_topic": True, "terms": terms}, arrays)
    assert terms.items() <= Model.load(tmp_path / "old").tuning.terms._asdict().items()
    texts = sentences[:20]
    old, best = (Reducer.load(model=tmp_path / "old", effort=effort) for effort in ("auto", "best"))
    results = list(old.reduce_many(texts, max_words=9, lines=True))
    for others in (
        best.reduce_many(texts, max_words=9, lines=True),
        old.reduce_many(texts, max_words=9, lines=True, max_risk=0),
    ):
        assert [result.text for result in others] == [result.text for result in results]
    for result in results:
        assert 0 < len(result.text.split()) <= 9 and result.status != "doubtful"
    pairs = zip(texts, results, strict=True)
    assert np.median([abs(result.risk - reducers["viterbi"].risk(text, result.text)) for text, result in pairs]) < 1e-3
    assert max(result.risk for result in results) > 0.1
