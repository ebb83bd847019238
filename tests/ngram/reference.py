"""Slow, plain twins of the trainer and the scorer, and made-up text to run them on."""

import math
import random
import re
from collections import Counter, defaultdict

from lm.base.files import reading

RESERVED = ("<unk>", "<s>", "</s>")
_SYLLABLES = ["mẹ", "đi", "chợ", "mua", "rau", "hòa", "bình", "em", "bé", "ngủ", "nghiêng", "trường", "và", "của"]


def made_up_lines(seed, count, words=400, longest=12):
    """Sentences with a skewed vocabulary and stock phrases, so that every order has rare and common n-grams."""
    chance = random.Random(seed)
    spellings = ["_".join(chance.choices(_SYLLABLES, k=1 + number % 5)) + str(number % 7) for number in range(words)]
    weights = [1 / rank for rank in range(1, words + 1)]
    phrases = [chance.choices(spellings, weights, k=chance.choice([1, 1, 2, 4, 7])) for _ in range(words)]
    sentences = (chance.choices(phrases, weights, k=chance.randrange(longest // 2)) for _ in range(count))
    return [" ".join(word for phrase in sentence for word in phrase) for sentence in sentences]


def kneser_ney(lines, order, prune=(), allowed=None):
    """Each n-gram's log10 probability and back-off, by the equations of Heafield et al. (2013)."""
    thresholds = [*prune, *[max(prune, default=0)] * order]
    sentences = [[word for word in re.findall("[^\0\t\r\n ]+", line) if word not in RESERVED] for line in lines]
    ids = {word: number for number, word in enumerate(dict.fromkeys([*RESERVED, *(w for s in sentences for w in s)]))}
    raw = Counter()
    for words in sentences:
        marked = ("<s>", *words, "</s>")
        raw.update(
            marked[max(stop - order, 0) + cut : stop]
            for stop in range(2, len(marked) + 1)
            for cut in range(min(order, stop))
        )
    extensions = Counter(gram[1:] for gram in raw)
    adjusted = {gram: raw[gram] if len(gram) == order or gram[0] == "<s>" else extensions[gram] for gram in raw}
    adjusted |= {("<unk>",): 0, ("<s>",): 0}
    last = max(raw, key=lambda gram: [ids[word] for word in reversed(gram)])

    def is_kept(gram):
        is_allowed = allowed is None or all(word in allowed or word in RESERVED for word in gram)
        return (len(gram) == 1 and gram[0] in RESERVED) or (is_allowed and raw[gram] > thresholds[len(gram) - 1])

    probs, backoffs = {(): 1 / (sum(is_kept((word,)) for word in ids) - 1)}, {}
    for length in range(1, order + 1):
        grams = [gram for gram in adjusted if len(gram) == length]
        discounts = _discounts(Counter(raw[gram] if gram == last[-length:] else adjusted[gram] for gram in grams))
        by_context = defaultdict(list)
        for gram in grams:
            by_context[gram[:-1]].append(gram)
        for context, group in by_context.items():
            total = sum(adjusted[gram] for gram in group)
            own = {
                gram: (adjusted[gram] - discounts[min(adjusted[gram], 3)]) / total for gram in filter(is_kept, group)
            }
            backoffs[context] = 1 - sum(own.values())
            probs |= {gram: share + backoffs[context] * probs[gram[1:]] for gram, share in own.items()}
    probs[("<s>",)] = 1
    return {gram: (math.log10(prob), math.log10(backoffs.get(gram, 1))) for gram, prob in probs.items() if gram}


def _discounts(having):
    if having[1] and having[2] and having[3]:
        y = having[1] / (having[1] + 2 * having[2])
        discounts = [k - (k + 1) * y * having[k + 1] / having[k] for k in (1, 2, 3)]
        if min(discounts) > 1e-9:
            return [0, *discounts]
    return [0, 0.5, 1, 1.5]


def read_arpa(path):
    with reading(path) as stream:
        lines = stream.read().decode().split("\n")
    rows = [line.split("\t") for line in lines if "\t" in line]
    model = {tuple(row[1].split(" ")): (float(row[0]), float(row[2]) if row[2:] else 0.0) for row in rows}
    declared = [int(line.partition("=")[2]) for line in lines if line.startswith("ngram ")]
    assert declared == [sum(len(gram) == order for gram in model) for order in range(1, len(declared) + 1)]
    assert len(rows) == len(model)
    return model


def log_prob(model, context, word):
    if (*context, word) in model:
        return model[(*context, word)][0]
    return model.get(context, (0, 0))[1] + log_prob(model, context[1:], word)


def score(model, line):
    words = ("<s>", *(word if (word,) in model else "<unk>" for word in line.split()), "</s>")
    return sum(log_prob(model, words[max(at - 6, 0) : at], words[at]) for at in range(1, len(words)))


def assert_same_model(found, expected):
    assert found.keys() == expected.keys()
    assert max(abs(a - b) for gram in found for a, b in zip(found[gram], expected[gram], strict=True)) < 1e-5
