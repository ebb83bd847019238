"""What the page writes is what Python writes."""

import csv
import io
import json
import random
import textwrap
from pathlib import Path

import docx
import numpy as np
import openpyxl
import pytest

from native.network.head import DOUBT
from native.text.kinds import COMMA
from reducer.budget import Budget
from reducer.formats.subrip import read_srt
from reducer.prose.reading import Reading
from reducer.prose.weaving import find_cells
from reducer.subtitles.cues import Screen
from reducer.subtitles.layout import lay_out, tie
from reducer.subtitles.markup import as_written, shown
from reducer.subtitles.passages import find_passages
from reducer.task import Task
from reducer.text.analysis import analyse
from reducer.text.rebuilding import Selection, tidied

EXAMPLES = Path(__file__).parents[2] / "examples"
LINES = [
    *(EXAMPLES / "news.txt").read_text(encoding="utf-8").splitlines(),
    "🌧️ Hôm qua, ông Nam (45 tuổi, quê Huế) nói: “Trời mưa rất to. Chúng tôi đã phải ở nhà cả ngày.”  Sau đó, ông về.",
    "  - Theo kế hoạch, iPhone mới sẽ được bán ở Hà Nội, Huế, v.v. vào đầu tháng sau.  ",
    'Thật ra thì, = là dấu "bằng" mà các em học sinh vẫn thường dùng; còn @ thì không.',
    "",
    "Hôm nay, các em học sinh lớp một của trường\tsẽ được nghỉ thêm hai ngày vì trời rét đậm.",
    "Theo thông báo mới nhất của sở giáo dục thành phố, tất cả các trường tiểu",
    "học trong khu vực nội thành sẽ cho học sinh nghỉ từ sáng mai cho đến hết",
    "tuần này.",
    "",
    "Xin chào {name}, hôm nay bạn <b>đã có thêm</b> %d tin nhắn mới từ &ocirc;ng chủ của cửa hàng.",
]
MARKDOWN = """# Tin buổi sáng hôm nay ở thành phố

Hôm qua, **giá vàng trong nước** đã tăng *rất mạnh*, theo [báo cáo mới](http://a.vn/x_y) của `ngân hàng`.[^1] Tuy vậy,
nhiều người dân ở thành phố vẫn tiếp tục xếp hàng từ sáng sớm để chờ mua, 2. là con số đáng chú ý.

- Theo các chuyên gia, thị trường có thể sẽ còn biến động rất mạnh trong tuần tới.
- Ngoài ra, &ocirc;ng Nam cho biết cửa hàng đã bán hết vàng nhẫn.

> Trong khi đó, giá bạc gần như không thay đổi so với tuần trước.

```
x = 1
```

[^1]: Số liệu này được lấy từ bản tin buổi sáng của ngân hàng.
"""
HTML = """<!DOCTYPE html><title>Tin</title><script>let a = "<p>";</script>
<h1>Tin buổi sáng hôm nay ở thành phố</h1>
<p>Hôm qua, <b>giá vàng <i>trong nước</i></b> đã tăng rất mạnh,<br> theo <a href="http://a.vn">báo cáo mới</a> của ngân
hàng.<sup>[1]</sup> Tuy vậy, &ocirc;ng Nam &amp; bà Lan vẫn tiếp tục xếp hàng từ sáng sớm.</p>
<ul><li>Theo các chuyên gia, thị trường có thể sẽ còn biến động rất mạnh trong tuần tới.</li></ul>
"""
CUES = [
    "<i>Thật ra thì sáng mai cả nhà mình sẽ phải lên đường thật là sớm.</i>",
    "- Hôm qua anh đã đi đâu thế hả?\n- Tôi chỉ ở nhà thôi &amp; ngủ cả ngày mà.",
    "{\\an8}NAM: Nếu như ngày mai trời vẫn còn mưa rất to",
    "thì chúng ta <b>chắc chắn sẽ</b> phải ở lại đây. Nhưng mà",
    "[thở dài] tôi cũng không biết “chuyện đó” có đúng không nữa...",
]
SRT = "".join(f"{n + 1}\n00:00:{2 * n:02},000 --> 00:00:{2 * n + 1:02},900\n{text}\n\n" for n, text in enumerate(CUES))
ASS = "[Script Info]\nScriptType: v4.00+\n\n[Events]\n" + "".join(
    f"Dialogue: {layer},0:00:{3 * n:02}.00,0:00:{3 * n + 1:02}.90,Default,,0,0,0,,{{\\blur{layer}}}{line}\n"
    for n, line in enumerate(shown(text).replace("\n", "\\N") for text in CUES)
    for layer in (0, 1)
)
ROLLED = [" ".join(LINES[0].lower().split()[at : at + 7]) for at in range(0, 28, 7)]
VTT = "WEBVTT\n\n" + "".join(
    f"00:0{n}.000 --> 00:0{n}.990\n{old}\n{new}\n\n00:0{n}.990 --> 00:0{n + 1}.000\n{new}\n \n\n"
    for n, (old, new) in enumerate(zip([" ", *ROLLED], ROLLED, strict=False))
)


