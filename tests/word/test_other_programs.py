"""python-docx and LibreOffice as second opinions on what we write."""

import shutil
import subprocess
from pathlib import Path

import docx
import pytest

from tests.word.samples import parts

PICTURE = Path(__file__).parents[2] / "docs" / "page.png"
MACRO = """<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1"
script:language="StarBasic">
Sub Resolve(url, action)
    Dim hidden(0) As New com.sun.star.beans.PropertyValue, saving(1) As New com.sun.star.beans.PropertyValue
    hidden(0).Name = "Hidden" : hidden(0).Value = True
    saving(0).Name = "FilterName" : saving(0).Value = "Text (encoded)"
    saving(1).Name = "FilterOptions" : saving(1).Value = "UTF8"
    document = StarDesktop.loadComponentFromURL(url, "_blank", 0, hidden())
    dispatcher = createUnoService("com.sun.star.frame.DispatchHelper")
    dispatcher.executeDispatch(document.CurrentController.Frame, ".uno:" + action + "AllTrackedChanges", "", 0, Array())
    document.storeToURL(url + "." + action, saving())
    document.close(True)
End Sub
</script:module>"""


@pytest.fixture
def article(reduce, sentences):
    document = docx.Document()
    document.add_heading("Tin trong ngày", 0)
    for number in range(0, 24, 2):
        paragraph = document.add_paragraph(sentences[number][:20])
        paragraph.add_run(sentences[number][20:40]).bold = True
        paragraph.add_run(f"{sentences[number][40:]} {sentences[number + 1]}")
    document.add_comment(paragraph.runs[1], "Xem lại.", author="Lan")
    document.add_paragraph("Bảng 1", "Caption")
    document.add_table(1, 1).cell(0, 0).text = sentences[24]
    document.add_picture(str(PICTURE))
    document.sections[0].header.paragraphs[0].text = sentences[25]
    document.save("in.docx")
    return lambda *options: reduce("in.docx", "--effort", "fast", *options).stdout


def test_python_docx_finds_the_comments_and_other_parts_keep_their_bytes(article):
    article("--max-words", "6", "-o", "out.docx")
    authors = [comment.author for comment in docx.Document("out.docx").comments]
    assert authors[0] == "Lan" and set(authors[1:]) == {"reduce"}
    before, after = parts("in.docx"), parts("out.docx")
    assert list(after) == list(before)
    assert {name for name in after if after[name] != before[name]} == {"word/document.xml", "word/comments.xml"}


@pytest.fixture(scope="module")
def resolve(tmp_path_factory):
    """A document's lines once LibreOffice has been told to "Accept" or "Reject" all its changes."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is absent")
    profile = tmp_path_factory.mktemp("profile")
    command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless"]
    subprocess.run([*command, "--terminate_after_init"], check=True, timeout=120)
    (profile / "user/basic/Standard/Module1.xba").write_text(MACRO)

    def run(path, action):
        macro = f'macro:///Standard.Module1.Resolve("{Path(path).resolve().as_uri()}","{action}")'
        subprocess.run([*command, macro], check=True, timeout=120)
        return Path(f"{path}.{action}").read_text(encoding="utf-8-sig").rstrip().splitlines()

    return run


@pytest.mark.parametrize("limit", [("--max-words", "8"), ("--per", "document", "--max-words", "60")])
def test_libreoffice_accepts_and_rejects(article, resolve, limit):
    article(*limit, "-o", "out.docx")
    original, reduced = article("--ratio", "1").splitlines(), article(*limit).splitlines()
    assert resolve("out.docx", "Accept") == reduced != original
    assert resolve("out.docx", "Reject") == original
