"""The network and its search in plain float64, a hypothesis at a time: the slow twin of both back ends."""

import json
from collections import defaultdict
from dataclasses import fields, replace

import numpy as np
import pytest

from native.pointer.ids import START, STOP, UNKNOWN
from reducer.pointer.decoding import Decoder
from reducer.pointer.importing import import_checkpoint
from reducer.pointer.settings import Settings


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x - x.max()) / np.exp(x - x.max()).sum()


class PlainNetwork:
    def __init__(self, model, source):
        self.weights = {name: array.astype(np.float64) for name, array in model.weights.items()}
        self.words, self.source = len(model.vocabulary), source
        forward, backward = self.read(source, "l0"), self.read(source[::-1], "l0_reverse")
        self.outputs = np.hstack([[h for h, _ in forward], [h for h, _ in backward[::-1]]])
        self.h = self.layer("reduce_h", forward[-1][0], backward[-1][0]).clip(0)
        self.c = self.layer("reduce_c", forward[-1][1], backward[-1][1]).clip(0)

    def layer(self, name, *inputs):
        return self.weights[f"{name}.weight"] @ np.concatenate(inputs) + self.weights[f"{name}.bias"]

    def embed(self, word):
        return self.weights["embedding.weight"][word if word < self.words else UNKNOWN]

    def lstm(self, name, suffix, x, h, c):
        gates = sum(
            self.weights[f"{name}.weight_{part}_{suffix}"] @ value + self.weights[f"{name}.bias_{part}_{suffix}"]
            for part, value in (("ih", x), ("hh", h))
        )
        i, f, g, o = np.split(gates, 4)
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        return sigmoid(o) * np.tanh(c), c

    def read(self, words, suffix):
        states = [np.zeros((2, len(self.weights["reduce_h.bias"])))]
        for word in words:
            states.append(self.lstm("encoder", suffix, self.embed(word), *states[-1]))
        return states[1:]

    def attend(self, h, c, coverage):
        mixed = self.outputs @ self.weights["features.weight"].T + self.layer("query", h, c)
        if "coverage.weight" in self.weights:
            mixed += np.outer(coverage, self.weights["coverage.weight"])
        return softmax(np.tanh(mixed) @ self.weights["energy.weight"][0])

    def step(self, word, h, c, context, coverage):
        x = self.layer("feed", context, self.embed(word))
        h, c = self.lstm("decoder", "l0", x, h, c)
        attention = self.attend(h, c, coverage)
        context = attention @ self.outputs
        probabilities = softmax(self.layer("projection", self.layer("readout", h, context)))
        if "switch.weight" in self.weights:
            generating = sigmoid(self.layer("switch", context, h, c, x))
            probabilities = np.concatenate([generating * probabilities, np.zeros(len(self.source))])
            np.add.at(probabilities, self.source, (1 - generating) * attention)
        return probabilities, attention, (h, c, context)


def plain_decode(model, line, **overrides):
    settings = replace(model.settings, **overrides)
    source, _ = model.vocabulary.extend(line.split()[: settings.max_source], copying=model.architecture.pointer)
    network, upstream = PlainNetwork(model, source), settings.coverage_rule == "upstream"
    coverage = network.attend(network.h, network.c, np.zeros(len(source))) * upstream
    live, results = [(0.0, [START], (network.h, network.c, np.zeros(2 * len(network.h)), coverage))], []
    for time in range(settings.max_steps):
        candidates = []
        for total, ids, state in live:
            probabilities, attention, following = network.step(ids[-1], *state)
            following = *following, state[-1] + attention * (time > 0 or not upstream)
            for word in np.argsort(-probabilities)[: min(2 * settings.beam, np.count_nonzero(probabilities))]:
                candidates.append((total + np.log(probabilities[word]), [*ids, int(word)], following))
        live = []
        for candidate in sorted(candidates, key=lambda candidate: -candidate[0]):
            if candidate[1][-1] != STOP:
                live.append(candidate)
            elif time >= settings.min_steps:
                results.append(candidate)
            if settings.beam in (len(live), len(results)):
                break
        if len(results) == settings.beam:
            break
    total, ids, _ = max(results or live, key=lambda result: result[0] / len(result[1]))
    return ids[1:], total / len(ids)


def assert_decodes_plainly(model, lines, device, **settings):
    for line, decoded in zip(lines, Decoder(model, device).decode(lines, **settings), strict=True):
        ids, score = plain_decode(model, line, **settings)
        assert (decoded.ids, decoded.score) == (ids, pytest.approx(score, abs=1e-4)), line


def fixture_models(shared, scratch, device):
    """Each outside checkpoint's decoder, manifest entry and reference decodes."""
    for folder in shared / "pointer/fixtures", shared / "pointer/fixtures/news":
        for name, entry in json.loads((folder / "manifest.json").read_bytes()).items():
            short = entry["vocab_words"] < entry["vocab_rows"]
            import_checkpoint(folder / name, folder / entry["vocab"], scratch / name, allow_short_vocab=short)
            decodes = folder / ("decodes.jsonl" if folder.name == "news" else name.replace(".pt", ".jsonl"))
            yield Decoder.load(scratch / name, device), entry, list(map(json.loads, decodes.read_bytes().splitlines()))


def assert_matches_fixture(decoder, rows):
    """The same ids and a score within 1e-4. Other ids are excused only where the reference was nearly tied."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple((f.name, row[f.name]) for f in fields(Settings) if row[f.name] is not None)].append(row)
    for settings, group in groups.items():
        for row, decoded in zip(group, decoder.decode([row["source"] for row in group], **dict(settings)), strict=True):
            margins = [row[name] for name in ("margin", "prune_margin") if row[name] is not None]
            if decoded.ids == row["output_ids"] or min(margins, default=1) >= 1e-4:
                assert (decoded.ids, decoded.words, decoded.finished) == (
                    row["output_ids"],
                    row["output"],
                    row["finished"],
                )
                assert decoded.score == pytest.approx(row["avg_log_prob"], abs=1e-4)
