"""Connections, transactions and migrations."""

import fcntl
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, OperationalError

from airflow_hpc.model.errors import HpcError, InputError

HEAD = "0001"
_VERSION_TABLE = "hpc_schema_version"
_MIGRATION_LOCK = 0x687063
T = TypeVar("T")


class LedgerError(HpcError):
    """The ledger cannot be reached."""


class Database:
    def __init__(self, url: str, now: Callable[[], float] = time.time) -> None:
        self.now = now
        try:
            parsed = make_url(url)
        except (ArgumentError, ValueError):
            raise InputError("[hpc] ledger_url is not a database URL.") from None
        self.is_sqlite = parsed.get_backend_name() == "sqlite"
        if not self.is_sqlite and parsed.get_backend_name() != "postgresql":
            raise InputError("[hpc] ledger_url must start with sqlite:/// or postgresql://.")
        if self.is_sqlite:
            self._open_sqlite(Path(parsed.database or ""))
        else:
            self._engine = create_engine(parsed, pool_size=2, pool_pre_ping=True, hide_parameters=True)
            self._migrate()

    def _open_sqlite(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._engine = create_engine(
            f"sqlite:///{path}", connect_args={"timeout": 60, "isolation_level": None}, hide_parameters=True
        )
        event.listen(self._engine, "connect", _write_ahead)
        # SQLite does not wait for a lock while it switches to its write-ahead log.
        with Path(f"{path}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._migrate()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except OperationalError as error:
            raise LedgerError(f"The ledger did not answer: {error.orig}") from None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self.reading() as connection, connection.begin():
            # The second keeps a client that freezes from holding its locks for ever.
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE" if self.is_sqlite else "SET LOCAL idle_in_transaction_session_timeout = '60s'"
            )
            yield connection

    def _migrate(self) -> None:
        with self.reading() as connection:
            if inspect(connection).has_table(_VERSION_TABLE):
                version = connection.scalar(text(f"SELECT version_num FROM {_VERSION_TABLE}"))
                if version == HEAD:
                    return
                if version and version > HEAD:
                    raise LedgerError(f"The ledger is from a later release (schema {version}). Upgrade this one.")
        from alembic import command, config

        with self.writing() as connection:
            if not self.is_sqlite:
                connection.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
            settings = config.Config(attributes={"connection": connection, "version_table": _VERSION_TABLE})
            settings.set_main_option("script_location", f"{__package__}:migrations")
            command.upgrade(settings, "head")

    def close(self) -> None:
        self._engine.dispose()


def _write_ahead(connection: Any, _record: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")


def in_batches(values: Sequence[T]) -> Iterator[Sequence[T]]:
    """Few enough for one `IN (…)`."""
    return (values[start : start + 5000] for start in range(0, len(values), 5000))
