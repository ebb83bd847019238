"""What a paragraph or run is for, from its own properties and those that it inherits."""

import re
from typing import NamedTuple

from reducer.formats.word.markup import Element, attribute, child, name_of, setting

# Word saves the English names of its own styles, whatever the language of its menus.
_HEADING = re.compile(r"heading ?\d?|title|subtitle")
_CAPTION = re.compile(r"(?:image |table )?caption")
_CODE = re.compile(r".*(?:\bcode|preformatted|verbatim|source ?text|teletype).*|macro|html (?:keyboard|sample|type).*")
_GENERATED = re.compile(r"(?:toc|toa|index|contents) ?(?:\d|heading)|table of (?:figures|authorities)|bibliography.*")
_CODE_FONT = re.compile(r"Consolas|Menlo|Monaco|.* (?:Mono|Code)\b")
_LEGACY_FONT = re.compile(r"\.vn|vni[- ]|vn[- ]?(?:time|arial)|vps ", re.IGNORECASE)
_OFF = ("0", "false", "off")
_MOST_ANCESTORS = 50  # which also ends a loop of styles


class Look(NamedTuple):
    is_heading: bool = False
    is_caption: bool = False
    is_generated: bool = False  # such as a line of a table of contents
    is_code: bool = False
    is_hidden: bool = False
    is_raised: bool = False
    font: str = ""
    list_level: int | None = None

    @property
    def has_code_font(self) -> bool:
        return bool(_CODE_FONT.match(self.font))

    @property
    def has_legacy_font(self) -> bool:
        return bool(_LEGACY_FONT.match(self.font))


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else list(root.iterchildren("{*}style"))
        self._styles = {attribute(style, "styleId"): style for style in styles}
        defaults = (style for style in styles if attribute(style, "default") not in ("", *_OFF))
        self._usual = next(
            (attribute(each, "styleId") for each in defaults if attribute(each, "type") == "paragraph"), ""
        )
        self._base = _formatted(Look(), child(child(child(root, "docDefaults"), "rPrDefault"), "rPr"))
        self._known: dict[tuple[Look, str], Look] = {}

    def of_paragraph(self, properties: Element | None) -> Look:
        return _formatted(self._styled(self._base, setting(properties, "pStyle") or self._usual), properties)

    def of_run(self, paragraph: Look, properties: Element | None) -> Look:
        style = setting(properties, "rStyle")
        return _formatted(self._styled(paragraph, style) if style else paragraph, properties)

    def _styled(self, base: Look, own: str) -> Look:
        if (base, own) not in self._known:
            line, look = [own], base
            while len(line) < _MOST_ANCESTORS and (parent := setting(self._styles.get(line[-1]), "basedOn")):
                line.append(parent)
            for each in reversed(line):
                style = self._styles.get(each)
                name = (setting(style, "name") or each).lower()
                look = look._replace(
                    is_heading=look.is_heading or bool(_HEADING.fullmatch(name)),
                    is_caption=look.is_caption or bool(_CAPTION.fullmatch(name)),
                    is_generated=look.is_generated or bool(_GENERATED.fullmatch(name)),
                    is_code=look.is_code or bool(_CODE.fullmatch(name)),
                )
                look = _formatted(_formatted(look, child(style, "pPr")), child(style, "rPr"))
            self._known[base, own] = look
        return self._known[base, own]


def _formatted(look: Look, properties: Element | None) -> Look:
    wanted = "{*}outlineLvl", "{*}numPr", "{*}vanish", "{*}vertAlign", "{*}rFonts"
    for each in () if properties is None else properties.iterchildren(*wanted):
        match name_of(each):
            case "outlineLvl":
                look = look._replace(is_heading=attribute(each) != "9")  # the level of body text
            case "numPr":
                level = setting(each, "ilvl")[:1]
                is_item = setting(each, "numId") != "0"
                look = look._replace(list_level=(int(level) if level.isdecimal() else 0) if is_item else None)
            case "vanish":
                look = look._replace(is_hidden=attribute(each) not in _OFF)
            case "vertAlign":
                look = look._replace(is_raised=attribute(each) == "superscript")
            case "rFonts":
                fonts = (attribute(each, name) for name in ("hAnsiTheme", "hAnsi", "asciiTheme", "ascii"))
                look = look._replace(font=next(filter(None, fonts), look.font))
    return look
