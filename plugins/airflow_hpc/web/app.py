"""The application that Airflow's API server mounts at `/hpc`."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from fastapi import Depends, FastAPI

from airflow_hpc.engine.context import Engine
from airflow_hpc.hooks.connections import new_engine
from airflow_hpc.web import results
from airflow_hpc.web.access import guard
from airflow_hpc.web.backend import Backend


def create_app(open_engine: Callable[[], Engine] = lambda: new_engine("the API server")) -> FastAPI:
    backend = Backend(open_engine)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        yield
        await backend.close()

    # FastAPI's own documentation routes would skip the guard.
    app = FastAPI(title="HPC", openapi_url=None, dependencies=[Depends(guard)], lifespan=lifespan)
    app.state.backend = backend
    app.include_router(results.router)
    return app