def table(delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["id", "text"], *enumerate([*LINES, "\n".join(LINES[:2])])])
    return text.getvalue()


RECORDS = [json.dumps({"id": 1.0, "text": text}) for text in [*LINES, None, "\n".join(LINES[:2]), "Mưa \ud83c to."]]
FILES = {
    "a.txt": "\ufeff" + "\r\n".join(LINES),
    "a.md": MARKDOWN,
    "a.html": HTML,
    "a.csv": "\ufeff" + table(";"),
    "a.tsv": table("\t"),
    "a.jsonl": "\n".join(RECORDS),
    "a.json": f"[{','.join(RECORDS)}]",
    "a.srt": "\ufeff" + SRT.replace("\n", "\r\n"),
    "a.ass": ASS,
    "a.vtt": VTT,
}
SET_KEPT = """kept => { const [sheet] = sheets;
    edits.make(sheet.parts.map((part) => [part, { version: WHOLE, kept: kept.slice(part.first, part.end) }]));
    return sheet.kept.join("") }"""


def save(name):
    Path(name).write_bytes(FILES[name].encode())
    return name


def click_at_random(page, seed, count):
    chance, words = random.Random(seed), page.locator(".word:not([aria-disabled])")
    for _ in range(count):
        words.nth(chance.randrange(words.count())).dispatch_event("click")


def as_mask(bits):
    return np.array(list(bits)) == "1"


def python_text(reading, kept):
    count = len(reading.batch.bounds) - 1
    return reading.results(Selection(kept, np.zeros(count, int), [""] * count, np.zeros(count, DOUBT)))[0].text


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        *(
            (name, ["--max-cps", "15"] if name in ("a.srt", "a.ass", "a.vtt") else ["--max-chars", "50"])
            for name in FILES
        ),
        *((name, ["--max-words", "40", "--per", "document"]) for name in ("a.txt", "a.md", "a.html", "a.jsonl")),
        ("a.csv", ["--max-words", "14", "--per", "line"]),
        ("a.jsonl", ["--ratio", "0.62", "--method", "paper"]),
    ],
)
def test_without_edits_the_download_is_what_the_command_writes(open_page, download, written, name, limit):
    page = open_page(save(name), "--max-risk", "1", *limit)
    assert download(page) == (name.replace(".", ".short."), written(name, "--max-risk", "1", *limit))
    for level in 45, 100:
        page.fill("#slider", str(level))
        assert download(page)[1] == written(name, "--max-risk", "1", "--ratio", str(level / 100), *limit[2:])


