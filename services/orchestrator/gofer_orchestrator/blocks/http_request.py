from contextlib import ExitStack
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator
from pydantic_core import to_json

from gofer_common.contracts.agent import BlockResult
from gofer_common.http_headers import HEADER_NAME
from gofer_common.places import origin
from gofer_orchestrator import commits, files, templates, written_urls
from gofer_orchestrator.blocks.base import Block, Hide, Json, OptionalText, Text, completed
from gofer_orchestrator.context import Context
from gofer_orchestrator.http_calls import request, written_secrets
from gofer_orchestrator.http_calls.exchange import SAFE_METHODS, Exchange
from gofer_orchestrator.http_calls.secrets import Secrets

Method = Annotated[
    Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"],
    BeforeValidator(lambda given: given.upper() if isinstance(given, str) else given),
]

_MOST_ECHOED_BYTES = 1024**2


class HttpRequest(Block):
    """HTTP Request: calls an API. Any status but 2xx fails the block.

    See [HTTP requests](http.md) for its output, its secrets and its limits.
    """

    block_type: Literal["http_request"] = "http_request"
    method: Method = "GET"
    """Any but GET, HEAD and OPTIONS is sent at most once."""
    url: Text = Field(min_length=1)
    """The address."""
    headers: dict[str, Text] = Field(default={}, max_length=100)
    """Names and values."""
    body: Json = None
    """An object or a list, sent as JSON or as the form that Content-Type names; or text."""
    files: dict[str, Text] = Field(default={}, max_length=100)
    """Form fields and the files to upload in them. The body is then the other fields."""
    timeout: float = Field(default=30, ge=1, le=300)
    """Seconds for the whole answer or, while a file arrives, for each part of it."""
    follow_redirects: bool = True
    """No secret follows a redirect to another origin."""
    save_response_as_file: bool = False
    """Keep the response among the run's files, and not in the output."""
    download_filename: OptionalText = None
    """The file's name. Unset, the server's."""
    secret_response_paths: list[str] = Field(default=[], max_length=20)
    """Places in a JSON response, such as `data.token`, whose values become placeholders."""

    @field_validator("headers")
    @classmethod
    def _named_well(cls, headers: dict[str, str]) -> dict[str, str]:
        if not all(map(HEADER_NAME.fullmatch, headers)):
            raise ValueError("a header's name is one word, with no space, colon or template")
        return headers

    @model_validator(mode="after")
    def _secrets_stay_out_of_files(self) -> "HttpRequest":
        if self.secret_response_paths and self.save_response_as_file:
            raise ValueError("secret_response_paths can't be taken out of a saved file")
        return self

    def without_secrets(self, hide: Hide) -> dict[str, Any]:
        url = self.url
        # One word is the key of an input, in the older form.
        home = "" if url.isidentifier() else origin(written_urls.in_field(url))

        def conceal(name: str, secret: str) -> str:
            return hide(f"{name} of {self.label}", secret, home)

        hidden = {
            "url": written_secrets.in_url(url, conceal),
            "headers": written_secrets.in_headers(self.headers, conceal),
            "body": written_secrets.in_body(self.body, conceal),
        }
        return {name: value for name, value in hidden.items() if name in self.model_fields_set}

    async def run(self, ctx: Context) -> BlockResult:
        rendered = await self._render(ctx)
        filename = await ctx.variables.render(self.download_filename or "")
        secrets = Secrets(ctx, origin(rendered.url))
        summary = f"{self.method} {written_urls.in_field(rendered.url)}"[:300]
        with ExitStack() as stack:
            wire = await rendered.on_the_wire(secrets, ctx.platform.store, stack)
            send = Exchange(ctx, self, rendered, secrets, wire, filename).send
            is_safe = self.method in SAFE_METHODS
            sent = await (send() if is_safe else commits.once(ctx, "http", summary, send))
        return _result(rendered, sent, summary)

    async def _render(self, ctx: Context) -> request.Rendered:
        variables = ctx.variables
        url = await variables.render_url(self.url)
        headers = {name: await variables.render(value) for name, value in self.headers.items()}
        body = await _render_body(ctx, self.body, request.content_type(headers))
        uploads = {
            name: await files.resolve(ctx, await variables.render(variables.by_key(reference)))
            for name, reference in self.files.items()
        }
        # Editors write an empty object for "no body".
        body = None if body == {} and self.method not in ("POST", "PUT", "PATCH") else body
        return request.Rendered(self.method, url, headers, body, uploads)


async def _render_body(ctx: Context, body: Any, kind: str) -> Any:
    if not isinstance(body, str):
        return await ctx.variables.render_json(body)
    body = ctx.variables.by_key(body)
    values = await ctx.variables.load(templates.names(body))
    if not kind or "json" in kind or templates.sole_expression(body) is not None:
        return templates.render_json(body, values)
    if kind == request.FORM:
        return templates.render_form(body, values)
    render = templates.render_markup if request.is_markup(kind) else templates.render
    return render(body, values)


def _result(rendered: request.Rendered, sent: commits.Sent, summary: str) -> BlockResult:
    answer = sent.value or {"output": {"confirmed_by_person": True}}
    output: dict[str, Any] = {"status_code": None, "url": rendered.url, "headers": {}, "body": None}
    output |= answer["output"]
    is_small = len(to_json(rendered.body)) <= _MOST_ECHOED_BYTES
    output |= {
        "response_headers": output["headers"],
        "response_body": output["body"],
        "request_method": rendered.method,
        "request_url": rendered.url,
        "request_headers": rendered.headers,
        "request_body": rendered.body if is_small else None,
    }
    rejection = f"{summary} was answered with status {sent.rejected}." if sent.rejected else ""
    reason = " ".join(filter(None, [rejection, answer.get("error")]))
    if not reason:
        return completed(output)
    if sent.earlier:
        reason += " It was sent by an earlier try, and was not repeated."
    category = "http_status" if rejection else answer["category"]
    return BlockResult(
        status="failed", output=output, failure_reason=reason, failure_category=category
    )
