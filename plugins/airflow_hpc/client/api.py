"""Requests to Airflow that outlast a restart of its API server, and the expiry of a token."""

import asyncio
import os
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import httpx

from airflow_hpc.client.order import say
from airflow_hpc.model.errors import HpcError, InputError
from airflow_hpc.model.units import format_duration

TOKEN, USERNAME, PASSWORD = "AIRFLOW_HPC_TOKEN", "AIRFLOW_HPC_USERNAME", "AIRFLOW_HPC_PASSWORD"
_FIRST_CONTACT_S = 60
"""An address that has never answered is more likely wrong than restarting."""
T = TypeVar("T")


class UnreachableError(HpcError):
    """Airflow gave no usable answer. That says nothing about the run."""


class RefusedError(InputError):
    def __init__(self, status: int, detail: str) -> None:
        super().__init__(f"Airflow refused: {detail} (HTTP {status})")
        self.status, self.detail = status, detail


class Api:
    """Every request may be sent more than once."""

    def __init__(self, url: str, retry_for: float) -> None:
        self.url, self.has_answered = _base_url(url), False
        self.trouble: str | None = None
        """Why the last request has not got through."""
        self._retry_for = retry_for
        self._token = os.environ.get(TOKEN, "").strip()
        self._login = {"username": os.environ.get(USERNAME), "password": os.environ.get(PASSWORD)}
        if not self._token and not all(self._login.values()):
            raise InputError(f"Set {USERNAME} and {PASSWORD}, or {TOKEN}.")
        if not re.fullmatch(r"[!-~]*", self._token):
            raise InputError(f"{TOKEN} must hold the token alone.")
        # The server closes idle connections, and a request that races with that would look like an outage.
        limits = httpx.Limits(keepalive_expiry=1)
        self._http = httpx.AsyncClient(base_url=self.url, timeout=httpx.Timeout(60, connect=10), limits=limits)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def call(self, method: str, path: str, body: object = None) -> Any:
        return await self._patiently(partial(self._json, method, path, body))

    async def find(self, path: str) -> Any:
        """`None` for what Airflow does not have."""
        try:
            return await self.call("GET", path)
        except RefusedError as error:
            if error.status != httpx.codes.NOT_FOUND:
                raise
            return None

    async def save(self, path: str, file: Path) -> None:
        async def fetch() -> None:
            async with self._http.stream("GET", path, headers=self._headers()) as reply:
                await _check(reply)
                with file.open("wb") as target:
                    async for chunk in reply.aiter_bytes():
                        target.write(chunk)

        await self._patiently(fetch)

    def _headers(self) -> dict[str, str]:
        return {"Accept": "application/json"} | ({"Authorization": f"Bearer {self._token}"} if self._token else {})

    async def _json(self, method: str, path: str, body: object) -> Any:
        reply = await self._http.request(method, path, json=body, headers=self._headers())
        await _check(reply)
        return _content(reply)

    async def _patiently(self, request: Callable[[], Awaitable[T]]) -> T:
        since, pause = None, 0.25
        while True:
            try:
                answer = await self._logged_in(request)
            except (httpx.RequestError, UnreachableError) as error:
                why = str(error).rstrip(".") or type(error).__name__
                patience = self._retry_for if self.has_answered else min(self._retry_for, _FIRST_CONTACT_S)
                if self.trouble is None:
                    say(f"{self.url} is out of reach: {why}. Trying for {format_duration(patience)}.")
                self.trouble, since = why, since or time.monotonic()
                if (left := since + patience - time.monotonic()) <= 0:
                    raise UnreachableError(f"{self.url} is out of reach: {why}.") from None
                await asyncio.sleep(min(pause, left))
                pause = min(2 * pause, 3)
            except RefusedError:
                self._answered()
                raise
            else:
                self._answered()
                return answer

    def _answered(self) -> None:
        if self.trouble:
            say("The server answers again.")
        self.has_answered, self.trouble = True, None

    async def _logged_in(self, request: Callable[[], Awaitable[T]]) -> T:
        if self._token:
            try:
                return await request()
            except RefusedError as error:
                # Airflow answers 403 to a token that it cannot verify, as after a restart with a new key.
                # Only its words tell that from a 403 for a missing permission.
                if not (error.status == 401 or (error.status == 403 and "token" in error.detail.lower())):
                    raise
                if not all(self._login.values()):
                    raise InputError(f"{error}. Renew {TOKEN}, or set {USERNAME} and {PASSWORD}.") from None
                say(f"{error}. Logging in.")
        reply = await self._http.post("/auth/token", json=self._login)
        try:
            await _check(reply)
        except RefusedError as error:
            raise InputError(f"{error}, at {reply.url}. Check the address, {USERNAME} and {PASSWORD}.") from None
        if not (token := _content(reply).get("access_token")):
            raise UnreachableError("/auth/token gave no token")
        self._token = token
        return await request()


async def _check(reply: httpx.Response) -> None:
    status = reply.status_code
    if reply.is_success:
        return
    if reply.is_server_error or status in (httpx.codes.REQUEST_TIMEOUT, httpx.codes.TOO_MANY_REQUESTS):
        raise UnreachableError(f"HTTP {status} for {reply.url.path}")
    if reply.is_redirect:
        target = reply.headers.get("location", "").partition("?")[0]
        raise InputError(f"{reply.url} redirects to {target}. Give --url the final address.")
    await reply.aread()
    detail = _content(reply).get("detail")
    raise RefusedError(status, str(detail or reply.reason_phrase))


def _content(reply: httpx.Response) -> dict[str, Any]:
    """While Airflow restarts, a proxy in front of it may answer with a page of its own."""
    with suppress(ValueError):
        if isinstance(content := reply.json(), dict):
            return content
    raise UnreachableError(f"the reply to {reply.url.path} (HTTP {reply.status_code}) is not from Airflow's API")


def _base_url(text: str) -> str:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(text.strip())
        if url.userinfo:
            raise InputError(f"--url ends up in logs, so it cannot hold a login. Set {USERNAME} and {PASSWORD}.")
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16 and not url.query:
            return str(url.copy_with(fragment=None)).rstrip("/").removesuffix("/api/v2")
    raise InputError("--url must be Airflow's address, such as https://airflow.example.org.")
