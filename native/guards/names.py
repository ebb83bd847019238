"""The rules' names and strengths. `reducer/guards/rules.toml` gives each its strength, its reason and an example."""

from enum import IntEnum, auto

# A hard rule is never broken. A network that knows hazards may break a firm one at a high price, and a soft one at a
# low one. For every other scorer, all three bind.
HARD, FIRM, SOFT, OFF = range(4)


class Rule(IntEnum):
    ENDING = 0
    PUNCTUATION = auto()
    WELD = auto()
    ABBREVIATION = auto()
    BRACKETS = auto()
    SHORT_QUOTE = auto()
    STRANDED_LINK = auto()
    NUMBER = auto()
    LABEL = auto()
    COUNTED = auto()
    CUE_PHRASE = auto()
    QUALIFIER = auto()
    NAME = auto()
    RANK = auto()
    RELATION = auto()
    QUANTIFIER = auto()
    OWNER = auto()
    LINK = auto()
    OPINION = auto()
    NEGATION = auto()
    FRAME = auto()
    PURPOSE = auto()
    PASSIVE = auto()
    PAIR = auto()
    GROUP = auto()
    CONDITION = auto()
    TRAILING_CONDITION = auto()
    VERDICT = auto()
    SOURCE = auto()
    TRAILING_SPEAKER = auto()
    SUBJECT = auto()
    EVERYBODY = auto()
    QUESTION = auto()