@pytest.mark.parametrize("per", ["sentence", "document"])
@pytest.mark.parametrize(("name", "format"), [("a.md", "markdown"), ("a.html", "html"), ("a.txt", "text")])
def test_any_choice_of_words_is_written_as_python_writes_it(open_page, name, format, per):
    text = "\n\n".join([textwrap.fill(f"{LINES[0]} " * 4, 60), *LINES]) if format == "text" else FILES[name]
    Path(name).write_text(text if format != "text" or per == "document" else json.dumps({"text": text}), "utf-8")
    page = open_page(name, "--per", per, *["--input-format", "jsonl"] * (format == "text" and per != "document"))
    reading, chance = Reading([text], [format], per=per), np.random.default_rng(1)
    batch = reading.batch
    for share in np.linspace(0.1, 0.95, 60):
        kept = chance.random(len(batch.words.key)) < share
        if per == "document":
            kept &= (chance.random(len(batch.bounds) - 1) < 0.6).repeat(np.diff(batch.bounds))
        else:
            kept[batch.bounds[1:] - 1] = True  # there, only the page takes an emptied paragraph out
        kept = as_mask(page.evaluate(SET_KEPT, "".join(map(str, kept.astype(int)))))
        assert page.evaluate("plainText(files[0])") == python_text(reading, kept).rstrip("\n")


def test_any_choice_of_a_cue_s_words_is_laid_out_as_python_lays_it_out(open_page):
    page, chance = open_page(save("a.srt")), np.random.default_rng(2)
    passages = list(find_passages([each.cue for each in read_srt("", SRT.splitlines()).cues], separate=False))
    batch = analyse([each.text for each in passages])
    for share in np.linspace(0.1, 0.9, 60):
        kept = chance.random(len(batch.words.key)) < share
        page.evaluate(SET_KEPT, "".join(map(str, kept.astype(int))))
        cells = find_cells(batch, kept)
        tie(Task(batch, Budget()), cells)
        expected = [
            lay_out(lines, cells[at:], Screen())
            for passage, at in zip(passages, batch.text_starts, strict=False)
            for lines in passage.cues
        ]
        for (raw, seen), text, old in zip(
            page.evaluate("rows.map(r => [r.texts[0], r.text])"), expected, CUES, strict=True
        ):
            assert raw == old or (raw, seen) == (as_written(text), shown(text))


@pytest.mark.parametrize("seed", range(3))
def test_after_random_clicks_the_text_is_tidy_and_the_download_is_what_is_shown(open_page, download, seed):
    text = " ".join([line.strip(" -") for line in LINES[:6]])
    page = open_page(stdin=text)
    reading = Reading([text], ["text"])
    for round in range(6):
        click_at_random(page, 10 * seed + round, 12)
        kept = np.array(page.locator(".word").evaluate_all("words => words.map(word => !word.closest('del'))"))
        assert np.array_equal(tidied(reading.batch, kept), kept)
        results = list(filter(None, page.locator(".result").all_text_contents()))
        assert python_text(reading, kept) == download(page)[1].decode()
        assert python_text(reading, kept).split() == " ".join(results).split()
        shapes = reading.batch.words.shape[kept]
        assert not ((shapes[:-1] == COMMA) & (shapes[1:] == COMMA)).any()
        assert not any(each.startswith(",") or ",." in each or "()" in each for each in results)


@pytest.mark.parametrize("name", ["a.srt", "a.ass", "a.vtt"])
def test_edited_cues_keep_their_times_and_tags(open_page, download, reduce, name):
    page = open_page(save(name), "--max-cps", "15", "--extend", "0")
    click_at_random(page, 3, 25)
    Path(f"edited{name}").write_bytes(download(page)[1])
    old, new = (
        [json.loads(line) for line in reduce(each, "--ratio", "1", "--format", "jsonl").stdout.splitlines()]
        for each in (name, f"edited{name}")
    )
    assert [(cue["start"], cue["end"]) for cue in new] == [(cue["start"], cue["end"]) for cue in old]
    results = [text.replace("\n", " ") for text in page.locator(".result").all_text_contents()]
    expected = {
        "a.srt": results,
        "a.ass": [text for text in results for _ in range(2)],
        "a.vtt": [x for old, new in zip(["", *results], results, strict=False) for x in (f"{old} {new}".strip(), new)],
    }
    assert [cue["text"] for cue in new] == expected[name]
    for tag in "<i>", "</i>", "{\\an8}", "{\\blur1}":
        assert Path(f"edited{name}").read_text("utf-8").count(tag) == FILES[name].count(tag)


