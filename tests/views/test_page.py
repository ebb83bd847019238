"""The page, used as a person would use it."""

import json
from collections import Counter
from pathlib import Path

import pytest
from playwright.sync_api import expect

from reducer.model.large import LargeNetwork
from reducer.model.small import SmallNetwork
from reducer.views.page import LEVELS, MAX_CHARS

EXAMPLES = Path(__file__).parents[2] / "examples"
NEWS = (EXAMPLES / "news.txt").read_text(encoding="utf-8").replace("\n", "\n\n", 1)
GOLD = "Hôm qua, giá vàng (loại nhẫn) đã tăng mạnh, theo ông Nam."
DOUBTS = "--max-words", "9", "--max-risk", "0"  # every cut is doubtful
UNCUT = """sources => sources.flatMap(source => [...source.childNodes])
    .filter(node => node.nodeName !== 'DEL').map(node => node.textContent).join('')"""


def results(page):
    return page.locator(".result").all_text_contents()


def click(page, *words):
    for word in words:
        page.locator(".word").get_by_text(word, exact=True).first.click()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def lines(reduce, *arguments, stdin=NEWS):
    return list(filter(None, reduce("--effort", "fast", *arguments, stdin=stdin).stdout.splitlines()))


def test_the_slider_shows_each_ratio_as_the_command_gives_it(open_page, reduce):
    page = open_page(stdin=NEWS)
    assert page.input_value("#slider") == "60"
    assert page.locator("#own").is_hidden()
    for level in 60, *LEVELS:
        page.fill("#slider", str(level))
        expected = lines(reduce, "--ratio", str(level / 100))
        assert results(page) == expected
        uncut = page.locator(".source").evaluate_all(UNCUT)
        assert "".join(uncut.lower().split()) == "".join("".join(expected).lower().split())
        assert page.text_content("#level") == f"{level}%"


def test_under_a_limit_the_slider_stands_at_the_share_that_is_kept(open_page, reduce):
    page, expected = open_page("--max-words", "12", stdin=NEWS), lines(reduce, "--max-words", "12")
    share = round(100 * len(" ".join(expected).split()) / len(NEWS.split()))
    assert (page.input_value("#slider"), page.text_content("#level")) == (str(share), f"≈{share}%")
    assert page.locator(".length").all_text_contents() == [f"{len(line.split())}/12 words" for line in expected]
    page.press("#slider", "ArrowRight")
    level = share // 5 * 5 + 5
    assert results(page) == lines(reduce, "--ratio", str(level / 100))
    page.press("#slider", "End")
    assert page.text_content("#count") == "3" and "Over the limit by" in page.text_content(".note")
    page.get_by_role("button", name="≤ 12 words").click()
    assert results(page) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["Hôm qua"], "Giá vàng (loại nhẫn) đã tăng mạnh, theo ông Nam."),
        (["theo", "ông", "Nam"], "Hôm qua, giá vàng (loại nhẫn) đã tăng mạnh."),
        (["loại", "nhẫn"], "Hôm qua, giá vàng đã tăng mạnh, theo ông Nam."),
        (["(", "nhẫn"], "Hôm qua, giá vàng (nhẫn) đã tăng mạnh, theo ông Nam."),
        (["Hôm qua", "Hôm qua", "theo", "ông", "Nam", "Nam", "ông", "theo"], GOLD),
    ],
)
def test_punctuation_and_the_capital_follow_a_click(open_page, words, expected):
    page = open_page("--ratio", "1", stdin=GOLD)
    click(page, *words)
    assert results(page) == [expected]
    assert ("its risk is not known" in page.text_content(".note")) == (expected != GOLD)


def test_a_quotation_has_its_marks_only_while_it_is_whole(open_page):
    page = open_page("--ratio", "1", stdin="Ông nói: “Trời mưa. Tôi đã về. Nhà dột.”")
    click(page, "đã")
    assert results(page) == ["Ông nói: Trời mưa.", "Tôi về.", "Nhà dột."]
    click(page, "đã")
    assert results(page) == ["Ông nói: “Trời mưa.", "Tôi đã về.", "Nhà dột.”"]


