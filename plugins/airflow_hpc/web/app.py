"""The application that Airflow's API server mounts at `/hpc`."""

import base64
import hashlib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from airflow_hpc.engine.context import Engine
from airflow_hpc.hooks.connections import new_engine
from airflow_hpc.model.errors import HpcError
from airflow_hpc.web import actions, clusters, comparing, job, listing, pages, results
from airflow_hpc.web.access import guard
from airflow_hpc.web.backend import Backend
from airflow_hpc.web.render import render
from airflow_hpc.web.tails import Tails

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; object-src 'none'; base-uri 'none'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# In the page itself, since the static files need a login too. It does what `logIn` in frame.js does.
_LOG_IN = """
const outer = window.frameElement?.ownerDocument ?? document;
const { pathname, search, hash } = outer.location;
const href = `${document.links[0].pathname}?next=${encodeURIComponent(pathname + search + hash)}`;
Object.assign(outer.createElement("a"), { href }).click();
"""


def create_app(open_engine: Callable[[], Engine] = lambda: new_engine("the API server")) -> FastAPI:
    backend = Backend(open_engine)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        yield
        await backend.close()

    # FastAPI's own documentation routes would skip the guard.
    app = FastAPI(title="HPC", openapi_url=None, dependencies=[Depends(guard)], lifespan=lifespan)
    app.state.backend, app.state.tails = backend, Tails(backend)
    for module in (pages, listing, job, actions, clusters, results, comparing):
        app.include_router(module.router)
    for kind in (HTTPException, RequestValidationError, HpcError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(_SafeHeaders)
    return app


def _explain(request: Request, error: Exception) -> Response:
    status, message = 503, str(error)
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5])
        status, message = 422, "; ".join(problems)
    if request.scope["path"].removeprefix(request.scope["root_path"]).startswith("/api/"):
        return JSONResponse({"detail": message}, status)
    # Airflow answers 403 to a token that it did not sign, as after a restart with a new secret.
    if status == 401 or message == "Invalid JWT token":
        page = render(request, "logged_out.html", 401, script=_LOG_IN)
        digest = base64.b64encode(hashlib.sha256(_LOG_IN.encode()).digest()).decode()
        page.headers["Content-Security-Policy"] = f"{_HEADERS['Content-Security-Policy']}; script-src 'sha256-{digest}'"
        return page
    return render(request, "error.html", status, message=message)


class _SafeHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive, send_with_headers)
