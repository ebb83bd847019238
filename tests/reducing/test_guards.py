import re
from collections import Counter
from pathlib import Path

import pytest

from native.guards.names import Rule
from reducer import Reducer
from reducer.guards.rulebook import rulebook
from reducer.training.examples import parse_marked
from reducer.views.explaining import rules_against


def objections(marked):
    """The strengths of the rules against cutting the words in square brackets, whatever the scores say."""
    return {rulebook()[rule].strength for rule in rules_against(marked.replace("[", "[-").replace("]", "-]"))}


@pytest.mark.parametrize("rule", Rule, ids=lambda rule: rule.name)
def test_each_rule_objects_to_its_example(rule):
    assert rule in rules_against(rulebook()[rule].example)


def test_explain_names_the_rule_against_a_cut(reduce, refusal):
    table = reduce("explain", "Người dân không đồng ý.").stdout
    assert re.search(r"(?m)^không +R +negation.* negation", table)
    assert rulebook()[Rule.NEGATION].why in table
    assert reduce("explain", "[-Hôm qua,-] trời mưa.").stdout.endswith("No rule objects.\n")
    assert "'đồng ý'" in refusal("explain", "Người dân đồng [-ý-].")
    assert "one sentence" in refusal("explain", " ")


@pytest.mark.parametrize(
    "marked",
    [
        "Người dân [không] đồng ý với phương án.",
        "Anh ấy không [đi học mà] ở nhà.",
        "Công ty [từ chối] trả lương.",
        "Giá xăng [có thể] tăng.",
        "Tỉnh [sẽ] xây cầu mới.",
        "[Nếu trời mưa,] trận đấu bị hoãn.",
        "Trận đấu bị hoãn [nếu trời mưa].",
        "Nếu trời mưa[, trận đấu bị hoãn].",
        "[Người dân cho rằng] nhà máy xả thải.",
        "Nhà máy xả thải[, theo lời người dân].",
        "Nhà máy xả thải[, một người dân khẳng định].",
        "Thông tin nhà máy xả thải ra sông [là bịa đặt].",
        "Họ đã tìm cách bán nhà [nhưng thất bại].",
        "Lũ cuốn trôi [hơn] 200 con bò.",
        "Tỉnh chi 85 [tỷ] đồng.",
        "Giá tăng [lên] 9.000 đồng.",
        "[Cựu] giám đốc ra tòa.",
        "[Con trai của] ông Lâm gây tai nạn.",
        "Bảo vệ [bị] hành hung.",
        "Thuốc không chỉ đắt [mà còn hiếm].",
        "[Người từng giúp] ông Lâm đã qua đời.",
        "Học sinh [dọn lớp, còn giáo viên] chấm bài.",
        "Thành phố là [một trong những] nơi nóng nhất.",
        "Khu chợ [sẽ bị] ngập.",
        "Ông ấy [được một người (đang bị điều tra)] tặng quà.",
        "[Đến năm 2050,] dân số đạt 110 triệu người.",
        "[Nhiều] học sinh bỏ học.",
        "Cây cầu do [huyện] quản lý.",
        "Mùa màng [đã mất trắng] nếu không có mưa.",
        "Hai nước chiếm 60% [dân số] thế giới.",
        "Huấn luyện viên [đội khách cáo buộc trọng tài chính] thiên vị chủ nhà.",
        "Tôi sẽ đãi cả nhà[, hễ mà tôi thi đỗ].",
        "Khách sẽ nhận nhà [khi trả hết tiền].",
        "Anh ta [bị coi là] kẻ trộm.",
        "Đội nhà chơi quá tệ[, một khán giả gào].",
        "[Ở trẻ dưới hai tuổi,] thuốc này gây co giật.",
        "Ở trẻ [dưới hai tuổi], thuốc này gây co giật.",
        "Họ làm việc tại [Huế].",
        "Ông Lâm (45 tuổi[)] ra tòa.",
        "Giá tăng 7,8[%].",
        "Anh định bắt đầu [từ đâu]?",
        "[Tại sao] em không ăn cơm?",
        "Nó có chịu nghe lời [đâu].",
        "Ai [cũng] biết chuyện đó.",
        "[Lúc nào] anh cũng đến muộn.",
    ],
)
def test_cuts_that_change_the_meaning_are_guarded(marked):
    assert objections(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "[Hôm qua,] người dân không đồng ý [với phương án].",
        "Nếu trời mưa [to], trận đấu [chiều nay] bị hoãn.",
        "[Theo báo cáo,] xuất khẩu tăng.",
        "[Công an cho biết] nghi phạm đã bỏ trốn.",
        "Ông Lâm [(45 tuổi)] ra tòa.",
        "Lũ cuốn trôi [hơn 200 con] bò.",
        "Doanh thu [của] công ty tăng.",
        "Không khí [rất] trong lành.",
        "Lan nấu cơm[, còn Minh không rửa bát].",
    ],
)
def test_harmless_cuts_are_allowed(marked):
    assert not objections(marked)


@pytest.mark.parametrize(("effort", "by_ratio"), [("auto", False), ("fast", False), ("auto", True)])
@pytest.mark.parametrize(
    ("name", "most"), [("meaning", 0.02), ("meaning-fresh", 0.06)]
)  # nothing was tuned on the last
def test_traps(cases, name, most, effort, by_ratio):
    """Saying nothing would break no trap, so the reductions must also use their room."""

    def holds(text, phrase):
        return re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.IGNORECASE)

    reducer, broken, used = Reducer.load(effort=effort), [], []
    for case in cases(name):
        for share in (0.7, 0.5, 0.35):
            limit = round(share * len(case["text"].split()))
            text = reducer.reduce_sentence(case["text"], **{"ratio": share} if by_ratio else {"max_words": limit}).text
            used.append(len(text.split()) / limit)
            for rule in case["rules"]:
                if all(holds(text, word) for word in rule["if"]) and not any(
                    holds(text, word) for word in rule["then"]
                ):
                    broken.append(text)
    assert min(used) > 0 and 0.8 < sum(used) / len(used) < 1.35
    assert len(broken) <= most * len(used), broken


@pytest.mark.parametrize("effort", ["fast", "best"])
def test_agreement_with_references_that_nothing_was_trained_on(effort):
    lines = (Path(__file__).parents[2] / "labels" / "spoken.txt").read_text(encoding="utf-8").splitlines()
    reducer, scores = Reducer.load(effort=effort), []
    for text, levels in map(parse_marked, lines[::40]):  # every twentieth line is held out
        wanted = re.findall(r"\w+", "".join(c for c, level in zip(text.lower(), levels, strict=True) if level in "03"))
        found = re.findall(r"\w+", reducer.reduce_sentence(text, max_words=max(len(wanted), 1)).text.lower())
        scores.append(2 * (Counter(found) & Counter(wanted)).total() / (len(found) + len(wanted)))
    assert sum(scores) / len(scores) > 0.72
