import pytest

from gofer_orchestrator.blocks.http_request import HttpRequest

URL = "https://a.test"


def hidden(**fields):
    block = HttpRequest.model_validate({"label": "a", "url": URL, **fields})
    return block.without_secrets(lambda name, secret, origin: f"<{secret}>")


@pytest.mark.parametrize(
    ("field", "written", "sealed"),
    [
        (
            "url",
            f"{URL}/?q=1&api_key=a%2Bb&n={{{{ n }}}}",
            f"{URL}/?q=1&api_key=<a+b>&n={{{{ n }}}}",
        ),
        ("url", "https://me:p%40ss@a.test/a@b", "https://me:<p@ss>@a.test/a@b"),
        ("url", "https://t0ken@a.test", "https://<t0ken>@a.test"),
        ("url", f"{URL}?key=AIza5y", f"{URL}?key=<AIza5y>"),
        ("headers", {"Authorization": "Bearer abc"}, {"Authorization": "Bearer <abc>"}),
        ("headers", {"cookie": "a=1; b=2", "Accept": "x"}, {"cookie": "<a=1; b=2>", "Accept": "x"}),
        ("headers", {"X-Token": "{{ u }}:s3cr3t-one"}, {"X-Token": "{{ u }}:<s3cr3t-one>"}),
        ("body", {"a": [{"clientSecret": "s"}]}, {"a": [{"clientSecret": "<s>"}]}),
        ("body", {"password": 123456}, {"password": "<123456>"}),
        ("body", '{"n": {{ n }}, "password": "a\\"b"}', '{"n": {{ n }}, "password": "<a"b>"}'),
        ("body", "user=me&password=a+b", "user=me&password=<a b>"),
    ],
)
def test_written_secrets_are_found(field, written, sealed):
    assert hidden(**{field: written})[field] == sealed


@pytest.mark.parametrize(
    "fields",
    [
        {"url": f"{URL}/?keyword=iphone15&sort_key=price&max_tokens=100&token={{{{ t }}}}"},
        {"url": "https://{{ user }}:{{ login.password }}@a.test"},
        {"headers": {"Authorization": "Bearer {{ token }}", "X-Api-Key": ""}},
        {"headers": {"Authorization": f"Bearer gofer-secret:cred_{'1' * 22}"}},
        {"url": f"https://gofer-secret:cred_{'1' * 22}@a.test"},
        {"body": {"key": "colour", "token_type": "bearer", "max_tokens": 5, "has_password": True}},
    ],
)
def test_ordinary_data_and_placeholders_are_left_alone(fields):
    assert hidden(**fields) == {"url": URL, **fields}


@pytest.mark.parametrize(
    ("url", "origin"),
    [("a.test/{{ v }}", URL), (URL + "{{ v }}", URL), ("https://{{ v }}.a.test", ""), ("v", "")],
)
def test_a_secret_is_bound_to_a_written_origin(url, origin):
    block = HttpRequest(label="a", url=url, body={"token": "t"})
    assert block.without_secrets(lambda name, secret, home: home)["body"] == {"token": origin}
