"""The pointer network in torch (extra `train`). Reducing, importing and decoding never import this module."""

from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from native.pointer.ids import UNKNOWN
from reducer.pointer.model import Architecture, PointerModel


class Memory(NamedTuple):
    """The encoded sources; each field starts [sentence, position]."""

    ids: Tensor
    padding: Tensor
    outputs: Tensor
    features: Tensor


class State(NamedTuple):
    """The decoder's state; each field is [sentence, hypothesis, size]. Training has one hypothesis."""

    h: Tensor
    c: Tensor
    context: Tensor
    coverage: Tensor


class TorchNetwork(nn.Module):
    """Its `state_dict` has the names and shapes of `Architecture.shapes`. Ids from `words` on name source words."""

    def __init__(self, architecture: Architecture, words: int) -> None:
        super().__init__()
        hidden, embedding, rows, pointer, coverage = architecture
        self.words = words
        self.embedding = nn.Embedding(rows, embedding)
        self.encoder = nn.LSTM(embedding, hidden, batch_first=True, bidirectional=True)
        self.features = nn.Linear(2 * hidden, 2 * hidden, bias=False)
        self.reduce_h = nn.Linear(2 * hidden, hidden)
        self.reduce_c = nn.Linear(2 * hidden, hidden)
        self.feed = nn.Linear(2 * hidden + embedding, embedding)
        self.decoder = nn.LSTM(embedding, hidden)
        self.query = nn.Linear(2 * hidden, 2 * hidden)
        self.energy = nn.Linear(2 * hidden, 1, bias=False)
        self.coverage = nn.Linear(1, 2 * hidden, bias=False) if coverage else None
        self.switch = nn.Linear(4 * hidden + embedding, 1) if pointer else None
        self.readout = nn.Linear(3 * hidden, hidden)
        self.projection = nn.Linear(hidden, rows)

    @classmethod
    def from_model(cls, model: PointerModel) -> Self:
        network = cls(model.architecture, len(model.vocabulary))
        network.load_state_dict({name: torch.from_numpy(array) for name, array in model.weights.items()})
        return network

    def encode(self, ids: Tensor, lengths: Tensor) -> tuple[Memory, State]:
        """`ids` is padded, [sentence, position]; `lengths` is on the CPU."""
        packed = pack_padded_sequence(self._embed(ids), lengths, batch_first=True, enforce_sorted=False)
        packed, (h, c) = self.encoder(packed)
        outputs, _ = pad_packed_sequence(packed, batch_first=True, total_length=ids.shape[1])
        padding = (torch.arange(ids.shape[1]) >= lengths[:, None]).to(ids.device)
        h = self.reduce_h(torch.cat(tuple(h), -1)).relu()[:, None]
        c = self.reduce_c(torch.cat(tuple(c), -1)).relu()[:, None]
        state = State(h, c, torch.zeros_like(outputs[:, :1]), h.new_zeros(len(ids), 1, ids.shape[1]))
        return Memory(ids, padding, outputs, self.features(outputs)), state

    def attend(self, memory: Memory, h: Tensor, c: Tensor, coverage: Tensor) -> Tensor:
        mixed = memory.features[:, None] + self.query(torch.cat([h, c], -1))[:, :, None]
        if self.coverage is not None:
            mixed.addcmul_(coverage[..., None], self.coverage.weight[:, 0])
        energies = mixed.tanh_() @ self.energy.weight[0]
        return energies.masked_fill(memory.padding[:, None], -torch.inf).softmax(-1)

    def step(self, memory: Memory, state: State, previous: Tensor) -> tuple[Tensor, Tensor, State]:
        """The next id's probabilities, the attention, and the new state, whose coverage includes that attention."""
        x = self.feed(torch.cat([state.context, self._embed(previous)], -1))
        _, (h, c) = self.decoder(x.flatten(0, 1)[None], (state.h.flatten(0, 1)[None], state.c.flatten(0, 1)[None]))
        h, c = h.view_as(state.h), c.view_as(state.c)
        attention = self.attend(memory, h, c, state.coverage)
        context = attention @ memory.outputs
        probabilities = self.projection(self.readout(torch.cat([h, context], -1))).softmax(-1)
        if self.switch is not None:
            generating = self.switch(torch.cat([context, h, c, x], -1)).sigmoid()
            probabilities = nn.functional.pad(generating * probabilities, (0, memory.ids.shape[1]))
            probabilities.scatter_add_(-1, memory.ids[:, None].expand_as(attention), (1 - generating) * attention)
        return probabilities, attention, State(h, c, context, state.coverage + attention)

    def _embed(self, ids: Tensor) -> Tensor:
        return self.embedding(ids.masked_fill(ids >= self.words, UNKNOWN))
