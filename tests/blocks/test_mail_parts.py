"""Addresses, HTML and TLS, without a stack."""

import base64
import json
import ssl

import pytest

from gofer_cli.stack.home import Home
from gofer_cli.stack.passwords import Passwords
from gofer_common import mail_addresses
from gofer_common.errors import InvalidError, RefusedError, UnreachableError
from gofer_common.mail import markup
from gofer_common.mail.connection import Route, check_without_tls
from gofer_common.mail_servers import MailServer
from gofer_orchestrator.mail.smtp import Conversation
from tests.support import mail
from tests.support.mail import SmtpServer


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("a@x.test,b@x.test; c@x.test\n d@x.test e@x.test,", [f"{n}@x.test" for n in "abcde"]),
        ('"Doe, Jane" <j@x.test>; Bo <b@x.test>', ["Doe, Jane j@x.test", "Bo b@x.test"]),
        ('a@x.test, "A \\"B\\" <c>" <j@x.test>', ["a@x.test", 'A "B" <c> j@x.test']),
        ("shown@x.test <real@x.test>", ["shown@x.test real@x.test"]),
        ("mailto:o'neil+a@X.test (Pat)", ["Pat o'neil+a@x.test"]),
    ],
)
def test_addresses_as_people_write_them(text, found):
    assert [f"{m.name} {m.address}".strip() for m in mail_addresses.parse(text, "to")] == found


@pytest.mark.parametrize(
    "text",
    [
        *("ada", "a@x.test, bob", "a@@x.test", "a@x..test", "é@x.test"),
        *(f"{typo} Ada <ada@x.test>" for typo in ("bob.x.test,", "bob.x.test", "bob,", "bob;")),
    ],
)
def test_what_is_no_address_is_never_skipped(text):
    with pytest.raises(InvalidError, match="email address"):
        mail_addresses.parse(text, "to")


@pytest.mark.parametrize(
    "kept",
    [
        '<!DOCTYPE html><html lang="de"><head><meta charset="utf-8"><style>a > b { color: red }'
        '</style></head><body style="margin:0"><table><tr><td nowrap>1 &lt; 2</td></tr></table>'
        "<br /></body></html>",
        '<a href="mailto:a@x.test">a</a><a href="tel:1">b</a><a href="#top">c</a>',
        '<img src="cid:logo"><img src="data:image/png;base64,AAAA">',
        "<!--[if mso]><table><![endif]--><!--[if !mso]><!--><p><!--<![endif]-->",
    ],
)
def test_cleaning_keeps_what_is_not_listed(kept):
    assert markup.clean(kept) == kept


@pytest.mark.parametrize(
    ("source", "cleaned"),
    [
        ("a<SCRIPT>1<2</SCRIPT>b<iframe><p>x</p></iframe>c<embed src=x>d", "abcd"),
        ("a<svg><svg></svg><a>x</a></svg>b<svg/>c<math>x</math><object>x</object>d", "abcd"),
        ('<meta HTTP-EQUIV=" Refresh" content=0><p OnClick=x id=a>', '<p id="a">'),
        ('<a href=" java&#9;script:x">a</a><a href="ftp://x">b</a>', "<a>a</a><a>b</a>"),
        ('<a href="data:image/png,x"><img src="data:text/html,x">', "<a><img>"),
        ("<!--[if mso]><script>x</script><![endif]-->", "<!--[if mso]><![endif]-->"),
        ("<![odd]>a <img src=x onerror=y", "<!--[odd]-->a &lt;img src=x onerror=y"),
    ],
)
def test_cleaning_removes_what_is(source, cleaned):
    assert markup.clean(source) == cleaned


@pytest.mark.parametrize("ampersand", ["&", "&amp;", "&#38;"])
@pytest.mark.parametrize("around", ["{}", "<table><tr><td>{}</td></tr></table>"])
def test_a_link_keeps_its_address_in_both_versions(ampersand, around):
    url = "https://x.test/?a=1&copy=2&region=eu&currency=EUR"
    link = '<a href="{}">&copy; &amp;lt;</a>'
    cleaned = markup.clean(around.format(link.format(url.replace("&", ampersand))))
    assert f'href="{url.replace("&", "&amp;")}"' in cleaned
    assert markup.as_text(cleaned) == f"[© &lt;]({url})"


def test_without_tls_no_password_leaves_the_machine():
    login, anonymous = MailServer("h", 25, False, "u", "p"), MailServer("h", 25, False)
    check_without_tls(login, "127.0.0.1")
    check_without_tls(anonymous, "10.0.0.1")
    for server, peer in ((login, "10.0.0.1"), (login, "8.8.8.8"), (anonymous, "8.8.8.8")):
        with pytest.raises(RefusedError, match="no TLS"):
            check_without_tls(server, peer)


@pytest.mark.parametrize("starts_with_tls", [True, False])
def test_tls_is_used_and_the_name_is_checked(tmp_path, monkeypatch, starts_with_tls):
    certificate = mail.certificate(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    options = {
        "tls_context": context,
        "require_starttls": True,
        "auth_exclude_mechanism": ["PLAIN"],
    }
    with SmtpServer(**{"ssl_context": context} if starts_with_tls else options) as smtp:

        def send(host):
            server = MailServer(host, smtp.port, starts_with_tls, "bot", smtp.password)
            conversation = Conversation(Route(server, ["127.0.0.1"]))
            conversation.address("a@x.test", ["b@x.test"], 20)
            conversation.deliver(b"Subject: a\r\n\r\n.\r\n")
            conversation.close()

        with pytest.raises(UnreachableError, match="CERTIFICATE_VERIFY_FAILED"):
            send("other.test")
        assert smtp.logins == []
        send("mail.test")
    assert [each.content for each in smtp.envelopes] == [b"Subject: a\r\n\r\n.\r\n"]


def test_a_server_that_repeats_the_login_puts_no_password_in_an_error():
    route = Route(MailServer("h", 25, False, "ada", "correct horse"), [])
    words = b"[AUTHENTICATIONFAILED] correct horse " + base64.b64encode(b"\0ada\0correct horse")
    assert route.quote(words) == "[AUTHENTICATIONFAILED] (hidden) (hidden)"


def test_a_home_without_mailpits_passwords_gets_them_and_keeps_its_own(tmp_path):
    (home := Home(tmp_path)).create()
    older = dict.fromkeys(("postgres", "nats", "minio", "link_secret", "operator_key"), "kept")
    (tmp_path / "passwords.json").write_text(json.dumps(older))
    passwords = Passwords.of(home)
    assert (passwords.postgres, len(passwords.mailpit_ui)) == ("kept", 48)
    assert Passwords.of(home) == passwords
