import numpy as np
import pycrfsuite
import pytest

from native.text import crf
from native.text.kinds import TAGS
from reducer.text import conversion
from reducer.text.analysis import _label, analyse
from reducer.text.crfsuite import read_crfsuite
from reducer.text.tables import tables

WORDS = ["học", "sinh", "Nam", "Hà", "12", "đi"]
TEMPLATES = [(at, at) for at in range(-2, 3)] + [(-1, 0), (0, 1), (-2, 0)]


def attributes(words, at):
    for first, last in TEMPLATES:
        name = f"T[{first}]" if first == last else f"T[{first},{last}]"
        inside = at + first >= 0 and at + last < len(words)
        value = " ".join(words[at + first : at + last + 1]) if inside else "BOS" if at + first < 0 else "EOS"
        yield f"{name}={value}"
        yield f"{name}.lower={value.lower() if inside else value}"


@pytest.mark.parametrize(("labels", "width"), [(["B-W", "I-W"], 2), (list(TAGS), crf.TAG_WIDTH)])
def test_a_converted_model_has_crfsuites_weights_and_labels(tmp_path, labels, width):
    chance, trainer = np.random.default_rng(0), pycrfsuite.Trainer(params={"max_iterations": 8}, verbose=False)
    sentences = [chance.choice(WORDS, chance.integers(1, 12)).tolist() for _ in range(200)]
    items = [[list(attributes(words, at)) for at in range(len(words))] for words in sentences]
    for each in items[:100]:
        trainer.append(each, chance.choice(labels, len(each)).tolist())
    trainer.train(str(tmp_path / "models.bin"))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(tmp_path / "models.bin"))

    names, states, moves = read_crfsuite((tmp_path / "models.bin").read_bytes(), labels, width)
    for found, rows, dumped in (
        (states, names, tagger.info().state_features),
        (moves, labels, tagger.info().transitions),
    ):
        weights = {(rows[row], labels[column]): found[row, column] for row, column in np.argwhere(found)}
        assert weights == pytest.approx({pair: weight for pair, weight in dumped.items() if weight}, abs=1e-6)

    model = conversion._build_crf(tmp_path, tables().alphabet, labels, width)
    batch = analyse(list(map(" ".join, sentences)))
    found = _label(model, batch.typed_tokens, batch.word_tokens[batch.bounds])
    assert [labels[number] for number in found] == [label for each in items for label in tagger.tag(each)]