def test_edits_outlast_the_slider_and_a_reload_and_can_be_undone(open_page, reduce):
    page = open_page("--max-chars", "70", stdin=NEWS)
    before = results(page)
    page.locator("del .word").first.click()
    edited = results(page)
    assert edited[0] != before[0] and "risk" not in page.text_content(".side")
    assert page.text_content(".length") == f"{len(edited[0])}/70 chars"
    page.click("#undo")
    assert results(page) == before
    page.click("#redo")
    page.fill("#slider", "100")
    page.reload()
    assert page.input_value("#slider") == "100"
    assert results(page) == [edited[0], *lines(reduce, "--ratio", "1")[1:]]
    page.click("#discard")
    assert results(page) == lines(reduce, "--ratio", "1")

    page.click("#undo")
    reduce("--format", "html", "-o", "page.html", "--ratio", "1", stdin=GOLD)
    page.reload()
    assert results(page) == [GOLD]


def test_it_works_where_the_browser_keeps_nothing(open_page):
    refuse = "Object.defineProperty(window, 'localStorage', { get() { throw new Error('denied') } })"
    page = open_page("--ratio", "1", stdin=GOLD, before=refuse)
    click(page, "đã")
    assert results(page) == [GOLD.replace("đã ", "")]
    expect(page.get_by_role("alert")).to_contain_text("does not keep your edits")


def test_alternatives_can_be_picked_and_keep_their_risk(open_page, reducers):
    text = NEWS.splitlines()[0]
    found = reducers["viterbi"].reduce(text, max_words=14, alternatives=5).alternatives
    page = open_page("--max-words", "14", "--alternatives", "5", stdin=text)
    page.get_by_role("button", name="Alternatives").click()
    assert page.locator(".options span").all_text_contents() == [*(each.text for each in found), text]
    page.locator(".options button").nth(1).click()
    assert results(page) == [found[1].text]
    assert page.text_content(".risk") == f"risk {found[1].risk:.0%}"


def test_doubtful_cuts_are_marked_counted_filtered_and_sorted(open_page, reducers):
    text = f"Mưa to.\n{NEWS}"
    page = open_page(*DOUBTS, stdin=text)
    found = [(line, reducers["viterbi"].reduce(line, max_words=9, max_risk=0)) for line in NEWS.splitlines() if line]
    assert page.text_content("#count") == "3"
    for row, (line, result) in zip(page.locator(".row.flagged").all(), found, strict=True):
        assert row.locator("del.riskiest").text_content() == line[slice(*result.sentences[0].riskiest_cut)]
        assert "Riskiest cut" in row.locator(".note").text_content()
    page.click("#filter")
    assert results(page) == [result.text for _, result in found]
    page.click("#order")
    assert results(page) == [result.text for _, result in sorted(found, key=lambda pair: -pair[1].risk)]
    page.get_by_role("button", name="Accept").first.click()
    assert page.text_content("#count") == "2"


def test_the_riskiest_cut_is_put_back_in_one_step(open_page):
    page = open_page(*DOUBTS, stdin=NEWS)
    before, cuts = results(page), page.locator(".source .riskiest").all_text_contents()
    page.get_by_role("button", name="Put it back").first.click()
    press(page, "n r n r")
    assert all(cut.strip(", ") in result for cut, result in zip(cuts, results(page), strict=True))
    press(page, "Control+z Control+z Control+z")
    assert results(page) == before


