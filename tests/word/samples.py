"""Word files from scraps of XML, and a plain reading of their tracked changes."""

import zipfile
from copy import deepcopy
from xml.sax.saxutils import escape

from lxml import etree

MAIN = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
MATH = "http://schemas.openxmlformats.org/officeDocument/2006/math"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
TYPES = "application/vnd.openxmlformats-officedocument.wordprocessingml"
STRICT = {
    MAIN: "http://purl.oclc.org/ooxml/wordprocessingml/main",
    RELATIONS: "http://purl.oclc.org/ooxml/officeDocument/relationships",
}
THEIRS = 'w:author="Lan" w:date="2024-05-01T08:00:00Z"'
SHOWN = {"tab": "\t", "br": "\n", "noBreakHyphen": "-", "softHyphen": "\xad"}


def run(text, properties=""):
    inside = f'<w:t xml:space="preserve">{escape(text)}</w:t>'
    for name, character in SHOWN.items():
        if name != "noBreakHyphen":
            inside = inside.replace(character, f'</w:t><w:{name}/><w:t xml:space="preserve">')
    return f"<w:r><w:rPr>{properties}</w:rPr>{inside}</w:r>"


def paragraph(*contents, properties="", style=None):
    inside = "".join(each if each.startswith("<") and each.endswith(">") else run(each) for each in contents)
    return f"<w:p><w:pPr>{f'<w:pStyle w:val={style!r}/>' if style else ''}{properties}</w:pPr>{inside}</w:p>"


def field_mark(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def field_start(code):
    return f"{field_mark('begin')}<w:r><w:instrText>{code}</w:instrText></w:r>{field_mark('separate')}"


def field(code, text):
    return field_start(code) + run(text) + field_mark("end")


def table(text):
    return f"<w:tbl><w:tblPr/><w:tblGrid><w:gridCol/></w:tblGrid><w:tr><w:tc>{paragraph(text)}</w:tc></w:tr></w:tbl>"


def write(path, *blocks, strict=False, content_type=f"{TYPES}.document.main+xml", prologue="", **others):
    """`others` are the contents of parts such as styles and comments."""
    spaces = f'xmlns:w="{MAIN}" xmlns:r="{RELATIONS}" xmlns:m="{MATH}"'
    types = {"document": content_type} | {name: f"{TYPES}.{name}+xml" for name in others}
    overrides = "".join(f'<Override PartName="/word/{name}.xml" ContentType="{types[name]}"/>' for name in types)

    def relations(targets):
        rows = (f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="{targets[kind]}"/>' for kind in targets)
        return f'<Relationships xmlns="{PACKAGE}/relationships">{"".join(rows)}</Relationships>'

    parts = {
        "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{overrides}</Types>',
        "_rels/.rels": relations({"officeDocument": "word/document.xml"}),
        "word/document.xml": f"{prologue}<w:document {spaces}><w:body>{''.join(blocks)}</w:body></w:document>",
        **{f"word/{name}.xml": f"<w:{name} {spaces}>{inside}</w:{name}>" for name, inside in others.items()},
    }
    if others:
        parts["word/_rels/document.xml.rels"] = relations({name: f"{name}.xml" for name in others})
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for name, text in parts.items():
            for usual in STRICT if strict else ():
                text = text.replace(usual, STRICT[usual])
            package.writestr(name, text)


def parts(path):
    with zipfile.ZipFile(path) as package:
        return {name: package.read(name) for name in package.namelist()}


def tree(path, part="document"):
    """Without namespaces."""
    root = etree.fromstring(parts(path)[f"word/{part}.xml"])
    for element in root.iter("*"):
        element.tag, attributes = etree.QName(element).localname, dict(element.attrib)
        element.attrib.clear()
        element.attrib.update({etree.QName(name).localname: value for name, value in attributes.items()})
    etree.cleanup_namespaces(root)
    return root


def rejected(root):
    """Without our changes and comments."""
    root = deepcopy(root)
    for element in root.xpath("//*[@author='reduce']"):
        element.tag = "unwrapped" if element.tag == "del" else "removed"
    for element in root.xpath("//unwrapped//delText"):
        element.tag = "t"
    for element in root.xpath("//unwrapped//delInstrText"):
        element.tag = "instrText"
    etree.strip_elements(root, "removed")
    etree.strip_tags(root, "unwrapped")
    return root


def atoms(root, ignored=()):
    """Each character with its format and wrappers, and every other element, whichever way the runs are divided."""
    found = []
    for element in root.xpath("//*[not(self::r or ancestor-or-self::rPr)][not(self::pPr) or *[not(self::rPr)]]"):
        if element.tag.startswith("comment") and element.get("id") in ignored:
            continue
        formats = element.xpath("parent::r/rPr//*")
        form = [(each.tag, {**each.attrib, "id": ""}) for each in formats]
        around = [each.tag for each in element.iterancestors()]
        shown = element.text or "" if element.tag == "t" else [(element.tag, dict(element.attrib), element.text)]
        found += [(each, form, around) for each in shown]
    return found


def accepted(root):
    """The text with every change accepted, a line for each paragraph that has any."""
    lines = [""]
    for block in root.xpath("//p[not(ancestor::p)]"):
        for element in block.xpath(".//r[not(ancestor::del or ancestor::moveFrom or ancestor::r or rPr/vanish)]/*"):
            lines[-1] += element.text or "" if element.tag == "t" else SHOWN.get(element.tag, "")
        if not block.xpath("pPr/rPr/del | pPr/rPr/moveFrom"):
            lines.append("")
    return "".join(f"{line}\n" for line in lines if line.strip())
