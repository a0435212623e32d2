import pytest

from gofer_common.masking import Masks


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("is a+b%20C/d here", "is <first secret> here"),
        ("YSBiIGMvZA==", "<first secret>=="),
        ("a secret, and <first secret>", "a <second>, and <first secret>"),
        ("Basic dTphIGIgYy9k", "Basic dTp<first secret>"),
        ("a%2520b%2520c%252Fd, a b c&#47;d, a b c\\/d", "<first secret>, " * 2 + "<first secret>"),
        ("Key: a b c…", "Key: <first secret>…"),
        ("a b c, then", "a b c, then"),
        ("123", "<short>"),
        ("$1,123.00", "$1,123.00"),
    ],
)
def test_each_spelling_is_replaced_once(text, scrubbed):
    masks = Masks()
    for secret, placeholder in (
        ("a b c/d", "<first secret>"),
        ("secret", "<second>"),
        ("123", "<short>"),
    ):
        masks.hide(secret, placeholder)
    assert masks.scrub(text) == scrubbed