def test_it_works_by_keyboard_alone(open_page):
    page = open_page(*DOUBTS, stdin=f"Hôm qua, mưa to.\n{NEWS}")
    before = results(page)
    for _ in range(20):
        if not page.locator(".word:focus").count():
            press(page, "Tab")
    press(page, "Space")
    assert results(page)[0] == "Mưa to."
    expect(page.get_by_role("button", name="Hôm qua", exact=True)).to_be_focused()
    assert page.get_by_role("deletion").filter(has_text="Hôm qua").first.text_content() == "Hôm qua,"
    press(page, "Control+z")
    assert results(page) == before
    press(page, "Control+y n")
    assert page.locator(".row").nth(1).locator("del.riskiest .word:focus").count() == 1
    press(page, "k")
    assert page.text_content("#count") == "2"
    press(page, "n a ArrowDown Enter")
    assert results(page)[2] != before[2]
    press(page, "ArrowUp ArrowUp End ArrowLeft Enter")
    assert results(page)[0] == "Mưa."
    page.focus("#download")
    with page.expect_download() as started:
        press(page, "Enter")
    assert list(filter(None, Path(started.value.path()).read_text("utf-8").splitlines())) == results(page)


def test_the_focus_is_never_under_the_header(open_page):
    page = open_page(stdin=NEWS * 9)
    page.click("#help")
    page.locator(".word").last.click()
    press(page, "ArrowUp " * 20)
    assert page.locator(":focus").bounding_box()["y"] >= page.locator("header").bounding_box()["height"]


def test_copying_and_selecting_take_only_results(open_page, reduce):
    page = open_page(*DOUBTS, stdin=NEWS)
    page.click("#copy")
    expect(page.locator("#status")).to_have_text("Copied")
    assert (
        page.evaluate("navigator.clipboard.readText()") + "\n" == reduce("--effort", "fast", *DOUBTS, stdin=NEWS).stdout
    )
    first, last = (page.locator(".result").nth(at).bounding_box() for at in (0, 1))
    page.mouse.move(first["x"] + 1, first["y"] + 5)
    page.mouse.down()
    page.mouse.move(last["x"] + last["width"] - 2, last["y"] + last["height"] - 5, steps=4)
    page.mouse.up()
    for keys, count in ("Control+c", 2), ("Control+a Control+c", 3):
        press(page, keys)
        assert list(filter(None, page.evaluate("navigator.clipboard.readText()").splitlines())) == results(page)[:count]


def test_a_document_shows_its_total_and_takes_a_dropped_sentence_back(open_page, download):
    Path("a.md").write_text("# Tin trong ngày\n\n" + "\n\n".join(filter(None, NEWS.splitlines())) + "\n", "utf-8")
    page = open_page("a.md", "--per", "document", "--max-words", "30")
    assert page.get_by_role("heading", level=1).text_content() == page.title() == "a.md"
    assert page.get_by_role("heading", level=3).text_content() == "Tin trong ngày"
    dropped = page.locator(".row").filter(has=page.get_by_role("button", name="Put back")).first
    sentence = dropped.locator(".source").text_content()
    for is_back in False, True:
        text = download(page)[1].decode()
        assert (f"\n\n{sentence}\n" in text) == is_back
        assert page.text_content("#total").startswith(f"{len(text.split())}/30 words")
        if not is_back:
            dropped.get_by_role("button", name="Put back").click()
    assert f"Over the limit by {len(text.split()) - 30} word" in page.text_content("#total")


def test_cues_show_their_number_time_and_speed_at_every_position(open_page):
    cue = "7\n00:00:01,000 --> 00:00:03,000\n<i>Thật ra thì sáng mai cả nhà mình sẽ phải lên đường thật là sớm.</i>\n"
    page = open_page("--max-cps", "17", "--extend", "0", "--max-risk", "1", stdin=cue)
    for level in None, *LEVELS:
        if level:
            page.fill("#slider", str(level))
        speed = len(results(page)[0].replace("\n", "")) / 2
        assert page.locator(".place *").all_text_contents() == ["7", "00:01.000", "00:03.000"]
        assert page.text_content(".speed") == f"{speed:g}/17 cps"
        assert ("Too fast" in page.text_content(".note")) == (speed > 17)


