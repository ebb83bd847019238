"""The guards of a batch."""

import functools
import tomllib
from pathlib import Path

import numpy as np

from native.guards import cues as cue_kinds
from native.guards.cues import UNFINISHED, Lexicon, mark_cues
from native.guards.names import OFF
from native.guards.rules import apply_rules
from native.guards.sentence import Guards
from native.hashing import build_table
from reducer.guards.rulebook import usual_strengths
from reducer.text.analysis import Batch
from reducer.text.tables import keys_of, tables

_PHRASES = Path(__file__).with_name("phrases.toml")


@functools.cache
def _lexicon() -> Lexicon:
    kinds: dict[str, int] = {}
    for name, phrases in tomllib.loads(_PHRASES.read_text(encoding="utf-8")).items():
        for phrase in (" ".join(phrase.split()) for phrase in phrases.split(",")):
            kinds[phrase] = kinds.get(phrase, 0) | getattr(cue_kinds, name.upper())
    for phrase in list(kinds):
        while phrase := phrase.rpartition(" ")[0]:
            kinds.setdefault(phrase, UNFINISHED)
    return Lexicon(build_table(keys_of(list(kinds))), np.array(list(kinds.values())), tables().spelling.traits)


def find_cues(batch: Batch, bounds: np.ndarray) -> np.ndarray:
    cues = np.empty(len(batch.words.key), np.int64)
    mark_cues(_lexicon(), batch.tokens.key, batch.word_tokens, batch.words, batch.tags, bounds, cues)
    return cues


def find_guards(batch: Batch, bounds: np.ndarray, cues: np.ndarray, strengths: np.ndarray | None = None) -> Guards:
    """The constraints on each run of words in `bounds`. `strengths` replaces those of `rules.toml`."""
    count, strengths = len(cues), usual_strengths() if strengths is None else strengths
    guards = Guards._make([*np.empty((2, OFF, count), np.int64), *np.zeros((2, count), np.bool_), strengths])
    apply_rules(batch.points, batch.words, batch.tags, batch.is_predicate, cues, bounds, guards, np.empty_like(cues))
    return guards
