"""The large network in torch: the first layers of XLM-RoBERTa, cut down to Vietnamese, under an arc head."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from native.text.sentences import WHOLE_TEXTS
from reducer.model.subwords import PADDING, UNKNOWN, Splitter, Subwords, standard_spelling
from reducer.text.analysis import analyse
from reducer.training.arcs import ArcHead, marked_loss
from reducer.training.examples import Example, plain_words
from reducer.training.loop import fit, token_batches

ENCODER = "FacebookAI/xlm-roberta-base"
_LAYERS, _FROZEN_LAYERS = 9, 3
_SUBWORDS = 10_000
_HEAD_WIDTH = 96
_STEP_TOKENS = 800


class Teacher(nn.Module):
    """Its vocabulary is the encoder's subwords that `texts` use most."""

    def __init__(self, texts: Sequence[str], encoder: str = ENCODER, layers: int = _LAYERS) -> None:
        from transformers import AutoModel

        super().__init__()
        torch.manual_seed(0)
        # Drawing dropout masks takes a third of a CPU step, so only the encoder's output gets one.
        self.encoder = AutoModel.from_pretrained(
            encoder,
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
            use_kernels=False,  # or on a GPU it downloads compiled code, and runs it
        )
        del self.encoder.encoder.layer[layers:]
        ids, self.subwords, self.scores = _vocabulary(encoder, texts)
        embeddings = self.encoder.embeddings
        embeddings.word_embeddings = nn.Embedding.from_pretrained(embeddings.word_embeddings.weight.data[ids])
        self.dropout = nn.Dropout(0.15)
        self.head = ArcHead(self.encoder.config.hidden_size, _HEAD_WIDTH)
        for frozen in (embeddings, *self.encoder.encoder.layer[:_FROZEN_LAYERS]):
            frozen.requires_grad_(False)

    def split(self, texts: Sequence[str]) -> list[Subwords]:
        return list(map(Splitter(self.subwords, self.scores), plain_words(analyse(texts, WHOLE_TEXTS))))

    def forward(self, sentences: Sequence[Subwords]) -> Tensor:
        ids = np.full((len(sentences), max(map(_count, sentences))), PADDING)
        means = np.zeros((len(sentences), max(map(len, sentences)), ids.shape[1]), np.float32)
        for row, sentence in enumerate(sentences):
            at = 0
            for position, word in enumerate(sentence):
                ids[row, at : at + len(word)], means[row, position, at : at + len(word)] = word, 1 / len(word)
                at += len(word)
        tokens, shares = (torch.from_numpy(array).to(self.encoder.device) for array in (ids, means))
        with torch.autocast(tokens.device.type, torch.bfloat16):
            states = self.encoder(tokens, attention_mask=tokens != PADDING).last_hidden_state
        return self.head(self.dropout(shares @ states.float()))


def _vocabulary(encoder: str, texts: Sequence[str]) -> tuple[list[int], list[str], list[float]]:
    """The ids, spellings and scores of the markers, the letters of `texts`, and their commonest subwords."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(encoder)
    known = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["vocab"]
    syllables = Counter(syllable for text in texts for syllable in text.split())
    spellings = list(map(standard_spelling, syllables))
    counts: Counter[int] = Counter()
    for ids, count in zip(tokenizer(spellings, add_special_tokens=False)["input_ids"], syllables.values(), strict=True):
        for at in ids:
            counts[at] += count
    letters = {letter for letter, count in Counter("".join(spellings)).items() if count > 2}
    needed = [at for at, (subword, _) in enumerate(known) if at <= UNKNOWN or subword in letters]
    chosen = sorted(list(dict.fromkeys(needed + [at for at, _ in counts.most_common()]))[:_SUBWORDS])
    return chosen, [known[at][0] for at in chosen], [known[at][1] for at in chosen]


def _count(sentence: Subwords) -> int:
    return sum(map(len, sentence))


def teach(
    teacher: Teacher,
    passes: Sequence[Sequence[Example]],
    checkpoint: Path | None,
    rate: float = 8e-5,
    device: str = "cpu",
) -> Teacher:
    """Go through each of `passes` once, under one schedule."""
    examples = [example for some in passes for example in some]
    sentences = teacher.split([example.text for example in examples])
    groups = [
        {"params": [weight for weight in teacher.encoder.parameters() if weight.requires_grad], "lr": rate},
        {"params": list(teacher.head.parameters()), "lr": 12 * rate},
    ]

    def backward(chosen: np.ndarray) -> float:
        loss = marked_loss(teacher([sentences[k] for k in chosen]), [examples[k] for k in chosen])
        loss.backward()
        return loss.item()

    steps, first = [], 0
    for some in passes:
        lengths = [_count(sentence) for sentence in sentences[first : first + len(some)]]
        steps += [first + batch for batch in token_batches(lengths, _STEP_TOKENS, seed=first)]
        first += len(some)
    fit(teacher, torch.optim.AdamW(groups, weight_decay=0.05, fused=True), steps, backward, checkpoint, device)
    return teacher