def test_a_cue_shows_its_speaker_and_its_new_end(open_page):
    cues = "[nhạc]", "NAM: Đi thôi...\n- Chờ tôi với chứ!"
    text = f"1\n00:00:01,000 --> 00:00:03,000\n{cues[0]}\n\n2\n00:00:04,000 --> 00:00:05,700\n{cues[1]}\n"
    page = open_page("--max-cps", "17", stdin=text)
    assert page.locator(".source").all_text_contents() == results(page) == list(cues)
    later = float(page.locator("time").last.text_content()[3:]) - 5.7
    assert page.locator(".note").all_text_contents() == ["", f"Stays {later:.3g} s longer."]


def test_cues_that_are_too_fast_are_accepted_one_by_one(open_page):
    cues = "Ông Nguyễn Văn Bình không", "bán nhà ở Hải Phòng."
    text = f"1\n00:00:01,000 --> 00:00:01,200\n{cues[0]}\n\n2\n00:00:01,200 --> 00:00:01,400\n{cues[1]}\n"
    page = open_page("--max-cps", "17", "--extend", "0", stdin=text)
    assert page.text_content("#count") == "2"
    press(page, "n k")
    assert page.text_content("#count") == "1"
    page.locator(".word").last.click()
    assert page.text_content("#count") == "1"
    press(page, "k")
    assert page.text_content("#count") == "0" and page.locator(".speed.over").count() == 2


def test_words_that_moved_between_cues_are_never_doubled(open_page, download):
    cues = "Chúng tôi đã đi rất nhiều nơi trên thế giới để tìm", "thức ăn."
    text = f"1\n00:00:01,000 --> 00:00:03,500\n{cues[0]}\n\n2\n00:00:03,500 --> 00:00:07,000\n{cues[1]}\n"
    page = open_page("--max-cps", "17", stdin=text)
    assert results(page)[1] != cues[1] and "Words moved" in page.text_content(".note")
    click(page, "đã")
    page.fill("#slider", "100")
    assert " ".join(results(page)).split() == " ".join(cues).replace("đã ", "").split()
    assert all(each in download(page)[1].decode() for each in results(page))


def test_topic_words_show_their_scores(open_page, reducers):
    text = "🌧️ " + NEWS.splitlines()[-1]
    (topics,) = reducers["viterbi"].topic_words([text])
    words = open_page(stdin=text).locator(".source [title]").all()
    assert [(word.text_content(), word.get_attribute("title")) for word in words] == [
        (text[start:end], f"topic word, score {score:.3f}") for start, end, score in topics
    ]


