"""Sentences that make sense only with an earlier one: they point back, shorten a name, or go on with a quotation."""

import re
from collections.abc import Iterator

import numpy as np

from native.text import kinds
from reducer.articles.features import Articles, number_kinds
from reducer.text.composing import composed

_OPENERS = (
    "tuy nhiên|tuy vậy|tuy thế|nhưng|thế nhưng|song|vậy|thế là|thế mà|thế nên|dù vậy|dẫu vậy|mặc dù vậy|ngược lại|"
    "trái lại|mặt khác|(?:chính )?(?:vì|bởi|do|nhờ) (?:vậy|thế)|bởi|nên|cho nên|ngoài ra|hơn nữa|hơn thế|thậm chí|"
    "đồng thời|như vậy|như thế|không những thế|không chỉ vậy|cụ thể|chẳng hạn|ví dụ|tương tự|và|rồi|còn|riêng|cũng|"
    "kết quả,|hậu quả|nguyên nhân|lý do|cuối cùng|tiếp theo|tiếp đến|cùng lúc|cùng ngày|ngay lập tức|lập tức|"
    "thấy vậy|nghe vậy|thứ (?:hai|ba|tư) ?(?:là|:)|(?:hai|ba|bốn) là|cả hai|hai người|số còn lại|"
    "(?:tại|ở|từ|đến) đây|đây"
)
_TITLES = "ông|bà|anh|chị|cô|cậu"
_AFTER_A_BARE_TITLE = (
    "ấy|ta|đã|sẽ|đang|cũng|vẫn|còn|không|chưa|nói|cho|kể|từng|là|bị|được|có|phải|luôn|mới|lại|thường|bảo|chỉ|"
    "chia sẻ|khẳng định|nhấn mạnh|tâm sự|giải thích|đề nghị|nhận định|thừa nhận"
)
# Further into a sentence, these words mostly point at something in it.
_OPENING = re.compile(
    rf"\W*(?:(?i:{_OPENERS})(?!\w)|(?:[^\s,]+,? ){{0,5}}?(?i:đó|họ|nó|hắn)\b"
    rf"|(?:[^,]{{1,40}}, |Theo )?(?i:{_TITLES})(?:,| (?:{_AFTER_A_BARE_TITLE})\b)|(?:[^\s,]+,? ){{1,13}}?(?:này|ấy)\b)"
)
_ANYWHERE = re.compile(
    r"\b(?:(?:điều|việc|chuyện|vấn đề|con số|động thái|quyết định|tình trạng|thông tin) (?:này|đó|ấy|trên(?= ?[,.]))"
    r"|(?:nói|nêu|kể) trên|(?:số tiền|hành vi|sự việc|vụ việc|địa chỉ|địa điểm|nội dung) trên|cùng ngày)\b"
)
_LONGEST_QUOTATION = 8  # sentences; one that runs on for more has lost its closing mark


def points_back(sentence: str) -> bool:
    sentence = composed(sentence)
    return bool(_OPENING.match(sentence) or _ANYWHERE.search(sentence))


def find_short_names(articles: Articles) -> tuple[np.ndarray, np.ndarray]:
    """Each word that stands for a name given in full before, and the last word of that. Both index `articles.words`."""
    batch, words, sentence = articles.batch, articles.words, articles.sentence
    shape, opens = batch.words.shape[words], np.diff(sentence, prepend=-1) > 0
    is_name = ((shape == kinds.TITLE) & (~opens | (batch.tags[words] == kinds.NAME))) | (shape == kinds.CAPS)
    goes_on = is_name & np.roll(is_name, 1) & ~opens & (np.diff(words, prepend=-2) == 1)
    ends = np.flatnonzero(is_name & ~np.roll(goes_on, -1))
    in_full = goes_on[ends] | (articles.syllables[ends] > 1) | (batch.words.shape[words[ends] - 1] == kinds.OPEN)
    kind, firsts = number_kinds(batch.last_keys[words[ends]], articles.article[ends])
    first = firsts[kind]
    short = ~in_full & in_full[first] & (sentence[ends[first]] < sentence[ends])
    return ends[short], ends[first[short]]


def find_quotations(articles: Articles) -> Iterator[tuple[int, int]]:
    """The opening and closing marks of each, as words of the batch."""
    batch, opened = articles.batch, None
    marks = np.flatnonzero((batch.words.shape == kinds.OPEN_QUOTE) | (batch.words.shape == kinds.CLOSE_QUOTE))
    sentences = batch.bounds.searchsorted(marks, "right") - 1
    for mark, sentence in zip(marks.tolist(), sentences.tolist(), strict=True):
        if batch.words.shape[mark] == kinds.OPEN_QUOTE:
            opened = mark, sentence
        elif opened:
            same_text = batch.sentence_texts[sentence] == batch.sentence_texts[opened[1]]
            if same_text and sentence - opened[1] < _LONGEST_QUOTATION:
                yield opened[0], mark
            opened = None
