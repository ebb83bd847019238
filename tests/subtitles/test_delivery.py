"""Whole runs: ASS, conversions, folders, reports and checks, with ffmpeg as a second reader."""

import csv
import json
import shutil
import subprocess
from itertools import product
from pathlib import Path

import pysubs2
import pytest

FIT = "--max-cps", "17", "--effort", "fast"
WAIT = "Xin lỗi vì để cô chờ."
LONG = "Thật ra thì sáng mai cả nhà mình sẽ phải lên đường thật là sớm đấy nhé."
SRT = f"1\n00:00:01,000 --> 00:00:02,000\n{WAIT}\n\n2\n00:00:04,000 --> 00:00:05,000\n<i>Đi thôi</i> & về.\n"
VTT = "WEBVTT\n\n" + SRT.replace(",000", ".000").replace("&", "&amp;")
ASS = rf"""[Script Info]
; ghi chú
ScriptType: v4.00+

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, OutlineColour, BackColour, Bold, Italic
Style: Main,Arial,20,&H00FFFFFF,&H000000FF,&H00000000,&H00000000,0,0

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:01.00,0:00:02.00,Main,,0,0,0,,{WAIT}
Dialogue: 0,0:00:04.00,0:00:05.00,Main,,0,0,0,,{{\i1}}Đi thôi{{\i0}} & về.
"""
ASIDES = rf"""Comment: 0,0:00:02.00,0:00:03.00,Main,,0,0,0,,{LONG}
Dialogue: 1,0:00:02.00,0:00:03.00,Main,,0,0,0,,{{\pos(10,20)}}{LONG[:-1]}
Dialogue: 2,0:00:02.00,0:00:03.00,Main,,0,0,0,,{{\pos(10,20)\fs40}}{LONG}
Dialogue: 0,0:00:02.00,0:00:03.00,Signs,,0,0,0,,{LONG}
Dialogue: 0,0:00:12.00,0:00:13.00,OPvie,,0,0,0,,{LONG}
Dialogue: 0,0:00:14.00,0:00:15.00,InsertSong,,0,0,0,,{LONG}
Dialogue: 0,0:00:16.00,0:00:17.00,Main,,0,0,0,,{{\k20}}{LONG}
Dialogue: 0,0:00:18.00,0:00:19.00,Main,,0,0,0,Banner;5,{LONG}
Dialogue: 0,0:00:20.00,0:00:21.00,Main,,0,0,0,,{{\p1}}m 0 0 {"l 10 10 " * 2000}
"""
SAMPLES = {"srt": SRT, "vtt": VTT, "ass": ASS}


def save(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())
    return name


