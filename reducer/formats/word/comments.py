"""Comments that lead an editor to the doubtful cuts."""

from collections.abc import Sequence
from functools import cached_property

from reducer.formats.word.markup import Element, attribute, make, qualified, text_element
from reducer.formats.word.package import Package
from reducer.formats.word.revisions import Reviser
from reducer.result import Sentence

# In Vietnamese and in English, by the sentence's status or else by its doubt.
_WORDINGS = {
    "grammar": ("Cắt chỗ này có thể làm câu sai ngữ pháp.", "This cut may break the sentence's grammar."),
    "meaning": ("Cắt chỗ này có thể làm đổi nghĩa của câu.", "This cut may change what the sentence says."),
    "fragment": (
        "Giới hạn quá ngắn nên phần còn lại không thành câu.",
        "The limit leaves only a phrase, not a sentence.",
    ),
    "over": ("Đã cắt nhưng vẫn dài hơn giới hạn.", "Even after these cuts, the text is over the limit."),
}
STRANDED = (
    "Phần có chú thích đã bị cắt, nhưng chú thích vẫn còn: hãy xóa hoặc chuyển nó đi.",
    "The words that a note refers to are cut, but the note stays: delete it or move it.",
)
_LANGUAGES = ("vi-VN", "en-GB")


def wording(sentence: Sentence) -> Sequence[str]:
    """Nothing for a sentence that is not in doubt."""
    return _WORDINGS.get((sentence.doubt or "meaning") if sentence.status == "doubtful" else sentence.status, ())


class Commenter:
    def __init__(self, package: Package, reviser: Reviser) -> None:
        self._package, self._reviser = package, reviser

    @cached_property
    def _part(self) -> Element:
        return self._package.edit(next(self._package.related("comments"), None) or self._package.add("comments"))

    def add(self, changes: Sequence[Element], lines: Sequence[str]) -> None:
        """Its marks stand outside the changes, so that it outlasts their being accepted."""
        like = changes[0]
        comment = self._reviser.annotation(like, "comment")
        comment.set(qualified(like, "initials"), "R")
        for line, language in zip(lines, _LANGUAGES, strict=True):
            run = make(like, "r", make(like, "rPr", make(like, "lang", val=language)), text_element(like, line))
            comment.append(make(like, "p", run))
        comment[0].insert(0, make(like, "r", make(like, "annotationRef")))
        self._part.append(comment)
        number = attribute(comment, "id")
        changes[0].addprevious(make(like, "commentRangeStart", id=number))
        changes[-1].addnext(make(like, "r", make(like, "commentReference", id=number)))
        changes[-1].addnext(make(like, "commentRangeEnd", id=number))
