"""The bare network, tokens in and tokens out, exactly as pointer_summarizer decodes."""

import json
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, Self

from lm.base.files import StrPath
from lm.base.threads import map_in_order, usable_cores
from lm.errors import InputError
from native.pointer.ids import STOP, UNKNOWN
from native.pointer.layers import Layers
from native.pointer.network import ForwardPass
from native.pointer.search import Hypothesis, likeliest_words, plan_batches, search
from reducer.pointer.devices import cpu_seconds, placed
from reducer.pointer.model import PointerModel
from reducer.pointer.settings import Settings
from reducer.pointer.vocabulary import SPECIAL_WORDS, TOKEN

# Lines are sorted by length within a stretch of so many batches.
_BATCHES_PER_STRETCH = 4


class Decoded(NamedTuple):
    """`ids` ends with the stop token if `finished`. An empty source has no score.

    `cut` counts the source's unread tokens, and `near_misses` those that are unknown only for their case, Unicode
    form or no-break spaces.
    """

    words: list[str]
    ids: list[int]
    score: float | None
    finished: bool
    cut: int
    near_misses: int

    @property
    def text(self) -> str:
        return " ".join(self.words)

    def to_json(self) -> str:
        record = {"reduced": self.text, "output": self.words, "output_ids": self.ids, "avg_log_prob": self.score}
        return json.dumps(record | {"finished": self.finished, "cut": self.cut}, ensure_ascii=False)


class Decoder:
    def __init__(self, model: PointerModel, device: str = "auto") -> None:
        self.model = model
        self._network = placed(model, device, shortlist=None)

    @classmethod
    def load(cls, folder: StrPath, device: str = "auto") -> Self:
        return cls(PointerModel.load(folder), device)

    def decode(self, lines: Iterable[str], **overrides: Any) -> Iterator[Decoded]:
        """Lazy, batched and in order. The keywords are the fields of `Settings`, and default to the model's."""
        settings, remaining = replace(self.model.settings, **overrides), iter(lines)

        def next_stretch() -> list[str]:
            size = _BATCHES_PER_STRETCH * max(1, self._network.current.batch_rows // settings.beam)
            return list(islice(remaining, size))

        work, threads = partial(self._decode_stretch, settings=settings), usable_cores()
        stretches = iter(next_stretch, [])
        return chain.from_iterable(map_in_order(work, stretches, threads) if threads > 1 else map(work, stretches))

    def _decode_stretch(self, lines: list[str], settings: Settings) -> list[Decoded]:
        vocabulary = self.model.vocabulary
        known, size = vocabulary.ids, len(vocabulary)
        sources, unknown_words, losses = [], [], []
        for tokens in map(TOKEN.findall, lines):
            ids, unknown = vocabulary.extend(tokens[: settings.max_source], copying=self.model.architecture.pointer)
            sources.append(ids)
            unknown_words.append(dict(enumerate(unknown, size)))
            strangers = (token for token in tokens[: len(ids)] if token not in known)
            losses.append((len(tokens) - len(ids), sum(map(self._is_near_miss, strangers))))

        decoded = [Decoded([], [], None, True, 0, 0) for _ in lines]
        seconds = cpu_seconds(self._network.cpu, len(lines) * settings.beam * settings.max_steps)
        for index, hypotheses in self._network.run(partial(_search_all, sources, settings), seconds).items():
            if not hypotheses:
                raise InputError("the model's weights are so large that its probabilities overflow")
            ids, score = hypotheses[0]
            # With a short vocabulary, an id may name neither a known word nor one of the source's.
            words = [
                vocabulary.words[word] if word < size else unknown_words[index].get(word, SPECIAL_WORDS[UNKNOWN])
                for word in ids
                if word != STOP
            ]
            decoded[index] = Decoded(words, ids, score, ids[-1] == STOP, *losses[index])
        return decoded

    def _is_near_miss(self, token: str) -> bool:
        tidied = unicodedata.normalize("NFC", token.lower() if self.model.lower_case else token)
        return any(part in self.model.vocabulary.ids for part in tidied.split())


def _search_all(sources: list[list[int]], settings: Settings, layers: Layers) -> dict[int, list[Hypothesis]]:
    """The hypotheses of each source that is not empty, by its index."""
    found: dict[int, list[Hypothesis]] = {}
    for batch in plan_batches(layers, list(map(len, sources)), settings.beam):
        upstream = settings.coverage_rule == "upstream"
        forward = ForwardPass(layers, [sources[index] for index in batch], settings.beam, upstream)
        propose = partial(likeliest_words, forward)
        ranked = search(propose, len(batch), settings.beam, settings.min_steps, settings.max_steps)
        found.update(zip(batch, ranked, strict=True))
    return found
