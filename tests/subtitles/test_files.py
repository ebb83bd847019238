import json
import unicodedata
from pathlib import Path

import pytest

LONG = "Thật ra thì sáng mai cả nhà mình\nsẽ phải lên đường thật là sớm đấy nhé."
CUT = "--max-cps", "17", "--extend", "0", "--max-risk", "1", "--effort", "fast"
SRT = """7
00:00:01,000 --> 00:00:02,000

12
00:00:03,000 --> 00:00:05,500  X1:40 X2:600 Y1:20 Y2:50
{{\\an8}}<i>{0}</i>

3
0:00:06.5 --> 0:00:09.0
Đi  thôi. \n
4
00:00:10,000 --> 00:00:12,500
{0}
"""
VTT = """WEBVTT - Tập 1
Language: vi

STYLE
::cue {{ color: yellow }}

NOTE chưa soát

00:01.000 --> 00:02.000

mở đầu
00:03.000 --> 00:05.500 line:10%  align:start
<v Lan>{0}</v>

NOTE hết cảnh

01:00:10.000 --> 01:00:12.500
{0}
"""


@pytest.fixture
def short(reducers):
    text = reducers["viterbi"].reduce_cues([(0, 2.5, LONG)], max_cps=17, max_risk=1)[0].text
    assert len(text.replace("\n", "")) <= 42
    return text


@pytest.mark.parametrize(("name", "template"), [("a.srt", SRT), ("a.vtt", VTT), ("a.txt", SRT), ("A.SRT", VTT)])
@pytest.mark.parametrize("form", ["plain", "crlf", "cr", "unended", "nfd", "utf-8-sig", "utf-16"])
def test_nothing_changes_but_the_text_of_fast_cues(reduce, short, name, template, form):
    change = {
        "crlf": lambda text: text.replace("\n", "\r\n"),
        "cr": lambda text: text.replace("\n", "\r"),
        "unended": str.rstrip,
        "nfd": lambda text: unicodedata.normalize("NFD", text),
    }.get(form, str)
    marked = form.startswith("utf")
    Path(name).write_bytes(change(template.format(LONG)).encode(form if marked else "utf-8"))
    assert "2 shortened" in reduce(*CUT, name, "-o", "out").stderr
    assert Path("out").read_bytes() == change(template.format(short)).encode("utf-8-sig" if marked else "utf-8")


def test_piped_subtitles_are_known_by_their_opening(reduce, short):
    assert reduce(*CUT, stdin=SRT.format(LONG)).stdout == SRT.format(short)
    assert reduce("--ratio", "1", stdin=VTT.format(LONG)).stdout == VTT.format(LONG)


def test_cues_without_numbers_or_blank_lines(reduce, short):
    times = "00:00:01,000 --> 00:00:03,500\n"
    for template in f"{times}{{0}}\n\n{times}{{0}}", f"Phim\n\n1\n{times}{{0}}\n2\n{times}{{0}}\n\n\n3\n":
        Path("a.srt").write_text(template.format(LONG), encoding="utf-8")
        assert reduce(*CUT, "a.srt").stdout == template.format(short)


def test_other_formats_have_a_line_for_each_cue(reduce, short):
    short = short.replace("\n", " ")
    Path("a.srt").write_text(SRT.format(LONG), encoding="utf-8")
    assert reduce(*CUT, "--format", "text", "a.srt").stdout.splitlines() == [
        "",
        short,
        "Đi  thôi. ",
        short,
    ]
    record = json.loads(reduce(*CUT, "--format", "jsonl", "a.srt").stdout.splitlines()[1])
    assert [record[field] for field in ("cue", "start", "end", "reduced", "status")] == ["12", 3, 5.5, short, "ok"]
    assert "[-" in reduce(*CUT, "--format", "diff", "a.srt").stdout.splitlines()[1]
    assert reduce("segment", "a.srt").stdout.splitlines()[1] == "Đi thôi ."


def test_cues_that_are_still_too_fast_are_listed(reduce):
    result = reduce("--max-cps", "1", "--quiet", stdin=SRT.format("Đừng."))
    assert result.exit_code == 0
    assert "standard input line 9, cue 3: still too fast, at " in result.stderr


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.srt", SRT.replace("00:00:10,000", "00:0O:10,000"), "a.srt line 13: cannot read these times"),
        ("a.srt", SRT.replace("00:00:01,000", "00:01"), "a.srt line 2: cannot read these times"),
        ("a.srt", SRT.replace("10,000 -->", "10,000 –"), "a.srt line 13: cannot read these times"),
        ("a.vtt", VTT.replace("00:03.000", "00:03,000"), "a.vtt line 12: cannot read these times"),
        ("a.vtt", VTT.replace("01:00:12.500", "01:00"), "a.vtt line 17: cannot read these times"),
        ("a.vtt", VTT.replace("00:03.000", "00:63.000"), "a.vtt line 12: cannot read these times"),
        ("a.srt", SRT.replace("\n\n4\n", "\n"), "a.srt line 11: cannot read these times, or no blank line"),
        ("a.srt", "Chỉ có lời thoại.", "a.srt: has no line of times"),
        ("a.srt", SRT + "a" * 10_000, "a.srt line 13: a cue may have at most"),
        ("a.txt", "Chỉ có lời thoại.", "--max-cps is for SRT, WebVTT or ASS"),
        ("a.ass", "[Script Info]", "a.ass: has no [Events] section"),
        ("a.ass", "[Events]\nDialogue: 0,0:00:01.00,0:00:02.00,Main", "a.ass line 2: expected 10 fields, found 4"),
        ("a.ass", "[Events]\nDialogue: 0,0:00:0l.00,0:00:02.00,Main,,0,0,0,,Đi.", "a.ass line 2: cannot read these"),
        ("a.sbv", "0:00:01.000,0:00:02.000", "save them as SRT"),
    ],
)
def test_a_faulty_file_gets_one_line_and_no_output(refusal, name, content, message):
    Path(name).write_text(content, encoding="utf-8")
    assert message in refusal("--max-cps", "17", name, "-o", "out")
    assert list(Path().iterdir()) == [Path(name)]


def test_two_files_are_not_run_together(reduce, refusal):
    for name in "a.srt", "b.srt":
        Path(name).write_text(SRT.format(LONG), encoding="utf-8")
    assert "one at a time" in refusal("a.srt", "b.srt")
    assert reduce("a.srt", "b.srt", "--format", "text").stdout == 2 * reduce("a.srt", "--format", "text").stdout


@pytest.mark.parametrize(
    "template",
    [
        "WEBVTT\n\n1\n00:01.000 --> 00:03.500\n{0}\n2\n00:11.000 --> 00:13.000\nĐi.\n",
        "1\n00:00:01,000 --> 00:00:02,000\nĐi.\n\n\ufeff1\n00:00:11,000 --> 00:00:13,500\n{0}\n",
    ],
)
def test_a_missing_blank_line_or_a_second_byte_order_mark_does_no_harm(reduce, short, template):
    assert reduce(*CUT, stdin=template.format(LONG)).stdout == template.format(short)


def test_a_blank_line_inside_an_srt_cue_hides_nothing(reduce, short):
    assert reduce(*CUT, stdin=SRT.format(LONG.replace("\n", "\n\n"))).stdout == SRT.format(short)