def test_an_edited_cell_stays_text_and_has_no_risk(open_page, download):
    Path("a.csv").write_text('id,text\n1,"Dấu = là dấu ""bằng"", em ạ."\n2,Mưa to.\n', encoding="utf-8")
    page = open_page("a.csv", "--ratio", "1")
    page.locator(".word").first.click()
    rows = list(csv.reader(io.StringIO(download(page)[1].decode())))
    assert [row[2:] for row in rows[1:]] == [['\'= Là dấu "bằng", em ạ.', "", "edited"], ["Mưa to.", "0.0000", "ok"]]


def test_an_edited_record_says_what_it_keeps(open_page, download):
    page = open_page("--input-format", "jsonl", "--ratio", "1", stdin='{"text": "Hôm qua, giá vàng tăng."}')
    page.locator(".word", has_text="vàng").click()
    record = json.loads(download(page)[1])
    (sentence,) = record["sentences"]
    assert [record["text"][start:end] for start, end in sentence["kept"]] == record["reduced"].replace(
        "tăng", "|tăng"
    ).split(" |")
    assert (sentence["status"], sentence["risk"]) == ("edited", None)


def test_each_record_is_held_to_its_own_limit(open_page, download, written):
    limits = [60, 0.5, 40]
    Path("a.jsonl").write_text(
        "".join(json.dumps({"text": a, "n": b}) + "\n" for a, b in zip(LINES, limits, strict=False))
    )
    page = open_page("a.jsonl", "--limit-field", "n")
    first, second, third = page.locator(".length").all_text_contents()
    assert first.endswith("/60 chars") and second.endswith(" words") and third.endswith("/40 chars")
    assert download(page)[1] == written("a.jsonl", "--limit-field", "n")


@pytest.mark.parametrize(("suffix", "taken_as"), [("xlsx", "csv"), ("docx", "txt")])
def test_a_file_that_is_not_text_is_taken_away_as_text(open_page, download, reduce, suffix, taken_as):
    workbook, document = openpyxl.Workbook(), docx.Document()
    workbook.active.append(["id", "text"])
    for number, line in enumerate(LINES):
        workbook.active.append([number, line or None])
        document.add_paragraph(line)
    (workbook if suffix == "xlsx" else document).save(f"a.{suffix}")
    arguments = f"a.{suffix}", "--per", "document", "--max-words", "25"
    reduce(*arguments, "--effort", "fast", "-o", f"b.{taken_as}")
    assert download(open_page(*arguments)) == (f"a.short.{taken_as}", Path(f"b.{taken_as}").read_bytes())


def test_each_of_several_files_has_a_heading_and_a_download(open_page, download, written):
    names = [save(name) for name in ("a.txt", "a.md", "a.srt", "a.csv")]
    page = open_page(*names)
    assert page.locator("section h2").all_text_contents() == names
    for name in names:
        assert download(page, f'[aria-label="Download {name}"]')[1] == written(name)


@pytest.mark.parametrize(
    "name", ["subtitles/anime-kusuriya-03.ass", "subtitles/lecture-clacks.srt", "markdown/course-1-4.md"]
)
def test_real_files_come_back_as_the_command_writes_them(open_page, download, written, shared, name):
    path, limit = str(shared / "data" / name), ["--max-words", "15"] if name.endswith("md") else ["--max-cps", "17"]
    assert download(open_page(path, *limit))[1] == written(path, *limit)
