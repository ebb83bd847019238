"""The page, in a real browser."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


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

    def open_page(*arguments, stdin="", before=None, **settings):
        made = reduce("--format", "html", "--effort", "fast", "-o", "page.html", *arguments, stdin=stdin)
        assert made.exit_code == 0, made.stderr
        contexts.append(
            browser.new_context(permissions=["clipboard-read", "clipboard-write"], offline=True, **settings)
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        for kind in "pageerror", "console", "dialog":
            page.on(kind, lambda event: events.append(event))
        page.on("request", lambda request: request.url.endswith("page.html") or events.append(request.url))
        if before:
            page.add_init_script(before)
        page.goto(Path("page.html").resolve().as_uri())
        assert events == []
        return page

    events, contexts = [], []
    yield open_page
    for context in contexts:
        context.close()
    assert events == []


@pytest.fixture
def download():
    def download(page, button="#download"):
        with page.expect_download() as started:
            page.click(button)
        return started.value.suggested_filename, Path(started.value.path()).read_bytes()

    return download


@pytest.fixture
def written(reduce):
    """What the command writes for a file, without the page."""

    def written(name, *arguments):
        output = Path(f"out{Path(name).suffix}")
        assert reduce(name, "--effort", "fast", "-o", str(output), *arguments).exit_code == 0
        return output.read_bytes()

    return written