def table(name):
    with open(name, encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def ffmpeg_times(path):
    if not shutil.which("ffprobe"):
        pytest.skip("ffmpeg is absent")
    command = ["ffprobe", "-v", "error", "-show_entries", "packet=pts_time,duration_time", "-of", "json", path]
    packets = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["packets"]
    times = [(float(each["pts_time"]), float(each.get("duration_time", 0))) for each in packets]
    return [(start, round(start + seconds, 3)) for start, seconds in times]


def records(reduce, name):
    return list(map(json.loads, reduce(*FIT, "--format", "jsonl", name).stdout.splitlines()))


@pytest.mark.parametrize(
    ("format", "old", "new"), [("srt", "02,000", "02,236"), ("vtt", "02.000", "02.236"), ("ass", "02.00,", "02.24,")]
)
def test_a_fast_cue_stays_longer_and_loses_no_word(reduce, format, old, new):
    for text in SAMPLES[format], "\ufeff" + SAMPLES[format].replace("\n", "\r\n"):
        assert reduce(*FIT, save(f"a.{format}", text)).stdout_bytes == text.replace(old, new).encode()
        assert reduce(*FIT, stdin=text.encode()).stdout_bytes == text.replace(old, new).encode()
    assert "-->" not in SAMPLES[format] or old in reduce(*FIT, "--extend", "0", f"a.{format}").stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_needs_no_change_comes_back_byte_for_byte(reduce, encoding):
    Path("a.ass").write_bytes((ASS + ASIDES).encode(encoding))
    reduce("--max-cps", "25", "a.ass", "-o", "b.ass")
    assert Path("b.ass").read_bytes() == Path("a.ass").read_bytes()


def test_signs_songs_and_comments_are_left_and_are_no_neighbours(reduce):
    result = reduce(*FIT, "--max-risk", "1", save("a.ass", ASS + ASIDES))
    assert result.stdout == ASS.replace("02.00,", "02.24,") + ASIDES and "cue 3" not in result.stderr


def frames(text, count):
    return "".join(
        rf"Dialogue: 0,0:00:02.{10 + 4 * at},0:00:02.{14 + 4 * at},Lan,,0,0,0,,{{\pos({at},9)}}{text}" + "\n"
        for at in range(count)
    )


def test_speech_that_is_placed_is_a_neighbour_and_is_listed_once(reduce):
    text = ASS + frames(LONG, 10) + "Dialogue: 0,0:00:08.00,0:00:09.00,Lan,,0,0,0,,Ừ.\n"
    result = reduce(*FIT, "--max-risk", "1", save("a.ass", text), "--report", "r.csv")
    assert frames(LONG, 10) in result.stdout
    first, *others = table("r.csv")
    assert first["new_end"] == "00:00:02,010"
    assert [(row["cue"], row["action"], row["cps_before"]) for row in others] == [("3", "listed", "177.5")]


def test_the_frames_of_a_moving_line_become_one_cue(reduce):
    reduce("--ratio", "1", save("a.ass", ASS + frames("Bí mật", 10)), "-o", "b.srt")
    assert ffmpeg_times("b.srt") == [(1, 2), (2.1, 2.5), (4, 5)]


def test_a_backslash_opens_no_break_in_ass(reduce):
    reduce("--ratio", "1", save("a.srt", SRT.replace(WAIT, r"Mở C:\new.")), "-o", "b.ass")
    assert pysubs2.load("b.ass")[0].plaintext.replace("\u2060", "") == r"Mở C:\new."


@pytest.mark.parametrize("fields", ["TS,,0,0,0,,", r"Lan,,0,0,0,,{\pos(960,1000)}"])
def test_most_of_a_films_lines_are_dialogue_whatever_their_style_or_place(reduce, fields):
    events = [f"Dialogue: 0,1:{at // 3:02}:{at % 3}0.00,1:{at // 3:02}:{at % 3}1.20,{fields}" for at in range(120)]
    save("a.ass", ASS + "".join(f"{event}{at}. {WAIT}\n" for at, event in enumerate(events)))
    assert [record["actions"] for record in records(reduce, "a.ass")].count(["extended"]) == 121


def test_languages_that_alternate_are_counted_apart_and_never_mixed(reduce):
    lines = (
        "Thật ra thì tối nay anh sẽ phải\nActually I will have to stay\nở lại công ty làm việc.\nat the office tonight."
    )
    text = f"1\n00:00:01,000 --> 00:00:04,000\n{lines}\n"
    assert reduce(*FIT, stdin=text).stdout == text.replace("04,000", "04,177")
    result = reduce(*FIT, "--max-risk", "1", stdin=text.replace("04,000", "03,000"))
    assert result.stdout == text.replace("04,000", "03,500") and "still too fast, at 21.6" in result.stderr
    assert reduce("--max-words", "5", stdin=text).stdout == text


def test_captions_still_roll_where_one_copy_of_a_line_was_corrected(reduce):
    lines = [f"hôm nay cả nhà mình về quê lần thứ {at}" for at in range(10)]
    text = "".join(
        f"{at}\n00:0{at}:00,000 --> 00:0{at}:03,000\n{lines[at - 1]}\n{lines[at]}\n\n" for at in range(1, 10)
    ).replace("thứ 3\n\n", "thứ ba\n\n")
    result = reduce(*FIT, "--max-risk", "1", "--quiet", stdin=text)
    assert (result.stdout, result.stderr) == (text, "")
    shorter = reduce("--max-words", "5", stdin=text).stdout
    assert f"03,000\n{lines[3]}\n" in shorter and lines[4] not in shorter


def test_highlighting_that_pauses_between_words_is_one_subtitle(reduce):
    line = "Sáng mai cả nhà mình sẽ về quê."
    text = "".join(
        f"{at}\n00:00:0{at},000 --> 00:00:0{at},400\n{line.replace(word, f'<u>{word}</u>')}\n\n"
        for at, word in enumerate(line.split(), 1)
    )
    result = reduce(*FIT, "--max-risk", "1", "--quiet", stdin=text)
    assert (result.stdout, result.stderr) == (text, "")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("-Đi đâu đấy?", "-Đi chợ."),
        ("<i>- Đi đâu đấy?</i>", "<i>- Đi chợ.</i>"),
        ("- Đi đâu đấy?", "<i>- Đi chợ.</i>"),
        ("<v Lan>Đi đâu đấy?</v>", "<v Nam>Đi chợ.</v>"),
        ("Speaker 1: Đi đâu?", "Speaker 2: Chợ."),
    ],
)
def test_each_speaker_gets_a_line(reduce, first, second):
    times = "WEBVTT\n\n00:01.000 --> 00:05.000\n"
    assert reduce(*FIT, stdin=f"{times}{first} {second}\n").stdout == f"{times}{first}\n{second}\n"


