"""The pointer network in torch (extra `train`). Reducing, importing and decoding never import this module."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from native.pointer.ids import UNKNOWN
from reducer.pointer.model import Architecture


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

    def __init__(self, architecture: Architecture, words: int, dropout: float = 0.0) -> None:
        super().__init__()
        hidden, embedding, rows, pointer, coverage = architecture
        self.words = words
        self.dropout = nn.Dropout(dropout)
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

    def encode(self, ids: Tensor, lengths: Tensor) -> tuple[Memory, State]:
        """`ids` is padded, [sentence, position]; `lengths` is on the CPU."""
        if lengths.min() == ids.shape[1]:  # on a CPU, torch's fused LSTM takes no packed input
            outputs, (h, c) = self.encoder(self.embed(ids))
        else:
            packed = pack_padded_sequence(self.embed(ids), lengths, batch_first=True, enforce_sorted=False)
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

    def advance(self, memory: Memory, state: State, embedded: Tensor) -> tuple[Tensor, Tensor, State]:
        """The decoder's input, the attention, and the new state, whose coverage includes that attention."""
        x = self.feed(torch.cat([state.context, embedded], -1))
        weights = [getattr(self.decoder, f"{kind}_{part}_l0") for kind in ("weight", "bias") for part in ("ih", "hh")]
        h, c = torch.lstm_cell(x.flatten(0, 1), (state.h.flatten(0, 1), state.c.flatten(0, 1)), *weights)
        h, c = h.view_as(state.h), c.view_as(state.c)
        attention = self.attend(memory, h, c, state.coverage)
        return x, attention, State(h, c, attention @ memory.outputs, state.coverage + attention)

    def logits(self, h: Tensor, context: Tensor) -> Tensor:
        return self.projection(self.dropout(self.readout(torch.cat([h, context], -1))))

    def generating(self, x: Tensor, state: State) -> Tensor | None:
        """The probability of generating a word rather than copying one; None without a pointer."""
        if self.switch is None:
            return None
        return self.switch(torch.cat([state.context, state.h, state.c, x], -1)).float().sigmoid()

    def embed(self, ids: Tensor) -> Tensor:
        return self.dropout(self.embedding(ids.masked_fill(ids >= self.words, UNKNOWN)))