def test_markup_in_the_text_and_in_the_name_stays_text(open_page, download, written):
    text = (
        "Thẻ </script><script>alert(1)</script> và <img src=x onerror=alert(1)> '\"><b>đậm &amp; <!-- $style\u2028Hết."
    )
    name = "<img src=x onerror=alert(1)>&amp;$&{}.jsonl"
    Path(name).write_text("\n".join(json.dumps({"text": each}) for each in (text, "Thẻ <s> và <!-- sheets --> ở đây.")))
    page = open_page(name, "--ratio", "1")
    assert page.text_content("h1") == name
    assert results(page)[-1].startswith("Thẻ <s> và")
    assert page.locator("img, s, main script").count() == 0
    assert download(page)[1] == written(name, "--ratio", "1")
    page.click("#copy")
    expect(page.locator("#status")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").startswith(text)


@pytest.mark.parametrize("locale", ["en-GB", "vi-VN"])
def test_it_fits_a_small_phone_in_either_language(open_page, locale):
    Path("a" * 80 + ".txt").write_text(f"{NEWS}Xem {'x' * 200} nhé.", encoding="utf-8")
    for arguments in ["a" * 80 + ".txt", "--max-chars", "40"], [str(EXAMPLES / "film.srt"), "--max-cps", "12"]:
        page = open_page(*arguments, locale=locale, viewport={"width": 320, "height": 568})
        assert page.inner_text("#download") == {"en-GB": "Download", "vi-VN": "Tải về"}[locale]
        page.locator(".word").first.click()
        page.locator(".more").first.click()
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.click("#language")
    page.reload()
    assert page.inner_text("#download") == {"en-GB": "Tải về", "vi-VN": "Download"}[locale]


def test_the_tools_are_named_in_both_languages(open_page):
    page = open_page("--ratio", "1", stdin="Mưa.")
    for english, vietnamese in ("Copy", "Sao chép"), ("Download", "Tải về"), ("Undo", "Hoàn tác"), ("Next", "Tiếp"):
        labels = page.get_by_role("button", name=f"{english} {vietnamese}").locator("[lang]:visible")
        assert labels.evaluate_all("all => all.map(each => [each.lang, each.textContent])") == [
            ["en", english],
            ["vi", vietnamese],
        ]
    assert page.text_content(".length") == "1 of 1 word"


def test_a_sentence_has_its_record_s_number(open_page):
    page = open_page(stdin="Mưa to.\n\nGió lớn. Trời rét.\nNắng lên.\n")
    assert page.locator(".place").all_text_contents() == ["1", "3.1", "3.2", "4"]


def test_a_long_page_has_every_cut_and_words_only_near_the_screen(open_page, reduce, sentences):
    text = "\n".join(sentences[:600]) + f"\n{GOLD}"
    page = open_page(stdin=text)
    assert " ".join(results(page)).split() == " ".join(lines(reduce, stdin=text)).split()
    assert page.locator(".row:has(.word)").count() < 200
    page.fill("#slider", "40")
    page.wait_for_function("() => !rows.some(row => row.isStale)")
    uncut = "".join(page.locator(".source").evaluate_all(UNCUT))
    assert "".join(uncut.lower().split()) == "".join("".join(results(page)).lower().split())
    assert page.locator(".length").count() == page.locator(".row").count()
    page.fill("#slider", "100")
    page.locator(".row").last.scroll_into_view_if_needed()
    page.locator(".row").last.locator(".word").first.click()
    assert results(page)[-1].startswith("Giá vàng")


@pytest.mark.parametrize("per", ["sentence", "document"])
def test_each_network_reads_a_sentence_once(reduce, monkeypatch, per):
    read = Counter()
    for kind in SmallNetwork, LargeNetwork:

        def counting(network, batch, first, end, vectors, fill=kind._fill):
            read.update((type(network), word) for word in first.tolist())
            fill(network, batch, first, end, vectors)

        monkeypatch.setattr(kind, "_fill", counting)
    reduce("--format", "html", "--per", per, "--max-words", "12", stdin=f"{NEWS}Hôm qua, <b>giá vàng</b> đã tăng.")
    assert {kind for kind, _ in read} == {SmallNetwork, LargeNetwork} and set(read.values()) == {1}


def test_empty_input_makes_a_page(open_page):
    for text in "", "\n\n", "WEBVTT\n":
        assert open_page(stdin=text).text_content("#empty") == "There is no text to shorten."


def test_too_much_text_is_refused(refusal):
    assert "at most 2,000,000" in refusal("--format", "html", stdin="Mưa to.\n" * (MAX_CHARS // 8 + 1))


def test_a_doubtful_cue_shows_its_riskiest_cut(open_page, reducers):
    line = "Thật ra thì sáng mai cả nhà mình sẽ phải lên đường thật là sớm."
    (cue,) = reducers["viterbi"].reduce_cues([(1, 3, f"- <i>{line}</i>")], max_words=8, max_risk=0)
    page = open_page(
        "--max-words", "8", "--max-risk", "0", stdin=f"1\n00:00:01,000 --> 00:00:03,000\n- <i>{line}</i>\n"
    )
    assert cue.riskiest_cut in cue.cuts
    assert page.text_content(".source .riskiest") == f"- {line}"[slice(*cue.riskiest_cut)].strip()
