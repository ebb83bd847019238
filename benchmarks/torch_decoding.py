"""Batched beam search in torch: the oracle for the decoder, and its benchmark's baseline."""

from collections.abc import Sequence

import torch
from torch.nn.utils.rnn import pad_sequence

from native.pointer.ids import PADDING, START, STOP
from reducer.pointer.model import PointerModel
from reducer.pointer.settings import Settings
from reducer.pointer.torch_network import Memory, State, TorchNetwork


def network_of(model: PointerModel) -> TorchNetwork:
    network = TorchNetwork(model.architecture, len(model.vocabulary))
    network.load_state_dict({name: torch.from_numpy(array) for name, array in model.weights.items()})
    return network


def take_step(
    network: TorchNetwork, memory: Memory, state: State, previous: torch.Tensor
) -> tuple[torch.Tensor, State]:
    """The next id's probabilities, and the new state."""
    x, attention, state = network.advance(memory, state, network.embed(previous))
    probabilities = network.logits(state.h, state.context).softmax(-1)
    if (generating := network.generating(x, state)) is not None:
        probabilities = torch.nn.functional.pad(generating * probabilities, (0, memory.ids.shape[1]))
        probabilities.scatter_add_(-1, memory.ids[:, None].expand_as(attention), (1 - generating) * attention)
    return probabilities, state


@torch.inference_mode()
def decode(network: TorchNetwork, sources: Sequence[list[int]], settings: Settings) -> list[tuple[list[int], float]]:
    """The best ids and their score, for each source's extended ids. The whole search stays on the network's device."""
    device, beam, count = network.embedding.weight.device, settings.beam, len(sources)
    padded = pad_sequence([torch.tensor(source) for source in sources], batch_first=True, padding_value=PADDING)
    memory, state = network.encode(padded.to(device), torch.tensor([len(source) for source in sources]))
    upstream = settings.coverage_rule == "upstream"
    if upstream:
        state = state._replace(coverage=network.attend(memory, state.h, state.c, state.coverage))

    sentence = torch.arange(count, device=device)
    tokens = torch.full((count, 1, settings.max_steps + 1), START, device=device)
    totals = torch.zeros(count, 1, dtype=torch.float64, device=device)
    results = torch.zeros_like(sentence)
    best_tokens, best_score = tokens[:, 0], torch.full_like(totals[:, 0], -torch.inf)
    for step in range(settings.max_steps):
        probabilities, following = take_step(network, memory, state, tokens[:, :, step])
        if upstream and step == 0:
            following = following._replace(coverage=state.coverage)
        top = probabilities.topk(2 * beam)
        totals, order = (totals[..., None] + top.values.log()).flatten(1).sort(descending=True, stable=True)
        words, parents = top.indices.flatten(1).gather(1, order), order // (2 * beam)
        tokens = tokens[sentence[:, None], parents]
        tokens[:, :, step + 1] = words
        stops = words == STOP

        if step >= settings.min_steps:
            reached = ((~stops).cumsum(1) < beam) & (results[:, None] + stops.cumsum(1) <= beam)
            score, place = totals.masked_fill(~(stops & reached), -torch.inf).div(step + 2).max(1)
            best_tokens = torch.where((score > best_score)[:, None], tokens[sentence, place], best_tokens)
            best_score = torch.maximum(score, best_score)
            results += (stops & reached).sum(1)
            if bool((results == beam).all()):
                break

        live = sentence[:, None], stops.byte().argsort(stable=True)[:, :beam]
        totals, tokens = totals[live], tokens[live]
        state = State(*(part[sentence[:, None], parents[live]] for part in following))

    best_tokens = torch.where((results > 0)[:, None], best_tokens, tokens[:, 0])
    best_score = torch.where(results > 0, best_score, totals[:, 0] / (settings.max_steps + 1))
    outputs = [ids[: ids.index(STOP) + 1] if STOP in ids else ids for ids in best_tokens[:, 1:].tolist()]
    return list(zip(outputs, best_score.tolist(), strict=True))
