"""Rejecting our changes gives the original, and accepting them gives the plain reduction."""

import json
import random
import re
import unicodedata
from itertools import pairwise

import pytest

from reducer.formats.reading import read_texts
from tests.word.samples import (
    THEIRS,
    TYPES,
    accepted,
    atoms,
    field,
    field_mark,
    field_start,
    paragraph,
    parts,
    rejected,
    run,
    table,
    tree,
    write,
)

LONG = "Sáng hôm qua, người dân trong xã đã cùng nhau sửa lại cây cầu gỗ bắc qua con suối ở đầu làng."
TIGHT = ("--max-words", "5")
LIMITS = [("--ratio", "0.5", "--max-risk", "1"), TIGHT, ("--max-chars", "60"), ("--per", "line", "--max-words", "12")]
DOCUMENT = ("--per", "document", "--max-words")
PICTURE = "<w:r><w:drawing/></w:r>"
NOTE = '<w:r><w:footnoteReference w:id="1"/></w:r>'
THEIR_COMMENT = f'<w:comment w:id="1" {THEIRS}>{paragraph("Xem lại.")}</w:comment>'


@pytest.fixture
def track(reduce):
    """Reduces in.docx, checks what must always hold, and returns the new document's tree."""

    def run(*options, source="in.docx", output="out.docx"):
        done = reduce(source, "--effort", "fast", *options, "-o", output)
        assert done.exit_code == 0, done.stderr
        before, after = tree(source), tree(output)
        assert accepted(after) == reduce(source, "--effort", "fast", *options).stdout
        if not before.xpath("//*[@author='reduce']"):
            added = {*after.xpath("//commentReference/@id")} - {*before.xpath("//commentReference/@id")}
            assert atoms(rejected(after), added) == atoms(before)
        ids = after.xpath("//*[@author or self::bookmarkStart or self::commentReference]/@id")
        assert len(ids) == len(set(ids))
        assert not after.xpath("//del//t | //ins//ins | //ins//del | //r[not(parent::del)]/delText")
        ours = {each.tag for each in after.xpath("//del[@author='reduce']/r/*")}
        assert ours <= {"rPr", "delText", "tab", "br", "softHyphen", "noBreakHyphen", "fldChar", "delInstrText"}
        for begin in after.xpath("//del//fldChar[@fldCharType='begin']"):  # a field goes only whole
            assert begin.xpath("following::*[self::t[text()] or @fldCharType='end'][1][ancestor::del]")
        assert len({after.xpath(f"count(//del//fldChar[@fldCharType='{kind}'])") for kind in ("begin", "end")}) == 1
        return after

    return run


def deleted(root):
    return "".join(root.xpath("//del[@author='reduce']//delText/text()"))


