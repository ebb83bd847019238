"""Wordings that surely point back at an earlier sentence."""

import re

_OPENERS = (
    "tuy nhiên|tuy vậy|tuy thế|nhưng|thế nhưng|song|vậy|thế là|thế mà|thế nên|dù vậy|dẫu vậy|mặc dù vậy|ngược lại|"
    "trái lại|mặt khác|(?:chính )?(?:vì|bởi|do|nhờ) (?:vậy|thế)|bởi|nên|cho nên|ngoài ra|hơn nữa|hơn thế|thậm chí|"
    "đồng thời|như vậy|như thế|không những thế|không chỉ vậy|cụ thể|chẳng hạn|ví dụ|tương tự|và|rồi|còn|riêng|cũng|"
    "kết quả,|hậu quả|nguyên nhân|lý do|cuối cùng|tiếp theo|tiếp đến|cùng lúc|cùng ngày|ngay lập tức|lập tức|"
    "thấy vậy|nghe vậy|thứ (?:hai|ba|tư) ?(?:là|:)|(?:hai|ba|bốn) là|cả hai|hai người|số còn lại|"
    "(?:tại|ở|từ|đến) đây|đây|hoặc|hay là|(?:có )?nghĩa là|tức là|nói cách khác|lần (?:thứ \\w+|này)|ngay trong đêm|"
    "được hỏi|đáp lại|đổi lại|bù lại|nếu không,|tóm lại|kế đến|kế tiếp|lặp lại|sở dĩ|vâng|đúng vậy|không,|chúng(?! t)"
)
TITLES = "ông|bà|anh|chị|cô|cậu"
_AFTER_A_BARE_TITLE = (
    "ấy|ta|đã|sẽ|đang|cũng|vẫn|còn|không|chưa|nói|cho|kể|từng|là|bị|được|có|phải|luôn|mới|lại|thường|bảo|chỉ|"
    "chia sẻ|khẳng định|nhấn mạnh|tâm sự|giải thích|đề nghị|nhận định|thừa nhận|nêu|cảnh báo|kêu gọi|tiết lộ|"
    "tuyên bố|phân tích|yêu cầu|bày tỏ|đồng thời|hy vọng|khai|nhớ|muốn"
)
_NOT_ITSELF = "(?<!phần )(?<!chương )(?<!bài )(?<!bài viết )(?<!mục )"
# Further into a sentence, these words mostly point at something in it.
_OPENING = re.compile(
    rf"\W*(?:(?i:{_OPENERS})(?!\w)|(?:[^\s,]+,? ){{0,5}}?(?i:đó|họ|nó|hắn)\b"
    rf"|(?:[^,]{{1,40}}, |Theo )?(?i:{TITLES})(?:,| (?:{_AFTER_A_BARE_TITLE})\b)"
    rf"|(?:[^\s,]+,? ){{1,13}}?{_NOT_ITSELF}(?:này|ấy)\b)"
)
_ANYWHERE = re.compile(
    r"\b(?:(?:điều|việc|chuyện|vấn đề|con số|động thái|quyết định|tình trạng|thông tin) (?:này|đó|ấy)"
    r"|(?:nói|nêu|kể|như) trên|(?:số tiền|hành vi|sự việc|vụ việc|địa chỉ|địa điểm|nội dung) trên|cùng ngày"
    r"|(?:tại|ở|nơi) đây|trên(?= ?[,.]| (?:được|đã|sẽ|là|cũng|đều|không|cho|do|của|bị)\b))\b"
)


def points_back(sentence: str) -> bool:
    return bool(_OPENING.match(sentence) or _ANYWHERE.search(sentence))
