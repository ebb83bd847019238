"""What a reduction returns."""

from typing import Any, NamedTuple

STATUSES = ("ok", "fragment", "over", "foreign")
OK, FRAGMENT, OVER, FOREIGN = range(len(STATUSES))


class Sentence(NamedTuple):
    """Offsets count code points of the text that was reduced."""

    start: int
    end: int
    kept: list[tuple[int, int]]
    topic_words: int
    topic_words_kept: int
    status: str
    method: str


class Result(NamedTuple):
    text: str
    sentences: list[Sentence]

    @property
    def statuses(self) -> list[str]:
        return [sentence.status for sentence in self.sentences]

    def record(self) -> dict[str, Any]:
        """The fields that a JSONL record gains."""
        fields = Sentence._fields
        return {"reduced": self.text, "sentences": [dict(zip(fields, each, strict=True)) for each in self.sentences]}
