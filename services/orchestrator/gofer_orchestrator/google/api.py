"""Requests to one of Google's APIs, and what their errors mean for the user."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import httpx

from gofer_common.errors import UnreachableError
from gofer_orchestrator.commits import UnknownOutcomeError
from gofer_orchestrator.context import Context
from gofer_orchestrator.google import tokens
from gofer_orchestrator.http_calls import services


@dataclass(frozen=True)
class Product:
    name: str
    url: str
    scope: str


_SCOPES = "https://www.googleapis.com/auth"
DRIVE = Product("Google Drive", "https://www.googleapis.com", f"{_SCOPES}/drive")
SHEETS = Product("Google Sheets", "https://sheets.googleapis.com", f"{_SCOPES}/spreadsheets")
GMAIL = Product("Gmail", "https://gmail.googleapis.com", f"{_SCOPES}/gmail.send")
TRIES = 7  # whose pauses outlast a quota's minute


class ServerFaultError(services.BusyError):
    """Google failed, before or after it did what was asked."""

    category = "service_fault"


@dataclass
class Google:
    client: httpx.AsyncClient
    account: tokens.Account
    product: Product
    url: str
    subject: str  # such as "the spreadsheet 1x2"
    _has_renewed: bool = False

    async def ask(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        """For a request that is safe to repeat."""
        response = await services.patiently(lambda: self.send(method, path, **options), TRIES)
        if not (answer := await services.json_object(response)):
            raise services.ServiceError(f"{self.product.name} did not answer with JSON.")
        return answer

    async def commit(self, path: str, otherwise: str, **options: Any) -> httpx.Response:
        """For `commits.once`: a POST that is sent again only if Google has turned it away."""

        async def send() -> httpx.Response:
            await self.account.token(self.client)
            try:
                return await self.send("POST", path, **options)
            except ServerFaultError as error:
                raise UnknownOutcomeError(str(error).rstrip(".")) from None
            except (*services.BROKEN, httpx.ReadTimeout, httpx.WriteTimeout, httpx.DecodingError):
                raise UnknownOutcomeError(f"{self.product.name} did not answer") from None

        try:
            return await services.patiently(send, TRIES)
        except httpx.HTTPError:
            raise UnreachableError(f"Google can't be reached, so {otherwise}.") from None

    async def send(
        self, method: str, path: str, headers: dict[str, str] | None = None, **options: Any
    ) -> httpx.Response:
        signed = {"Authorization": f"Bearer {await self.account.token(self.client)}"}
        url = self.url + path if path.startswith("/") else path
        response = await services.call(
            self.client, method, url, headers=signed | (headers or {}), **options
        )
        if not response.is_success:
            raise await self._refusal(method, response)
        return response

    async def _refusal(self, method: str, response: httpx.Response) -> services.ServiceError:
        status, name = response.status_code, self.account.name
        error = (await services.json_object(response)).get("error")
        said = str(error.get("message", "")) if isinstance(error, dict) else ""
        said = self.account.masks.scrub(said)[:500] or response.reason_phrase
        message = f"{self.product.name} answered {status} for {self.subject}: {said.rstrip('.')}."
        reasons = str(error).lower()
        if status == 401 and not self._has_renewed:
            self._has_renewed = True
            self.account.forget_token()
            expired = services.BusyError(message)
            expired.pause_s = 0
            return expired
        if "ratelimitexceeded" in reasons:  # Drive says so with a 403
            return services.refusal(response, message, busy=True)
        if "service_disabled" in reasons or "accessnotconfigured" in reasons:
            message += f" Enable the {self.product.name} API in the key's Google Cloud project."
        elif "scope" in reasons:
            message += f" The refresh token needs the scope {self.product.scope}."
        elif "storagequota" in reasons:
            message += f" A service account has no storage: add {name} to a shared drive."
        elif status in (403, 404) and self.product is not GMAIL:
            role = "a Viewer to read it, or an Editor to write" if method == "GET" else "an Editor"
            message += f" Check the address, and share it with {name}, as {role}."
        refusal = services.refusal(response, message)
        if response.is_server_error:
            fault = ServerFaultError(message)
            fault.pause_s = getattr(refusal, "pause_s", None)
            return fault
        return refusal


@asynccontextmanager
async def connect(
    ctx: Context, credential: str, product: Product, subject: str
) -> AsyncIterator[Google]:
    """Only the operator can change where a key or a token goes."""
    other = await services.base_url(ctx.platform, "GOFER_GOOGLE_URL")
    token_url = f"{other}/token" if other else tokens.TOKEN_URL
    account = await tokens.account(ctx, credential, token_url, product.scope)
    async with services.client_for(ctx.platform, f"The request to {product.name}") as client:
        yield Google(client, account, product, other or product.url, subject)
