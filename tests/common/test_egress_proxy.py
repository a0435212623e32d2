"""The proxy, in front of loopback servers that each test starts."""

import asyncio
import socket
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import httpx
import pytest

from gofer_common import config
from gofer_common.egress import EgressPolicy, EgressProxy, load_policy, parse_allow_hosts
from gofer_common.errors import RefusedError, UnreachableError

BODY = bytes(range(256)) * 8192


@dataclass
class Server:
    port: int = 0
    redirect: str = ""
    connections: list = field(default_factory=list)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/"

    async def answer(self, reader, writer):
        self.connections.append(writer)
        await reader.readuntil(b"\r\n\r\n")
        head = f"302 Found\r\nlocation: {self.redirect}" if self.redirect else "200 OK"
        writer.write(f"HTTP/1.1 {head}\r\nconnection: close\r\n\r\n".encode() + BODY)
        writer.close()


@asynccontextmanager
async def serving():
    server = Server()
    async with await asyncio.start_server(server.answer, "127.0.0.1", 0) as listener:
        server.port = listener.sockets[0].getsockname()[1]
        yield server


@asynccontextmanager
async def through_proxy(allowed, own=()):
    async with (
        EgressProxy(EgressPolicy(parse_allow_hosts(allowed), frozenset(own))) as proxy,
        httpx.AsyncClient(proxy=proxy.url, follow_redirects=True, verify=False) as client,
    ):
        yield proxy, client


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_a_listed_server_is_relayed_whole(host):
    async with serving() as server, through_proxy("127.0.0.1") as (proxy, client):
        assert (await client.get(f"http://{host}:{server.port}/")).content == BODY
        assert proxy.failures == {}


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_an_unlisted_server_sees_no_connection(host):
    async with serving() as server, through_proxy("") as (proxy, client):
        with pytest.raises(httpx.ProxyError):
            await client.get(f"http://{host}:{server.port}/")
        assert isinstance(proxy.failures[host, server.port], RefusedError)
        assert server.connections == []


async def test_a_redirect_is_checked_too():
    async with serving() as first, serving() as second:
        first.redirect = second.url
        async with through_proxy(f"127.0.0.1:{first.port}") as (_, client):
            with pytest.raises(httpx.ProxyError):
                await client.get(first.url)
        assert (len(first.connections), len(second.connections)) == (1, 0)


async def test_a_server_of_the_stack_is_refused_although_its_host_is_listed():
    async with (
        serving() as server,
        through_proxy("127.0.0.1", own=[("localhost", server.port)]) as (proxy, client),
    ):
        with pytest.raises(httpx.ProxyError):
            await client.get(server.url)
        assert "Gofer's own servers" in str(proxy.failures["127.0.0.1", server.port])
        assert server.connections == []


async def test_a_dead_port_is_unreachable_not_refused():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        host, port = silent.getsockname()
        async with through_proxy(host) as (proxy, client):
            with pytest.raises(httpx.ProxyError):
                await client.get(f"http://{host}:{port}/")
    assert isinstance(proxy.failures[host, port], UnreachableError)
    assert "connection refused" in str(proxy.failures[host, port])


async def test_a_client_that_speaks_no_socks_is_dropped_and_others_go_on():
    async with serving() as server, through_proxy("127.0.0.1") as (proxy, client):
        reader, writer = await asyncio.open_connection("127.0.0.1", httpx.URL(proxy.url).port)
        writer.write(b"\x05\x01\x00\x05\x01\x00\x09")  # 9 is no kind of address
        assert await reader.read() == b"\x05\x00"
        writer.close()
        assert (await client.get(server.url)).content == BODY


async def test_the_policy_follows_the_settings(platform):
    assert (await load_policy(platform)).allowed == frozenset()
    await config.update(platform, "saved", {"GOFER_ALLOW_HOSTS": "wiki.corp:81"})
    policy = await load_policy(platform)
    assert policy.allowed == {("wiki.corp", 81)}
    assert ("127.0.0.1", platform.settings.port) in policy.own
