"""The small network in torch, and its first word vectors."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from scipy.sparse import csr_array, hstack
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize
from torch import Tensor, nn

from lm.base.store import Arrays
from native.hashing import build_table, find_all
from native.network.recurrent import END_ROW, START_ROW
from native.network.sizes import ARC_WIDTH, EMBEDDING, HIDDEN, LAYERS
from native.text.sentences import WHOLE_TEXTS
from reducer.model.network import knows_hazards
from reducer.model.small import Features
from reducer.text.analysis import analyse, in_batches
from reducer.text.counting import WordCounts
from reducer.text.tables import pack_words, unpack_words
from reducer.training.arcs import ArcHead

_WORDS, _SYLLABLES, _LEAST_COUNT = 36_000, 6_000, 5
_CONTEXTS, _VECTOR_LENGTH = 3_000, 3.0
_WORD_DROPOUT, _DROPOUT = 0.05, 0.05


class Student(nn.Module):
    def __init__(self, words: list[str], syllables: list[str]) -> None:
        super().__init__()
        self.words, self.syllables, self.features = words, syllables, Features(words, syllables)
        self.embeddings = nn.Embedding(self.features.count, EMBEDDING)
        self.lstm = nn.LSTM(EMBEDDING, HIDDEN, LAYERS, batch_first=True, bidirectional=True, dropout=_DROPOUT)
        self.head = ArcHead(2 * HIDDEN, ARC_WIDTH)
        nn.init.normal_(self.embeddings.weight, std=0.1)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Student":
        student = cls(unpack_words(arrays["words"]), unpack_words(arrays["syllables"]))
        if not knows_hazards(arrays):
            nn.init.zeros_(student.head.deleted.weight).requires_grad_(False)
        student.load_state_dict(
            {name: torch.tensor(arrays.get(name, own.numpy())) for name, own in student.state_dict().items()}
        )
        return student

    def to_arrays(self) -> Arrays:
        arrays = {name: weight.numpy() for name, weight in self.state_dict().items()}
        arrays["embeddings.weight"] = arrays["embeddings.weight"].astype(np.float16)
        return arrays | {"words": pack_words(self.words), "syllables": pack_words(self.syllables)}

    def describe(self, texts: Sequence[str]) -> list[np.ndarray]:
        """[word, feature] rows of the embeddings, for each sentence."""
        sentences = []
        for some in in_batches(texts):
            batch = analyse(some, WHOLE_TEXTS)
            rows = self.features(batch).T
            sentences += [rows[first:end] for first, end in pairwise(batch.bounds)]
        return sentences

    def forward(self, sentences: Sequence[np.ndarray]) -> Tensor:
        """The sentences have one length: torch's quick LSTM has no way to skip padding."""
        rows = np.stack(sentences)
        if self.training:
            rows[..., 0][torch.rand(rows.shape[:2]).numpy() < _WORD_DROPOUT] = self.features.unknown[0]
        ends = np.broadcast_to(np.array([START_ROW, END_ROW], rows.dtype), (len(rows), 2))
        every = np.hstack([ends, rows.reshape(len(rows), -1)])
        # One look-up, since each one's gradient is as large as the whole table.
        found = self.embeddings(torch.from_numpy(every).to(self.embeddings.weight.device))
        words = found[:, 2:].unflatten(1, rows.shape[1:]).sum(2)
        words = nn.functional.dropout(words, _DROPOUT, self.training)
        return self.head(self.lstm(torch.cat([found[:, :1], words, found[:, 1:2]], dim=1))[0])


def new_student(texts: Sequence[str]) -> Student:
    """An untrained network, whose vocabulary and first word vectors come from unlabelled text."""
    words, syllables, runs = WordCounts(), WordCounts(), []
    for some in in_batches(texts):
        batch = analyse(some)
        words.add(batch.restored, batch.words)
        syllables.add(batch.restored, batch.tokens)
        runs.append(batch.words.key.copy())
    keys, spellings = words.commonest(_WORDS, _LEAST_COUNT)
    torch.manual_seed(0)
    student = Student(spellings, syllables.commonest(_SYLLABLES, _LEAST_COUNT)[1])
    vectors = _word_vectors(find_all(build_table(keys), np.concatenate(runs)), len(keys))
    student.embeddings.weight.data[student.features.unknown[0] + 1 :][: len(keys), : vectors.shape[1]] = vectors
    return student


def _word_vectors(ids: np.ndarray, count: int) -> Tensor:
    """The principal components of each word's positive mutual information with its nearest neighbours."""
    blocks = []
    for shift in (-2, -1, 1, 2):
        neighbours = np.roll(ids, shift)
        pairs = (ids >= 0) & (neighbours >= 0) & (neighbours < _CONTEXTS)
        block = csr_array(
            (np.ones(pairs.sum(), np.float32), (ids[pairs], neighbours[pairs])), (count, _CONTEXTS)
        ).tocoo()
        contexts = block.sum(axis=0) ** 0.75  # so that rare neighbours do not dominate
        chance = block.sum(axis=1)[block.row] * contexts[block.col] / contexts.sum()
        block.data = np.log(block.data / chance).clip(min=0) / abs(shift)
        blocks.append(block)
    vectors = TruncatedSVD(EMBEDDING, random_state=0).fit_transform(normalize(hstack(blocks, format="csr")))
    vectors -= vectors.mean(axis=0)
    return torch.from_numpy(normalize(vectors) * _VECTOR_LENGTH)
