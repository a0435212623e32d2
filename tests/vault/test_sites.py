import pytest

from gofer_vault.sites import may_type


@pytest.mark.parametrize(
    ("trusted", "target", "allowed"),
    [
        ("https://www.example.com/start", "https://login.example.com", True),
        ("https://example.com", "https://example.com:8443", True),
        ("http://example.com", "https://login.example.com", True),
        ("https://shop.example.co.uk", "https://id.example.co.uk", True),
        ("https://bücher.de", "https://www.xn--bcher-kva.de", True),
        ("http://127.0.0.1:8001/login", "http://127.0.0.1:8001", True),
        ("http://intranet/login", "http://intranet", True),
        ("https://example.com", "http://example.com", False),
        ("https://example.com", "http://login.example.com", False),
        ("https://example.com", "https://example.com.other.net", False),
        ("https://example.com", "https://notexample.com", False),
        ("https://example.co.uk", "https://other.co.uk", False),
        ("https://ours.github.io", "https://theirs.github.io", False),
        ("https://github.io", "https://theirs.github.io", False),
        ("https://faß.de", "https://fass.de", False),
        ("http://127.0.0.1:8001", "http://127.0.0.1:8002", False),
        ("http://10.0.0.1", "http://11.0.0.1", False),
        ("http://[::1]:8001", "http://[::1]:8002", False),
        ("http://intranet", "http://intranet:8080", False),
        ("http://one.corp", "http://two.corp", False),
        ("https://example.com", "null", False),
        ("about:blank", "about:blank", False),
    ],
)
def test_with_no_listed_origin_a_password_stays_on_the_callers_site(trusted, target, allowed):
    assert may_type(target, [], [trusted]) is allowed


def test_listed_origins_count_exactly_and_replace_the_site():
    listed, trusted = ["https://ID.example.com:443/"], ["https://www.example.com"]
    assert may_type("https://id.example.com", listed, trusted)
    for other in ("https://www.example.com", "http://id.example.com", "https://id.example.com:444"):
        assert not may_type(other, listed, trusted)


def test_with_no_origin_and_no_url_a_password_goes_nowhere():
    assert not may_type("https://example.com", [], [])
