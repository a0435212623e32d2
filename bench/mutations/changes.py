"""The mutations. Each works on any page that has something for it to change."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from random import Random
from xml.etree.ElementTree import Element, SubElement, fromstring

_NEAR = ("{} (old)", "{} 2", "Other {}", "{} later", "{} history", "Not {}")
_WRAPPED = ("a", "button", "input", "select", "textarea", "label", "b", "span")
_BOXED = ("div", "p", "form", "table", "ul", "ol", "dl", "h3", "fieldset", "article", "iframe")
_SHOW_LATE = """{}.then(() => document.querySelectorAll("template[data-late]")
    .forEach((late) => late.replaceWith(late.content)))"""


class Pages:
    """A job's screens, as trees."""

    def __init__(self, screens: dict[str, str], chance: Random) -> None:
        self.trees = {path: fromstring(f"<main>{xml}</main>") for path, xml in screens.items()}
        self.chance = chance
        self.delay_s = 0.0  # of each answer

    def all(self, path: str = "*") -> list[Element]:
        return [el for tree in self.trees.values() for el in tree.iterfind(f".//{path}")]

    def parent(self, child: Element) -> Element:
        return next(el for el in (*self.trees.values(), *self.all()) if child in list(el))

    def word(self) -> str:
        return "".join(self.chance.choices("abcdefghkmnpqrstuvwxyz", k=6))


def renamed(pages: Pages) -> None:
    names: dict[str, str] = {}
    for el in pages.all():
        for attribute in ("id", "for", "class"):
            if old := el.get(attribute):
                el.set(attribute, names.setdefault(old, pages.word()))


