"""WordprocessingML by local names, since Strict files have the usual elements in another namespace."""

from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element


def name_of(element: Element) -> str:
    """Empty for an XML comment or instruction."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def qualified(like: Element, name: str) -> str:
    """A name in the namespace of an element."""
    return like.tag[: like.tag.find("}") + 1] + name


def child(element: Element | None, name: str) -> Element | None:
    return None if element is None else next(element.iterchildren("{*}" + name), None)


def attribute(element: Element | None, name: str = "val") -> str:
    return "" if element is None else element.get(qualified(element, name), "")


def setting(element: Element | None, name: str) -> str:
    return attribute(child(element, name))


def make(like: Element, name: str, *children: Element, **attributes: str) -> Element:
    named = {qualified(like, key): value for key, value in attributes.items()}
    element = like.makeelement(qualified(like, name), named, {"w": etree.QName(like).namespace})
    element.extend(children)
    return element


def text_element(like: Element, text: str, name: str = "t") -> Element:
    element = make(like, name)
    element.text = text
    element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    return element
