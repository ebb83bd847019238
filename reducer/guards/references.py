"""Sentences that point back, and so make sense only after the one before."""

import re
import unicodedata

_OPENERS = (
    "tuy nhiên|tuy vậy|nhưng|thế nhưng|song|vậy mà|dù vậy|dẫu vậy|ngược lại|trái lại|vì vậy|vì thế|bởi vậy|bởi thế|"
    "do đó|do vậy|nhờ đó|nhờ vậy|từ đó|qua đó|theo đó|sau đó|trước đó|khi đó|lúc đó|tại đây|trong đó|trong khi đó|"
    "bên cạnh đó|cùng với đó|ngoài ra|hơn nữa|thêm vào đó|đồng thời|như vậy|như thế|cụ thể|chẳng hạn|ví dụ|tương tự|"
    "đây|đó|họ|nó|hắn"
)
_TITLES = "Ông|Bà|Anh|Chị|Cô|Cậu"
_AFTER_A_BARE_TITLE = "ấy|ta|đã|sẽ|đang|cũng|vẫn|còn|không|chưa|nói|cho|kể|từng|là|bị|được|chia sẻ|khẳng định|nhấn mạnh"
_POINTS_BACK = re.compile(
    rf"^\W*(?:(?i:{_OPENERS})|(?:{_TITLES}) (?:{_AFTER_A_BARE_TITLE}))\b"
    r"|(?i:\b(?:điều|việc|chuyện|vấn đề|con số|động thái|quyết định|tình trạng) (?:này|đó|ấy)|\b(?:nói|nêu|kể) trên)\b"
)


def points_back(sentence: str) -> bool:
    return bool(_POINTS_BACK.search(unicodedata.normalize("NFC", sentence)))