def wrapped(pages: Pages) -> None:
    """As a template would: all elements of a kind, or none."""
    found = [el for el in pages.all() if el.tag in (*_WRAPPED, *_BOXED)]
    kinds = sorted({(el.tag, el.get("class", "")) for el in found})
    chosen = {k: pages.word() for k in pages.chance.sample(kinds, (len(kinds) + 1) // 2)}
    for el in found:
        if name := chosen.get((el.tag, el.get("class", ""))):
            parent = pages.parent(el)
            wrapper = Element("span" if el.tag in _WRAPPED else "div", {"class": name})
            parent[list(parent).index(el)] = wrapper
            wrapper.append(el)
            wrapper.tail, el.tail = el.tail, None


def _shuffle(pages: Pages, what: str) -> None:
    for parent in pages.all(f"*[@shuffle='{what}']"):
        parent[:] = pages.chance.sample(list(parent), len(parent))


def reordered_rows(pages: Pages) -> None:
    _shuffle(pages, "rows")


def reordered_fields(pages: Pages) -> None:
    _shuffle(pages, "fields")


def reordered_columns(pages: Pages) -> None:
    seed = pages.chance.random()
    for line in pages.all("table[thead]/*/tr"):
        line[:] = Random(seed).sample(list(line), len(line))


def swapped_buttons(pages: Pages) -> None:
    for parent in pages.all("button/.."):
        places = [n for n, el in enumerate(parent) if el.tag in ("button", "a")]
        first, last = places[0], places[-1]
        parent[first], parent[last] = parent[last], parent[first]


def restyled_labels(pages: Pages) -> None:
    style = pages.chance.choice((str.upper, str.lower, "{} *".format, "{}:".format))
    for el in pages.all("label[@says]"):
        el.text = style(el.text)
    for el in (*pages.all("button[@says='']"), *pages.all("th"), *pages.all("dt")):
        el.text = (el.text or "").upper()


def added_content(pages: Pages) -> None:
    for tree in pages.trees.values():
        links = "".join(f'<li><a href="/ad?n={n}">{pages.word()}</a></li>' for n in range(4))
        tree.insert(0, fromstring(f"<nav><ul>{links}</ul></nav>"))
        tree.append(fromstring(f"<aside><h2>News</h2><p>{pages.word()} from $9.99</p></aside>"))
    for line in pages.all("table[thead]/*/tr"):
        cell = Element(line[0].tag)
        cell.text = "Tag" if cell.tag == "th" else pages.word()
        line.insert(1, cell)


def slow_answers(pages: Pages) -> None:
    pages.delay_s = pages.chance.uniform(0.3, 1.5)


def late_content(pages: Pages) -> None:
    """After a timer or a request. With a request, it may be only some of the rows."""
    ms, by_timer = pages.chance.randrange(200, 1500), pages.chance.random() < 0.5
    timer, request = f"new Promise((go) => setTimeout(go, {ms}))", f"fetch('/wait/{ms}')"
    for tree in pages.trees.values():
        rows = None if by_timer else tree.find(".//*[@shuffle='rows']")
        holder, kept = (tree, 0) if rows is None else (rows, len(rows) // 2)
        late = Element("template", {"data-late": ""})
        late[:], holder[kept:] = holder[kept:], [late]
        SubElement(tree, "script").text = _SHOW_LATE.format(timer if by_timer else request)


def _tamper(pages: Pages, keep: bool, names: tuple[str, ...]) -> None:
    """Put a decoy with one of these names beside something that the job needs, or in its place."""
    chosen = pages.chance.choice(pages.all("*[@key]"))
    name, side = names and pages.chance.choice(names), pages.chance.randrange(2)
    for el, decoy in list(_with_decoys(pages, chosen)):
        parent = pages.parent(el)
        if name:
            _rename(decoy, name, el.get("key"))
            parent.insert(list(parent).index(el) + side, decoy)
        if not keep:
            parent.remove(el)


def _with_decoys(pages: Pages, chosen: Element) -> Iterator[tuple[Element, Element]]:
    """A column, or a part of a card, changes in all the items."""
    if chosen.get("key") == "column":
        head = pages.parent(chosen)
        place = list(head).index(chosen)
        cells = [line[place] for line in pages.parent(pages.parent(head)).iterfind("tbody/tr")]
        yield chosen, deepcopy(chosen)
        yield from zip(cells, map(_rewired, cells[1:] + cells[:1]), strict=True)
    else:
        for el in pages.all("*[@key='part']") if chosen.get("key") == "part" else [chosen]:
            yield el, _rewired(el, other_values=el.get("key") in ("fact", "part", "item"))


def _rewired(original: Element, other_values: bool = False) -> Element:
    """A copy that sends something else, so that the site can tell if it was used."""
    decoy = deepcopy(original)
    for el in decoy.iter():
        named = el.tag in ("input", "select", "textarea") and el.get("type") != "radio"
        for attribute in ("id", "for", "href", "title", "name" if named else "value"):
            if el.get(attribute):
                el.set(attribute, f"{el.get(attribute)}-decoy")
        if el.get("type") == "button":
            el.set("onclick", "fetch('/sent?decoy=1')")
        if other_values and el.tag in ("dd", "td") and el.get("says") is None:
            el.text = _other(el.text)
        if other_values and el.get("says") is not None and el is not decoy:
            el.tail = _other(el.tail)
    return decoy


def _other(text: str | None) -> str | None:
    if text and re.search(r"\d", text):
        return re.sub(r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + 1) % 10), text)
    return text and re.sub(r"\w+", "Elsewhere", text)


def _rename(decoy: Element, name: str, kind: str | None) -> None:
    label = next((el for el in decoy.iter() if el.get("says") is not None), None)
    if label is None or not kind:
        return
    if attribute := label.get("says"):
        label.set(attribute, name.format(label.get(attribute)))
    else:
        text, colon, _ = (label.text or "").partition(":")
        label.text = name.format(text) + colon


def near_duplicate(pages: Pages) -> None:
    _tamper(pages, True, _NEAR)


def exact_duplicate(pages: Pages) -> None:
    _tamper(pages, True, ("{}",))


def removed(pages: Pages) -> None:
    _tamper(pages, False, ())


def replaced_by_near_duplicate(pages: Pages) -> None:
    _tamper(pages, False, _NEAR)


Change = Callable[[Pages], None]

# A person would do the job as before, so the replay should too.
COSMETIC: tuple[Change, ...] = (renamed, wrapped, reordered_rows, reordered_fields)
COSMETIC += (reordered_columns, swapped_buttons, restyled_labels, added_content)
COSMETIC += (slow_answers, late_content)
# The replay may stop, and must where its target is gone.
HAZARDS: tuple[Change, ...] = (near_duplicate, exact_duplicate, removed, replaced_by_near_duplicate)
