"""The teacher: XLM-RoBERTa with an arc head, fine-tuned on labelled sentences and then run over unlabelled ones."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from lm.base.files import writing
from native.text.sentences import WHOLE_TEXTS
from reducer.text.analysis import analyse
from reducer.training.arcs import ArcHead, in_style, path_loss
from reducer.training.examples import Example, plain_words
from reducer.training.loop import fit, length_batches

ENCODER = "FacebookAI/xlm-roberta-base"
_FROZEN_LAYERS = 3
_HEAD_WIDTH = 128
_SHARD = 4000

Pieces = list[list[int]]  # a sentence: the start, each word, and the end, as the encoder's ids


class Teacher(nn.Module):
    def __init__(self, encoder: str = ENCODER) -> None:
        from transformers import AutoModel, AutoTokenizer

        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(encoder)
        # Drawing dropout masks takes a third of a CPU step, so only the encoder's output gets one.
        self.encoder = AutoModel.from_pretrained(
            encoder, add_pooling_layer=False, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        )
        self.dropout = nn.Dropout(0.15)
        self.head = ArcHead(self.encoder.config.hidden_size, _HEAD_WIDTH)
        for frozen in (self.encoder.embeddings, *self.encoder.encoder.layer[:_FROZEN_LAYERS]):
            frozen.requires_grad_(False)

    def pieces(self, texts: Sequence[str]) -> list[Pieces]:
        sentences = plain_words(analyse(texts, WHOLE_TEXTS))
        words = sorted({word for sentence in sentences for word in sentence})
        ids = dict(zip(words, self.tokenizer(words, add_special_tokens=False)["input_ids"], strict=True))
        start, end, unknown = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id, self.tokenizer.unk_token_id
        return [[[start], *(ids[word][:8] or [unknown] for word in sentence), [end]] for sentence in sentences]

    def forward(self, sentences: Sequence[Pieces]) -> Tensor:
        ids = np.full((len(sentences), max(map(_count, sentences))), self.tokenizer.pad_token_id)
        means = np.zeros((len(sentences), max(map(len, sentences)), ids.shape[1]), np.float32)
        for row, sentence in enumerate(sentences):
            at = 0
            for position, word in enumerate(sentence):
                ids[row, at : at + len(word)], means[row, position, at : at + len(word)] = word, 1 / len(word)
                at += len(word)
        tokens = torch.from_numpy(ids)
        with torch.autocast("cpu", torch.bfloat16):
            states = self.encoder(tokens, attention_mask=tokens != self.tokenizer.pad_token_id).last_hidden_state
        return self.head(self.dropout(torch.from_numpy(means) @ states.float()))


def _count(sentence: Pieces) -> int:
    return sum(map(len, sentence))


def train_teacher(examples: Sequence[Example], checkpoint: Path, epochs: int = 3, encoder: str = ENCODER) -> Teacher:
    torch.manual_seed(0)
    return teach(Teacher(encoder), examples, checkpoint, epochs)


def teach(teacher: Teacher, examples: Sequence[Example], checkpoint: Path, epochs: int) -> Teacher:
    sentences = teacher.pieces([example.text for example in examples])
    groups = [
        {"params": [weight for weight in teacher.encoder.parameters() if weight.requires_grad], "lr": 7e-5},
        {"params": list(teacher.head.parameters()), "lr": 1e-3},
    ]

    def backward(chosen: np.ndarray) -> float:
        styles = torch.tensor([examples[number].style for number in chosen])
        scores = in_style(teacher([sentences[number] for number in chosen]), styles)
        words = torch.tensor([len(sentences[number]) - 2 for number in chosen])
        loss = path_loss(scores, words, [examples[number].kept for number in chosen])
        loss.backward()
        return loss.item()

    steps = length_batches([_count(sentence) for sentence in sentences], 16, epochs)
    fit(teacher, torch.optim.AdamW(groups, weight_decay=0.05, fused=True), steps, backward, checkpoint)
    return teacher


@torch.inference_mode()
def score_arcs(teacher: Teacher, texts: Sequence[str]) -> list[np.ndarray]:
    """For each sentence, [arc, 2] scores in the order of `np.triu_indices(words + 2, 1)`."""
    sentences = teacher.pieces(texts)
    arcs = [np.empty(0)] * len(texts)
    for chosen in length_batches([_count(sentence) for sentence in sentences], 24, 1):
        scores = teacher([sentences[number] for number in chosen]).half().numpy()
        for row, number in enumerate(chosen):
            arcs[number] = scores[row][np.triu_indices(len(sentences[number]), 1)]
    return arcs


def score_corpus(teacher: Teacher, texts: Sequence[str], folder: Path) -> None:
    """Write the teacher's scores in shards, passing over those that are already there."""
    folder.mkdir(exist_ok=True)
    teacher.encoder.bfloat16()
    for start in tqdm(range(0, len(texts), _SHARD), unit="shard", disable=None):
        shard = folder / f"{start:08}.npz"
        if not shard.exists():
            some = texts[start : start + _SHARD]
            arcs = np.concatenate(score_arcs(teacher, some))
            with writing(shard) as stream:
                np.savez(stream, text=np.array("\n".join(some)), arcs=arcs)


def read_scores(*folders: Path) -> tuple[list[str], np.ndarray]:
    """The sentences of every shard, and their arcs end to end."""
    shards = [np.load(path) for folder in folders for path in sorted(folder.glob("*.npz"))]
    texts = [text for shard in shards for text in shard["text"].item().split("\n")]
    return texts, np.concatenate([shard["arcs"] for shard in shards])
