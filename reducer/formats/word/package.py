"""The zip file around a Word document. A part that is not edited is written again with the same bytes."""

import posixpath
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import IO, NoReturn
from urllib.parse import unquote

from lxml import etree

from lm.errors import InputError
from reducer.formats.word.markup import Element, qualified

MAX_BYTES = 1_000_000_000  # of all the parts, unpacked
MAX_XML_BYTES = 200_000_000  # of one part that is read
MAX_TAGS = 8_000_000  # in such a part, since a tree takes far more room than its text

_TYPES = "[Content_Types].xml"
_WORDPROCESSING = "application/vnd.openxmlformats-officedocument.wordprocessingml"
_SUFFIXES = {
    f"{_WORDPROCESSING}.document.main+xml": ".docx",
    f"{_WORDPROCESSING}.template.main+xml": ".dotx",
    "application/vnd.ms-word.document.macroenabled.main+xml": ".docm",
    "application/vnd.ms-word.template.macroenabledtemplate.main+xml": ".dotm",
}
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # both Word 97's format and the wrapping of an encrypted file
_LOCKED = "is protected by a password; save a copy without it"
_NOT_WORD = "is not a Word document, whatever its name; open it and save it as .docx"


class Package:
    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self.name = name
        self._check_kind(stream)
        with self._unpacking():
            self._zip = zipfile.ZipFile(stream)
        members = self._zip.infolist()
        self.check_size(sum(member.file_size for member in members), MAX_BYTES, "bytes unpacked")
        if any(member.flag_bits & 1 for member in members):
            self.refuse(_LOCKED)
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            self.refuse(_NOT_WORD)
        if any(member.header_offset < 0 for member in members):
            self.refuse("is damaged: its index points outside it")
        self._members = {_key(member.filename): member for member in members}
        self._trees: dict[str, Element] = {}
        self._edited: dict[str, str] = {}  # each key with its name
        self.main, self._relations = self._find_main()
        self.suffix = _SUFFIXES.get(self._content_type(self.main)) or self.refuse(_NOT_WORD)

    def refuse(self, problem: str) -> NoReturn:
        raise InputError(f"{self.name}: {problem}")

    def read(self, part: str) -> Element:
        if _key(part) not in self._trees:
            member = self._members.get(_key(part)) or self.refuse(f"is damaged: it lacks {part}")
            self.check_size(member.file_size, MAX_XML_BYTES, f"bytes in {part}")
            with self._unpacking(), self._zip.open(member) as stream:
                data = stream.read(member.file_size + 1)  # without a size, it would unpack all that a liar holds
            self.check_size(data.count(b"<"), MAX_TAGS, f"tags in {part}")
            try:
                root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
            except etree.XMLSyntaxError as error:
                self.refuse(f"is damaged: {part}: {error.msg}")
            if root.getroottree().docinfo.doctype:
                self.refuse(f"{part} has a DOCTYPE, which no Word document may have")
            self._trees[_key(part)] = root
        return self._trees[_key(part)]

    def edit(self, part: str) -> Element:
        self._edited[_key(part)] = part
        return self.read(part)

    def related(self, kind: str) -> Iterator[str]:
        """The document's parts of a kind such as "styles"."""
        return (part for part, _ in self._targets(self.main, kind))

    def add(self, kind: str) -> str:
        """Give the document an empty part of that kind."""
        folder = posixpath.dirname(self.main)
        names = (posixpath.join(folder, f"{kind}{number or ''}.xml") for number in count())
        part = next(name for name in names if _key(name) not in self._members)
        namespace = etree.QName(self.read(self.main)).namespace
        self._trees[_key(part)] = etree.Element(etree.QName(namespace, kind), nsmap={"w": namespace})
        self.edit(part)
        if self._content_type(part) != (content_type := f"{_WORDPROCESSING}.{kind}+xml"):
            _append(self.edit(_TYPES), "Override", PartName=f"/{part}", ContentType=content_type)
        if _key(listing := _relations_of(self.main)) not in self._members:
            model = self.read(_relations_of(""))
            self._trees[_key(listing)] = etree.Element(model.tag, nsmap=model.nsmap)
        relations = self.edit(listing)
        taken = {each.get("Id") for each in relations}
        free = next(name for number in count(1) if (name := f"rId{number}") not in taken)
        _append(relations, "Relationship", Id=free, Type=f"{self._relations}/{kind}", Target=posixpath.basename(part))
        return part

    def save(self, stream: IO[bytes]) -> None:
        added = {key: zipfile.ZipInfo(part) for key, part in self._edited.items() if key not in self._members}
        with self._unpacking(), zipfile.ZipFile(stream, "w") as written:
            for key, member in (self._members | added).items():
                entry = zipfile.ZipInfo(member.filename, member.date_time)
                entry.compress_type = zipfile.ZIP_DEFLATED if key in self._edited else member.compress_type
                with written.open(entry, "w") as part:
                    if key in self._edited:
                        self._trees[key].getroottree().write(part, encoding="UTF-8", standalone=True)
                    else:
                        with self._zip.open(member) as original:
                            shutil.copyfileobj(original, part)

    def _check_kind(self, stream: IO[bytes]) -> None:
        opening = stream.read(len(_COMPOUND_FILE))
        if opening == _COMPOUND_FILE:
            if "EncryptedPackage".encode("utf-16-le") in stream.read(MAX_XML_BYTES):
                self.refuse(_LOCKED)
            self.refuse("is in the format of Word 97-2003 (.doc), whatever its name; open it and save it as .docx")
        if not opening.startswith(b"PK"):
            self.refuse(_NOT_WORD if opening else "is empty")

    def check_size(self, size: int, most: int, what: str) -> None:
        if size > most:
            self.refuse(f"a Word document may have at most {most:,} {what}; divide the file")

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
            self.refuse(f"is damaged, or was cut short ({error})")

    def _find_main(self) -> tuple[str, str]:
        """The document's part, and what the types of relation start with, which differs in a Strict file."""
        for part, kind in self._targets("", "officeDocument"):
            return part, posixpath.dirname(kind)
        self.refuse(_NOT_WORD)

    def _targets(self, owner: str, kind: str) -> Iterator[tuple[str, str]]:
        listing = _relations_of(owner)
        for each in self.read(listing).iterchildren("{*}Relationship") if _key(listing) in self._members else ():
            if each.get("Type", "").endswith(f"/{kind}") and each.get("TargetMode") != "External":
                path = posixpath.join("/", posixpath.dirname(owner), each.get("Target", ""))
                yield posixpath.normpath(path).lstrip("/"), each.get("Type")

    def _content_type(self, part: str) -> str:
        types = {
            _key(each.get("PartName") or each.get("Extension", "")): each.get("ContentType", "").lower()
            for each in self.read(_TYPES).iterchildren("{*}Default", "{*}Override")
        }
        return types.get(_key(part)) or types.get(_key(part).rpartition(".")[2], "")


def _key(part: str) -> str:
    """Names of parts are URIs, and their case does not count."""
    return unquote(part).replace("\\", "/").lstrip("/").lower()


def _relations_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _append(parent: Element, name: str, **attributes: str) -> None:
    etree.SubElement(parent, qualified(parent, name), attributes)