@pytest.mark.parametrize("label", ["SPEAKER_01", "Speaker A |", "Người dẫn chương trình:"])
def test_a_label_in_any_form_is_never_cut(reduce, label):
    result = reduce(*FIT, "--max-risk", "1", stdin=f"1\n00:00:01,000 --> 00:00:04,500\n{label} {LONG}\n")
    assert any(f"\n{label}{space}" in result.stdout for space in " \n")
    assert len(result.stdout.split()) < 4 + len(f"{label} {LONG}".split())


def test_a_reading_above_a_word_is_not_counted(reduce):
    save("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nChữ <ruby>漢<rt>đọc là chữ Hán</rt></ruby> này.\n")
    assert [(each["text"], each["actions"]) for each in records(reduce, "a.vtt")] == [("Chữ 漢 này.", [])]


def test_a_line_does_not_open_with_a_word_that_trails(reduce):
    text = "1\n00:00:01,000 --> 00:00:09,000\nVùng trời bên trên khu vực này cần được kiểm soát thật kỹ.\n"
    assert "khu vực này\n" in reduce(*FIT, stdin=text).stdout


def test_an_events_tags_and_signs_stay_as_written_when_it_is_cut(reduce):
    text = r"{\an8\c&H00FF00&}{sửa. - sau\Nnhé}" + LONG.replace("lên đường", r"{\b1}lên đường{\b0} <i>")
    line = reduce(
        *FIT,
        "--max-risk",
        "1",
        "--keep",
        "đường <i>",
        save("a.ass", ASS.replace(WAIT, "Đi.") + "Dialogue: 0,0:00:11.00,0:00:13.80,Main,,0,0,0,," + text),
    ).stdout.splitlines()[-1]
    assert line.startswith(r"Dialogue: 0,0:00:11.00,0:00:14.30,Main,,0,0,0,,{\an8\c&H00FF00&}{sửa. - sau\Nnhé}")
    assert line.count(r"\N") == 2 and r"{\b1}lên đường{\b0}" in line and "<i>" in line and "&#" not in line


def test_the_fields_of_ssa_are_read_in_the_order_of_its_format(reduce):
    text = (
        f"[Script Info]\n[Events]\nFormat: Marked, End, Start, Text\nDialogue: Marked=0,0:00:02.00,0:00:01.00,{WAIT}\n"
    )
    assert reduce(*FIT, save("a.ssa", text)).stdout == text.replace("02.00", "02.24")


@pytest.mark.parametrize(("source", "target"), list(product(SAMPLES, [*SAMPLES, "ssa"])))
def test_the_outputs_suffix_converts(reduce, source, target):
    result = reduce(*FIT, save(f"a.{source}", SAMPLES[source]), "-o", f"b.{target}")
    assert ("loses any" in result.stderr) == (source != target)
    assert [record["text"] for record in records(reduce, f"b.{target}")] == [WAIT, "Đi thôi & về."]
    assert ("{\\i1}Đi thôi{\\i0}" if target in ("ass", "ssa") else "<i>Đi thôi</i>") in Path(f"b.{target}").read_text(
        "utf-8"
    )
    assert reduce("--check", *FIT, f"b.{target}").exit_code == 0
    assert ffmpeg_times(f"b.{target}") == [(1, 2.24 if {source, target} & {"ass", "ssa"} else 2.236), (4, 5)]


@pytest.mark.parametrize(
    "text",
    [
        "1\n-00:00:00,200 --> 00:00:03,500\nThành tích của anh ấy là\n2:01:39,5 ở Berlin.\n",
        "1\n0:00:06.5 --> 0:00:09.25\nThành tích của anh ấy là\n2:01:39,5 ở Berlin.\n",
    ],
)
def test_odd_times_are_read_as_ffmpeg_reads_them(reduce, text):
    (record,) = records(reduce, save("a.srt", text))
    assert record["text"].endswith("là 2:01:39,5 ở Berlin.")
    assert [(record["start"], record["end"])] == ffmpeg_times("a.srt")


def test_srt_without_hours(reduce):
    (record,) = records(reduce, save("a.srt", f"1\n00:01,000 --> 00:03,500\n{LONG}\n"))
    assert (record["start"], record["end"]) == (1, 3.5)
    assert "00:01,000 --> 00:04,000\n" in reduce(*FIT, "a.srt").stdout


