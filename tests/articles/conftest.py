import pytest

TITLE = "Bến Lở có cầu mới sau mười năm chờ đợi"
SECTIONS = {
    TITLE: [
        "Sáng 12/3, tỉnh Hà Tân đã khánh thành cầu Bến Lở bắc qua sông Mây, nối hai huyện nghèo nhất của tỉnh. "
        "Công trình dài gần 900 mét, có tổng vốn đầu tư hơn 400 tỷ đồng từ ngân sách địa phương.",
        "Ông Trần Văn Khoát, giám đốc ban quản lý dự án, cho biết cây cầu được hoàn thành sớm hơn kế hoạch ba tháng. "
        "Tuy nhiên, đường dẫn ở bờ nam vẫn chưa được trải nhựa vì còn vướng mặt bằng của sáu hộ dân.",
        'Ông Khoát nói: "Chúng tôi đã làm việc suốt cả mùa mưa năm ngoái. Không một công nhân nào bị thương trên '
        'công trường. Phần đường còn lại sẽ xong trước tháng sáu".',
    ],
    "Hết cảnh chờ đò": [
        "Người dân hai bên sông Mây lâu nay phải đi đò ngang hoặc chạy vòng gần 30 cây số để sang bờ bên kia. "
        "Điều này khiến nhiều học sinh phải nghỉ học vào những ngày nước lớn.",
        "Trường tiểu học Bến Lở hiện có hơn 200 học sinh sống ở bên kia sông. "
        "Các em thường phải dậy từ năm giờ sáng để kịp chuyến đò đầu tiên trong ngày.",
    ],
    "Nông sản sẽ đi xa hơn": [
        "Sở Công Thương dự báo chi phí vận chuyển nông sản của hai huyện sẽ giảm khoảng một phần ba trong năm nay. "
        "Ngoài ra, hai doanh nghiệp chế biến trái cây đã xin thuê đất để xây nhà máy ở gần chân cầu.",
        "Tỉnh Hà Tân đang chuẩn bị xây thêm hai cây cầu qua sông Mây trong năm năm tới. "
        "Họ hy vọng sẽ xoá được toàn bộ các bến đò ngang trên địa bàn trước năm 2035.",
    ],
}


@pytest.fixture(scope="session")
def sections():
    return SECTIONS


@pytest.fixture(scope="session")
def article():
    return "\n\n".join(line for heading, own in SECTIONS.items() for line in (heading, *own)) + "\n"


@pytest.fixture(scope="session")
def cut(reducers):
    return lambda text, **options: reducers["viterbi"].reduce(text, per="document", **options)
