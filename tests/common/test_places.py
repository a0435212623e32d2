import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer_common.places import origin, pattern


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("HTTPS://User:pw@Example.COM:443/a?b#c", "https://example.com"),
        ("http://example.com:443", "http://example.com:443"),
        ("http://my_host:8080/", "http://my_host:8080"),
        ("http://[0:0::1]:81/", "http://[::1]:81"),
        ("https://Bücher.de", "https://xn--bcher-kva.de"),
        ("https://faß.de", "https://xn--fa-hia.de"),
        ("https://first.com\\@second.com/", "https://first.com"),
        ("http://example.com:99999", ""),
        ("http://two words/", ""),
        ("http://[::1", ""),
        ("http:///path", ""),
        ("example.com", ""),
        ("file:///etc/hosts", ""),
        ("about:blank", ""),
    ],
)
def test_an_origin_is_written_as_a_browser_writes_it(url, expected):
    assert origin(url) == expected


@settings(derandomize=True, database=None, deadline=None)
@given(st.sampled_from(["", "http://", "https://a"]), st.text())
def test_any_text_has_a_stable_origin_and_a_pattern(start, rest):
    assert origin(origin(start + rest)) == origin(start + rest)
    assert pattern(start + rest, None)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://a.com", "/"),
        ("https://a.com/invoices/INV-12/view?page=2#top", "/invoices/*/view"),
        ("https://a.com/cart;jsessionid=1F", "/cart"),
        ("https://b.com/login", "https://b.com/login"),
        ("about:blank", "about:"),
    ],
)
def test_a_pattern_leaves_out_what_changes_between_runs(url, expected):
    assert pattern(url, "https://a.com/start") == expected