def test_webvtt_shows_braces_and_only_an_empty_line_ends_a_cue(reduce):
    note = "{Chú thích: đây là một món ăn rất nổi tiếng ở Hàn Quốc}"
    text = f"WEBVTT\n\n00:01.000 --> 00:02.500\n{note}\n \nĂn đi.\n\nNOTE cần soát lại\n00:00:21.000 sai tên\n"
    (record,) = records(reduce, save("a.vtt", text))
    assert (record["text"].split(), record["status"]) == ([*note.split(), "Ăn", "đi."], "over")
    assert reduce(*FIT, "a.vtt").stdout == text.replace("02.500", "03.000")


def test_text_that_webvtt_does_not_show_is_named(reduce):
    text = f"WEBVTT\n\n00:00:01.000 --> 00:00:03.000\n\n{LONG}\n"
    result = reduce(*FIT, "--quiet", save("a.vtt", text))
    assert result.stdout == text and "a.vtt line 5: players do not show" in result.stderr


def test_a_report_has_a_row_for_each_cue_that_changed_or_is_listed(reduce):
    save("a.srt", SRT + "\n3\n00:00:09,000 --> 00:00:09,100\n=SUM(A1:A9)+SUM(B1:B9)\n")
    reduce(*FIT, "a.srt", "-o", "b.srt", "--report", "r.csv")
    first, last = table("r.csv")
    times = ["00:00:01,000", "00:00:02,000", "00:00:02,236"]
    assert list(first.values()) == ["a.srt", "1", *times, "21.0", "17.0", "extended", WAIT, WAIT, "0.0000", ""]
    assert last["action"] == "extended listed" and last["text_after"].startswith("'=")


def test_a_check_lists_what_breaks_the_limits_and_changes_nothing(reduce):
    result = reduce(*FIT, "--check", save("a.srt", SRT), "--report", "r.csv")
    assert (result.exit_code, result.stdout) == (1, "a.srt line 2, cue 1: too fast, at 21.0 characters a second\n")
    assert [row["action"] for row in table("r.csv")] == ["listed"]
    assert reduce("--check", "--max-cps", "21", ".").exit_code == 0
    assert "2 line(s) of 10" in reduce("--check", "--line-width", "10", "a.srt").stdout


def test_a_season_is_written_file_by_file_and_a_bad_one_stops_no_other(reduce):
    names = [save(f"in/{format}/a.{format}", text) for format, text in SAMPLES.items()]
    save("in/bad.srt", "Chỉ có lời thoại.")
    save("in/notes.txt", LONG)
    result = reduce(*FIT, "in", "-o", "out", "-j", "2", "--report", "out/r.csv")
    assert result.exit_code == 1 and "bad.srt: has no line of times" in result.stderr
    assert [Path("out", name[3:]).read_bytes() for name in names] == [reduce(*FIT, name).stdout_bytes for name in names]
    assert len(table("out/r.csv")) == 3 and len(list(Path("out").rglob("*.*"))) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in -o in", "is both an input and the output"),
        ("in", "name one with -o"),
        ("in/a.srt in/b/a.srt -o out", "would both be written"),
        ("in/a.srt --report r.xlsx", "a report is CSV"),
        ("in/a.srt --check -o b.srt", "--output does not go with --check"),
        ("in/a.srt --extend -1", "--extend must be"),
    ],
)
def test_a_run_that_cannot_be_done_writes_nothing(refusal, arguments, message):
    save("in/a.srt", SRT), save("in/b/a.srt", SRT)
    assert message in refusal(*FIT, *arguments.split())
    assert list(Path().iterdir()) == [Path("in")]


def test_in_real_files_only_the_reported_cues_change(reduce, shared):
    folder = shared / "data" / "subtitles"
    names = ["anime-kaguya3-12.ass", "anime-kusuriya-03.srt", "lecture-clacks.srt"]
    reduce(*FIT, *(str(folder / name) for name in names), "-o", "out", "--report", "r.csv")
    for name in names:
        before, after = (
            [cue for cue in pysubs2.load(path / name) if not cue.is_comment] for path in (folder, Path("out"))
        )
        changed = {str(at) for at, (old, new) in enumerate(zip(before, after, strict=True), 1) if not old.equals(new)}
        rows = [row for row in table("r.csv") if row["file"].endswith(name) and row["action"] != "listed"]
        assert changed == {row["cue"] for row in rows} != set()
        assert len(ffmpeg_times(f"out/{name}")) == len(ffmpeg_times(folder / name))
