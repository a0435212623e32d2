"""The classifier, as a pure function: nothing here opens a socket."""

from ipaddress import ip_address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gofer_common.egress import EgressPolicy, check_url, parse_allow_hosts
from gofer_common.errors import InvalidError

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

# From IANA's special-purpose registries, and Azure's address for a machine's own host.
NOT_PUBLIC_V4 = (
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12 "
    "192.0.0.0/24 192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 "
    "224.0.0.0/4 240.0.0.0/4"
)
NOT_PUBLIC_V6 = "::/127 64:ff9b:1::/48 100::/64 2001::/32 2001:db8::/32 fc00::/7 fe80::/9 ff00::/8"


def addresses_in(networks):
    return st.one_of(st.ip_addresses(network=network) for network in networks.split())


def spellings(v4):
    """The address itself, and each IPv6 address that carries it."""
    carriers = [ip_address(f"{prefix}{v4}") for prefix in ("::ffff:", "::", "64:ff9b::")]
    return [v4, *carriers, ip_address(0x2002 << 112 | int(v4) << 80)]


def refusal(allowed, host, port, address, own=()):
    policy = EgressPolicy(parse_allow_hosts(allowed))
    return policy.refusal(host, port, ip_address(address), frozenset(map(ip_address, own)))


@seeded
@given(addresses_in(NOT_PUBLIC_V4), addresses_in(NOT_PUBLIC_V6), st.integers(1, 65535))
def test_a_private_address_is_refused_however_it_is_written(v4, v6, port):
    for address in (*spellings(v4), v6):
        assert f"`gofer config allow a.com:{port}`" in refusal("", "a.com", port, address)


@seeded
@given(addresses_in("1.0.0.0/8 93.0.0.0/8 172.32.0.0/11"), addresses_in("2600::/12 2a00::/12"))
def test_a_public_address_is_allowed(v4, v6):
    assert [refusal("", "a.com", 443, address) for address in (*spellings(v4), v6)] == [None] * 6


@seeded
@given(addresses_in("127.0.0.0/8 0.0.0.0/32"))
def test_the_stacks_own_port_is_refused_even_when_listed(v4):
    for address in (*spellings(v4), "::1", "::"):
        verdict = refusal(f"a.com,{v4},{address}", "a.com", 5432, address, own=["127.0.0.1"])
        assert "Gofer's own servers" in verdict


@pytest.mark.parametrize(
    ("allowed", "host", "port", "address", "passes"),
    [
        ("Wiki.Corp", "wiki.corp.", 80, "10.0.0.1", True),
        ("10.0.0.1", "wiki.corp", 80, "10.0.0.1", True),
        (" a , 10.0.0.1:81,", "10.0.0.1", 81, "10.0.0.1", True),
        ("[fd00:0::1]:81", "fd00::1", 81, "fd00::1", True),
        ("fd00::1", "fd00::1", 81, "fd00::1", True),
        ("10.0.0.1:81", "10.0.0.1", 82, "10.0.0.1", False),
        ("10.0.0.1", "10.0.0.10", 80, "10.0.0.10", False),
        ("wiki.corp", "a.wiki.corp", 80, "10.0.0.1", False),
    ],
)
def test_a_listed_host_is_allowed_and_no_other(allowed, host, port, address, passes):
    assert (refusal(allowed, host, port, address) is None) is passes


@pytest.mark.parametrize("entry", ["http://a", "a/b", "10.0.0.0/8", "*.corp", "a:b", "u@a", "a b"])
def test_a_bad_entry_is_named(entry):
    with pytest.raises(InvalidError) as error:
        parse_allow_hosts(f"fine,{entry}")
    assert repr(entry) in str(error.value)


@pytest.mark.parametrize(
    "url", ["", "a.com", "file:///a", "javascript:1", "http://", "http://a:b", "http://a b/"]
)
def test_only_web_addresses_are_urls(url):
    with pytest.raises(InvalidError, match="webhook_url must be an http"):
        check_url(url, "webhook_url")
