"""Files that cannot be read, and requests that cannot be met: one line, and nothing written."""

import os
import zipfile
from pathlib import Path

import pytest

from reducer.formats.word import package
from tests.word.samples import paragraph, parts, write

TEXT = paragraph("Sáng hôm qua, người dân trong xã đã cùng nhau sửa lại cây cầu gỗ.")
COMPOUND = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(500)


@pytest.fixture
def refused(refusal):
    write("in.docx", TEXT, styles="")

    def run(*arguments):
        before = {name: Path(name).read_bytes() for name in os.listdir()}
        line = refusal(*(arguments or ("in.docx", "-o", "out.docx")))
        assert {name: Path(name).read_bytes() for name in os.listdir()} == before
        return line

    return run


def repack(changes, method=zipfile.ZIP_DEFLATED):
    contents = parts("in.docx") | changes
    with zipfile.ZipFile("in.docx", "w", method) as written:
        for name in filter(contents.get, contents):
            written.writestr(name, contents[name])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"{\\rtf1 abc}", "is not a Word document"),
        (COMPOUND, "Word 97-2003"),
        (COMPOUND + "EncryptedPackage".encode("utf-16-le"), "password"),
        (b"PK\x03\x04" + bytes(100), "cut short"),
    ],
    ids=range(5),
)
def test_another_kind_of_file(refused, data, cause):
    Path("in.docx").write_bytes(data)
    assert cause in refused() and refused("in.docx") == refused()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"_rels/.rels": None}, "is not a Word document"),
        ({"[Content_Types].xml": b"<Types/>"}, "is not a Word document"),
        ({"word/document.xml": None}, "lacks word/document.xml"),
        ({"word/document.xml": b"<a><b></a>"}, "is damaged: word/document.xml"),
        ({"word/document.xml": b"<a/>"}, "has no body"),
        ({"word/document.xml": b"<a>" * 5000 + b"</a>" * 5000}, "is damaged"),
        ({"word/styles.xml": b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}, "DOCTYPE"),
    ],
    ids=range(7),
)
def test_a_damaged_package(refused, changes, cause):
    repack(changes)
    assert cause in refused()


def test_an_index_that_points_outside(refused):
    Path("in.docx").write_bytes(Path("in.docx").read_bytes()[:-6] + b"\xff\xff\0\0\0\0")
    assert "in.docx: is damaged" in refused()


def test_damage_in_a_part_that_is_only_copied(refused):
    repack({"word/media/a.png": b"picture"}, zipfile.ZIP_STORED)
    Path("in.docx").write_bytes(Path("in.docx").read_bytes().replace(b"picture", b"pictuRe"))
    assert "word/media/a.png" in refused()


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_XML_BYTES", "MAX_TAGS"])
def test_too_much_to_unpack(refused, monkeypatch, limit):
    write("in.docx", TEXT * 1000)
    monkeypatch.setattr(package, limit, 5000)
    assert "at most 5,000" in refused()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in.docx -o ./in.docx", "both an input and the output"),
        ("in.docx in.docx -o out.docx", "one at a time"),
        ("-o out.docx", "standard input is not one"),
        ("in.docx -o absent/out.docx", "folder does not exist"),
        *[
            (f"in.docx -o out.docx {option}", option.split()[0])
            for option in ("--format diff", "--alternatives 2", "--max-cps 17", "--resume", "--field a", "--report a")
        ],
    ],
)
def test_a_request_that_makes_no_sense(refused, arguments, cause):
    assert cause in refused(*arguments.split())