def scattered(text, chance):
    """As Word leaves a text that has been edited for a while."""
    edges = sorted({0, len(text), *chance.choices(range(len(text)), k=len(text) // 4)})
    formats = ["", "", "<w:b/>", '<w:i/><w:lang w:val="vi-VN"/>']
    between = ["", "", '<w:proofErr w:type="spellStart"/>', "<w:r><w:lastRenderedPageBreak/></w:r>"]
    pieces = [text[start:end] for start, end in pairwise(edges)]
    return "".join(run(piece, chance.choice(formats)) + chance.choice(between) for piece in pieces)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("limit", LIMITS)
def test_accepting_gives_what_plain_text_gives(reduce, track, sentences, limit, form):
    chance = random.Random(1)
    openings = ["", "", "", "1. ", "- ", "Điều 5. ", "\t"]
    texts = [chance.choice(openings) + " ".join(chance.sample(sentences, chance.randint(1, 3))) for _ in range(40)]
    texts = [unicodedata.normalize(form, text) for text in texts]
    write("in.docx", *[paragraph(scattered(text, chance)) for text in texts])
    after = track(*limit)
    assert accepted(after) == reduce("--effort", "fast", *limit, stdin="".join(f"{text}\n" for text in texts)).stdout
    assert deleted(after)
    for capital in after.xpath("//ins[r/t[normalize-space()]]"):
        letter = capital.findtext("r/t").strip()
        assert len(unicodedata.normalize("NFC", letter)) == 1 and letter.isupper()
        assert capital.getprevious().tag == "del"


def test_a_cut_is_one_change_and_a_capital_keeps_its_format(track):
    write("in.docx", paragraph("Sáng hôm qua, ", run("ông Ba", "<w:b/>"), " đã về."))
    after = track("--max-words", "4", "--keep", "ông Ba đã về")
    assert [(each.tag, "".join(each.itertext())) for each in after.xpath("//del | //ins")] == [
        ("del", "Sáng hôm qua, ô"),
        ("ins", "Ô"),
    ]
    assert after.xpath("//ins/r/rPr/b")


def decorated(text, chance, ids):
    """A sentence with every kind of thing among its words. What may never be cut is in small capitals."""
    held = "<w:smallCaps/>"
    wrappers = [
        lambda own: f'<w:hyperlink w:anchor="a">{run(own)}</w:hyperlink>',
        lambda own: f'<w:smartTag w:element="place">{run(own)}</w:smartTag>',
        lambda own: (
            f'<w:sdt><w:sdtPr><w:tag w:val="goog_rdk_0"/></w:sdtPr><w:sdtContent>{run(own)}</w:sdtContent></w:sdt>'
        ),
        lambda own: f"<w:sdt><w:sdtPr><w:date/></w:sdtPr><w:sdtContent>{run(own, held)}</w:sdtContent></w:sdt>",
        lambda own: f'<w:fldSimple w:instr="REF a">{run(own, held)}</w:fldSimple>',
        lambda own: field_start("MERGEFIELD a") + run(own, held) + field_mark("end"),
        lambda own: field(chance.choice(["PAGEREF a", 'HYPERLINK "a"']), own),
        lambda own: run(own) + field("ADDIN ZOTERO_ITEM", chance.choice(["(Nam, 2020)", "[1]", "[2, 3]"])),
        lambda own: f'<w:ins w:id="{next(ids)}" {THEIRS}>{run(own, held)}</w:ins>',
        lambda own: f'<w:moveTo w:id="{next(ids)}" {THEIRS}>{run(own, held)}</w:moveTo>',
        lambda own: f'<w:moveFrom w:id="{next(ids)}" {THEIRS}>{run("cũ", held)}</w:moveFrom>{run(own)}',
        lambda own: f'<w:del w:id="{next(ids)}" {THEIRS}><w:r><w:delText>cũ</w:delText></w:r></w:del>{run(own)}',
        lambda own: run(own, f'<w:b/><w:rPrChange w:id="{next(ids)}" {THEIRS}><w:rPr/></w:rPrChange>'),
        lambda own: f'<w:bookmarkStart w:id="{(n := next(ids))}" w:name="b{n}"/>{run(own)}<w:bookmarkEnd w:id="{n}"/>',
        lambda own: run(own) + run("ẩn", held + "<w:vanish/>"),
        lambda own: run(own) + NOTE,
        lambda own: run(own) + "<m:oMath><m:r><m:t>x=1</m:t></m:r></m:oMath>",
        lambda own: run(own) + PICTURE,
        lambda own: run(own) + '<w:r><w:sym w:font="Symbol" w:char="F061"/></w:r>',
        lambda own: run(own) + f'<w:r><w:rPr>{held}</w:rPr><w:br w:type="page"/></w:r>',
        lambda own: run(own, '<w:rFonts w:ascii="Consolas"/>'),
        lambda own: run(own) + run("2", '<w:vertAlign w:val="superscript"/>'),
        lambda own: run(own.replace(" ", chance.choice(["\t", "\n", " \n", "\xa0", "  ", "\xad ", " [12] "]), 1)),
        lambda own: run(re.sub(r"\w+ \w+", chance.choice([r"**\g<0>**", r"“\g<0>”", r"(\g<0>)"]), own, count=1)),
    ]
    edges = [match.start() + chance.randint(0, 1) for match in re.finditer(" ", text) if chance.random() < 0.3]
    pieces = [text[start:end] for start, end in zip([0, *edges], [*edges, len(text)], strict=True)]
    return "".join(chance.choice(wrappers)(own) if chance.random() < 0.3 else run(own) for own in pieces)


@pytest.mark.parametrize("limit", [*LIMITS, (*DOCUMENT, "300"), ("--per", "document", "--ratio", "0.3")])
def test_only_prose_is_cut(track, sentences, limit, seed=20):
    chance, ids = random.Random(seed), iter(range(1, 10**6))
    texts = [chance.choice(["", "", "", "1. "]) + " ".join(chance.sample(sentences, 2)) for _ in range(80)]
    write("in.docx", *[paragraph(decorated(text, chance, ids)) for text in texts])
    after = track(*limit)
    assert deleted(after) and not after.xpath("//del[@author='reduce']//smallCaps")


STYLES = "".join(
    f'<w:style w:type="paragraph" w:styleId="{own}"><w:name w:val="{name}"/>{rest}</w:style>'
    for own, name, rest in [
        ("u1", "heading 1", ""),
        ("Tit", "Tít phụ", '<w:basedOn w:val="u1"/>'),
        ("Muc", "Mục", '<w:pPr><w:outlineLvl w:val="2"/></w:pPr>'),
        ("Ma", "HTML Preformatted", ""),
        ("Ma2", "Lệnh", '<w:basedOn w:val="Ma"/>'),
        ("Mucluc1", "toc 1", ""),
        ("Vong", "Vòng", '<w:basedOn w:val="Vong"/>'),
        ("Cu", "Cũ", '<w:rPr><w:rFonts w:ascii=".VnTime" w:hAnsi=".VnTime"/></w:rPr>'),
    ]
)
TCVN3 = "S¸ng h«m qua, ng\xadêi d©n trong x· ®· cïng nhau söa l¹i c©y cÇu gç b¾c qua con suèi ë ®Çu lµng."
VNI = "Hoâm qua anh ta ñi ra con soâng sau nhaø trong khi cha con oâng Ba coøn ñang aên côm."


@pytest.mark.parametrize(
    "block",
    [
        table(LONG),
        paragraph(LONG, style="Ma2"),
        paragraph(LONG, style="Mucluc1"),
        paragraph(field_start("TOC"), LONG) + paragraph(LONG) + paragraph(field_mark("end")),
        paragraph(field("MERGEFIELD a", LONG)),
        paragraph(f"<w:r><w:pict><w:txbxContent>{paragraph(LONG)}</w:txbxContent></w:pict></w:r>"),
        f"<w:sdt><w:sdtPr><w:docPartObj/></w:sdtPr><w:sdtContent>{paragraph(LONG)}</w:sdtContent></w:sdt>",
        paragraph(run(LONG, "<w:vanish/>")),
        paragraph(TCVN3, style="Cu"),
        paragraph(TCVN3),
        paragraph(run(VNI, '<w:rFonts w:ascii="VNI-Times"/>')),
        paragraph("The people of the village mended the old wooden bridge over the stream yesterday morning."),
    ],
    ids=range(12),
)
def test_what_is_not_prose_is_untouched(track, block):
    write("in.docx", block, paragraph(LONG, style="Vong"), styles=STYLES)
    after = track(*TIGHT)
    assert deleted(after) and not after.xpath("//body/*[position() < last()]//del")


def test_an_old_font_is_named_only_if_the_text_is_not_unicode(reduce, track):
    write("in.docx", paragraph(LONG, style="Cu"), paragraph(TCVN3, style="Cu"), styles=STYLES)
    assert track(*TIGHT).xpath("//body/p[1]/del")
    assert "1 paragraph(s) in a TCVN3 or VNI font" in reduce("in.docx", "--effort", "fast").stderr


def test_a_note_keeps_its_word_and_an_equation_stays(reduce):
    equation = "<m:oMath><m:r><m:t>x=1</m:t></m:r></m:oMath>"
    write("in.docx", paragraph(LONG[:-1], NOTE, "."), paragraph(LONG[:-1] + " khi ", equation, "."))
    assert re.fullmatch(r".*làng\.\n.*x=1\.\n", reduce("in.docx", "--effort", "fast", "--max-words", "6").stdout)


def test_a_sentence_runs_on_over_a_deleted_mark_and_a_drop_cap(reduce):
    gone = f'<w:rPr><w:del w:id="1" {THEIRS}/></w:rPr>'
    cap = paragraph(LONG[0], properties='<w:framePr w:dropCap="drop"/>')
    write("in.docx", cap, paragraph(LONG[1:30], properties=gone), paragraph(LONG[30:]))
    assert reduce("in.docx", "--ratio", "1").stdout == f"{LONG}\n"


def comments(path):
    return ["".join(each.itertext()) for each in tree(path, "comments").xpath("//comment[@author='reduce']")]


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("others", [{}, {"comments": THEIR_COMMENT, "footnotes": "", "header": paragraph(LONG)}])
def test_each_doubtful_sentence_has_a_comment_on_its_riskiest_cut(reduce, track, sentences, strict, others):
    write("in.docx", *map(paragraph, sentences[:30]), strict=strict, **others)
    options = "--max-words", "8", "--max-risk", "0.05"
    after = track(*options)
    record = json.loads(reduce("in.docx", "--effort", "fast", *options, "--format", "jsonl").stdout)
    doubted = [each for each in record["sentences"] if each["status"] in ("doubtful", "fragment")]
    assert len(comments("out.docx")) == len(doubted) > 3
    for sentence, comment, start in zip(doubted, comments("out.docx"), after.iter("commentRangeStart"), strict=True):
        if sentence["status"] == "doubtful":
            assert record["text"][slice(*sentence["riskiest_cut"])].strip(" ,") in "".join(start.getnext().itertext())
            assert "Cắt chỗ này" in comment and ("grammar" in comment) == (sentence["doubt"] == "grammar")
    before, now = parts("in.docx"), parts("out.docx")
    changed = {name for name in now if now[name] != before.get(name)} - {"word/document.xml", "word/comments.xml"}
    assert changed == (set() if others else {"[Content_Types].xml", "word/_rels/document.xml.rels"})
    assert (b"purl.oclc.org" in now["word/comments.xml"]) == strict
    assert (b"purl.oclc.org" in now["word/_rels/document.xml.rels"]) == strict
    ids = tree("out.docx", "comments").xpath("//comment/@id")
    assert len(set(ids)) == len(doubted) + bool(others)


@pytest.mark.parametrize(("text", "ratio"), [(LONG, "1"), ("", "0.5")])
def test_no_cut_changes_no_part(track, text, ratio):
    write("in.docx", paragraph(text), styles=STYLES)
    track("--ratio", ratio)
    assert parts("out.docx") == parts("in.docx")


def test_our_own_output_is_read_as_accepted_and_cut_further(reduce, track, sentences):
    write("in.docx", *map(paragraph, sentences[:20]))
    first = track("--max-words", "10")
    assert reduce("out.docx", "--ratio", "1").stdout == accepted(first)
    second = track(*TIGHT, source="out.docx", output="again.docx")
    assert len(accepted(second)) < len(accepted(first))
    assert accepted(rejected(second)) == accepted(tree("in.docx"))


def test_one_limit_for_the_document_deletes_paragraphs_and_keeps_headings(track, sentences):
    headings = [paragraph("Cây cầu đã sửa xong.", style=style) for style in ("Tit", "Muc")]
    prose = list(map(paragraph, sentences[:30]))
    write("in.docx", headings[0], *prose[:15], headings[1], *prose[15:], table(LONG * 9), paragraph(), styles=STYLES)
    after = track(*DOCUMENT, "80")
    *lines, cell = accepted(after).splitlines()
    assert cell == LONG * 9 and 40 < len(" ".join(lines).split()) <= 80
    assert len(after.xpath("//p[pPr/rPr/del]")) == 32 - len(lines) > 10
    assert not after.xpath("//p[pPr/rPr/del][r/t[text()] or pPr/pStyle]")


def test_one_limit_spares_captions_and_takes_markers_and_line_breaks(track, sentences):
    lines = paragraph("\n".join(f"{number}. {text}" for number, text in enumerate(sentences[:20], 1)))
    write("in.docx", lines, paragraph(LONG, style="Caption"))
    *others, caption = filter(None, accepted(track(*DOCUMENT, "40")).splitlines())
    assert caption == LONG and len(" ".join(others).split()) <= 40
    assert all(re.fullmatch(r"\d+\. \S.*", line) for line in others)


CITATION = field("CITATION Nam20", "(Nam, 2020)")


@pytest.mark.parametrize(
    "reference",
    [
        CITATION,
        f"<w:sdt><w:sdtPr><w:citation/></w:sdtPr><w:sdtContent>{CITATION}</w:sdtContent></w:sdt>",
        field_start("ADDIN EN.CITE") + field("PAGEREF a", "[12]") + field_mark("end"),
        field('HYPERLINK "a"', "ở đây"),
    ],
    ids=range(4),
)
def test_a_reference_goes_with_its_sentence_so_one_limit_holds(track, sentences, reference):
    write("in.docx", *[paragraph(f"{text[:-1]} ", reference, ".") for text in sentences[:30]])
    after = track(*DOCUMENT, "60")
    lines = accepted(after).splitlines()
    assert 30 < len(" ".join(lines).split()) <= 60 and len(lines) < 9
    assert len(after.xpath("//p[pPr/rPr/del][not(.//r[not(parent::del)]/*[not(self::rPr)])]")) == 30 - len(lines)


def test_notes_stay_within_one_limit_and_those_that_lost_their_words_are_marked(reduce, track, sentences):
    write("in.docx", *[paragraph(text, NOTE) for text in sentences[:30]])
    after = track(*DOCUMENT, "60")
    lines = accepted(after).splitlines()
    assert 30 < len(" ".join(lines).split()) <= 60 and len(lines) < 9
    assert not after.xpath("//pPr/rPr/del")
    assert sum("the note stays" in each for each in comments("out.docx")) == 30 - len(lines)
    assert (
        f"{30 - len(lines)} footnote(s)"
        in reduce("in.docx", "--effort", "fast", *DOCUMENT, "60", "-o", "b.docx").stderr
    )


def test_a_sentence_with_a_note_stays_where_there_is_room(track, sentences):
    write("in.docx", *map(paragraph, sentences[:30]), paragraph(LONG, NOTE))
    assert track(*DOCUMENT, "60").xpath("//p[last()]/r/t[contains(., '.')]")


def test_a_paragraph_with_an_insertion_and_no_stop_shares_one_limit(track, sentences):
    inserted = f'<w:ins w:id="1" {THEIRS}>{run("Sáng")}</w:ins>'
    write("in.docx", *map(paragraph, sentences[:30]), paragraph(inserted, LONG[4:-1]))
    assert len(accepted(track(*DOCUMENT, "60")).split()) <= 60


def test_the_summary_says_when_what_must_stay_is_over_one_limit(reduce):
    write("in.docx", *[paragraph(f'<w:ins w:id="{n}" {THEIRS}>{run(LONG)}</w:ins>') for n in range(3)], paragraph(LONG))
    assert "3 over" in reduce("in.docx", "--effort", "fast", *DOCUMENT, "30", "-o", "out.docx").stderr


def test_a_mark_stays_with_a_picture_or_a_section(track, sentences):
    section = "<w:sectPr/>"
    others = [paragraph(text, PICTURE) + paragraph(text, properties=section) for text in sentences[:9]]
    write("in.docx", *others)
    after = track(*DOCUMENT, "20")
    assert len(accepted(after).splitlines()) < 9 and not after.xpath("//pPr/rPr/del")


@pytest.mark.parametrize(
    ("suffix", "kind"), [("dotx", f"{TYPES}.template"), ("docm", "application/vnd.ms-word.document.macroEnabled")]
)
def test_a_template_or_a_file_with_macros_keeps_its_kind(track, refusal, suffix, kind):
    write(f"in.{suffix}", paragraph(LONG), content_type=f"{kind}.main+xml")
    assert deleted(track(*TIGHT, source=f"in.{suffix}", output=f"out.{suffix}"))
    assert f"end the output's name with .{suffix}" in refusal(f"in.{suffix}", "-o", "out.docx")


def test_other_commands_read_the_paragraphs(reduce, refusal):
    write("in.docx", paragraph(LONG), paragraph(), table(LONG))
    assert list(read_texts(["in.docx"])) == [LONG, LONG]
    assert reduce("segment", "in.docx").stdout == reduce("segment", stdin=LONG).stdout * 2
    assert "--format jsonl" in refusal("in.docx", "--alternatives", "2")
