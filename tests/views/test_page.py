"""The page, in a real browser."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from reducer.views.page import LEVELS, MAX_CHARS

NEWS = (Path(__file__).parents[2] / "examples" / "news.txt").read_text(encoding="utf-8").replace("\n", "\n\n", 1)
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
UNCUT = """source => Array.from(source.childNodes)
    .filter(node => node.nodeType == 3 || getComputedStyle(node).textDecorationLine != 'line-through')
    .map(node => node.textContent).join('')"""


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        pytest.skip("needs Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def open_page(browser, reduce):
    """Whatever the page does, it must raise no error and ask for no other file."""

    def open_page(text, *arguments):
        assert reduce("--format", "html", "-o", "page.html", *arguments, stdin=text).exit_code == 0
        page.goto(Path("page.html").resolve().as_uri())
        return page

    events = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"], offline=True) as context:
        page = context.new_page()
        for kind in "pageerror", "console", "dialog":
            page.on(kind, lambda event: events.append(event))
        page.on("request", lambda request: request.url.endswith("page.html") or events.append(request.url))
        yield open_page
    assert events == []


def test_the_slider_shows_each_ratio_as_the_command_gives_it(open_page, reduce):
    page = open_page(NEWS)
    assert page.input_value("#slider") == "60"
    assert page.locator("#own").is_hidden()
    for level in 60, *LEVELS:
        page.fill("#slider", str(level))
        expected = [line for line in reduce("--ratio", str(level / 100), stdin=NEWS).stdout.splitlines() if line]
        assert page.locator(".result").all_text_contents() == expected
        uncut = [source.evaluate(UNCUT) for source in page.locator(".source").all()]
        assert "".join("".join(uncut).lower().split()) == "".join("".join(expected).lower().split())
        assert page.text_content("#level") == f"{level}%"


def test_a_limit_opens_the_page_and_the_button_copies_what_is_shown(open_page, reduce):
    page = open_page(NEWS, "--max-words", "12")
    for act, arguments in (
        (lambda: None, ["--max-words", "12"]),
        (lambda: page.fill("#slider", "85"), ["--ratio", "0.85"]),
        (lambda: page.get_by_text("--max-words 12").click(), ["--max-words", "12"]),
    ):
        act()
        page.click("#copy")
        expect(page.locator("#copy")).to_have_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()") + "\n" == reduce(*arguments, stdin=NEWS).stdout


def test_topic_words_show_their_scores(open_page, reducers):
    text = "🌧️ " + NEWS.splitlines()[-1]
    (topics,) = reducers["viterbi"].topic_words([text])
    assert len(topics) == reducers["viterbi"].reduce(text).sentences[0].topic_words
    words = open_page(text).locator(".source [title]").all()
    assert [(word.text_content(), word.get_attribute("title")) for word in words] == [
        (text[start:end], f"topic word, score {score:.3f}") for start, end, score in topics
    ]


def test_markup_in_the_text_stays_text(open_page):
    text = "Thẻ </script><script>alert(1)</script> và <img src=x onerror=alert(1)> '\"><b>đậm &amp; <!-- $level\r\nHết."
    page = open_page(json.dumps({"text": text}), "--input-format", "jsonl")
    page.fill("#slider", "100")
    assert page.text_content(".result") == text
    assert page.text_content(".source") == text.replace("\r", "")
    assert page.locator("main :not(section, p, span)").count() == 0


def test_subtitles_and_empty_input_make_pages(open_page):
    cue = "1\n00:00:01,000 --> 00:00:03,500\n<i>Thật ra thì sáng mai cả nhà mình sẽ phải lên đường thật là sớm.</i>\n"
    page = open_page(cue, "--max-cps", "17", "--extend", "0", "--max-risk", "1")
    assert 20 < len(page.text_content(".result")) <= 43
    assert page.text_content(".source").startswith("Thật ra thì")
    assert open_page("").text_content("#count") == "0 of 0 words"


def test_too_much_text_is_refused(refusal):
    assert "at most 2,000,000" in refusal("--format", "html", stdin="Mưa to.\n" * (MAX_CHARS // 8 + 1))
