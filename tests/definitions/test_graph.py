from types import SimpleNamespace

import pytest

from gofer_orchestrator.definitions.graph import LinkError, link


def blocks(text):
    """`a>b` links a to b, and `c?x,y>r` is a conditional whose branches rejoin at r."""
    for word in text.split():
        word, _, following = word.partition(">")
        label, _, branches = word.partition("?")
        targets = [each or None for each in branches.split(",")] if "?" in word else []
        yield SimpleNamespace(label=label, next_block_label=following or None, branches=targets)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("written", "order", "links"),
    [
        ("", "", ""),
        ("a b c", "abc", "ab bc"),
        ("a>b b c", "abc", "ab bc"),
        ("a>c b c>b", "acb", "ac cb"),
        ("a b>a", "ba", "ba"),
        ("c?x,y x y", "cxy", ""),
        ("r c?x,y,>r x>z y z", "cxyzr", "cr xz yr zr"),
        ("c?n,y>r n?x,>m x m y r", "cnxmyr", "cr nm xm mr yr"),
        ("c?n,y>r n?x, x y r", "cnxyr", "cr nr xr yr"),
        ("c?x,z>r x r>z z", "cxrz", "cr xr rz"),
        ("c?n>r n?x,r>m x m r>z z", "cnxmrz", "cr nm xm mr rz"),
        ("a F b", "abF", "ab"),
        ("c?x,y>r x>F y r>F F", "cxyrF", "cr yr"),
        ("F", "F", ""),
    ],
)
def test_order(written, order, links, version):
    graph = link(list(blocks(written)), version, "F")
    assert graph.order == list(order)
    assert graph.first == (order.replace("F", "")[:1] or None)
    assert graph.next == dict.fromkeys(order) | dict(links.split())


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("a>a", "cycle: a -> a"),
        ("a>c c?w,x w>c x", "cycle: c -> w -> c"),
        ("a>c b>c c", "which is first: a, b"),
        ("a c?x x", "which is first: a, c"),
    ],
)
def test_refusals(written, cause):
    with pytest.raises(LinkError, match=cause):
        link(list(blocks(written)), 2, None)
