"""Connections, transactions and migrations."""

import fcntl
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import Connection, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, InterfaceError, InternalError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from airflow_hpc.ledger.unreadable import read_json
from airflow_hpc.model.errors import HpcError, InputError

HEAD = "0007"
_VERSION_TABLE = "hpc_schema_version"
_MIGRATION_LOCK = 0x687063
_CLOCK = "SELECT extract(epoch FROM clock_timestamp())"
_RELEASE_FROZEN_CLIENTS = "set_config('idle_in_transaction_session_timeout', '60s', true)"
_OPTIONS: dict[str, Any] = {"hide_parameters": True, "json_deserializer": read_json}
T = TypeVar("T")


class LedgerError(HpcError):
    """The ledger cannot be reached, or has no room."""


class Database:
    def __init__(self, url: str, now: Callable[[], float] | None = None) -> None:
        self._behind_server_s = 0.0
        self.now = now or (lambda: time.time() + self._behind_server_s)
        """Machines that share a ledger compare their times, so all go by its server's clock."""
        try:
            parsed = make_url(url)
        except (ArgumentError, ValueError):
            raise InputError("[hpc] ledger_url is not a database URL.") from None
        self.is_sqlite = parsed.get_backend_name() == "sqlite"
        if not self.is_sqlite and parsed.get_backend_name() != "postgresql":
            raise InputError("[hpc] ledger_url must start with sqlite:/// or postgresql://.")
        if self.is_sqlite:
            self._path = Path(parsed.database or "")
            try:
                self._open_sqlite(self._path)
            except OSError as error:
                raise LedgerError(f"Cannot open the ledger {self._path}: {error.strerror}.") from None
        else:
            self._engine = create_engine(parsed, pool_size=2, pool_pre_ping=True, **_OPTIONS)
            self._migrate()
            with self.reading() as connection:
                self._set_clock(connection, _CLOCK)

    def _set_clock(self, connection: Connection, query: str) -> None:
        asked_at = time.time()
        answer = float(connection.exec_driver_sql(query).scalar_one())
        self._behind_server_s = min(max(self._behind_server_s, answer - time.time()), answer - asked_at)

    def _open_sqlite(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._engine = create_engine(
            f"sqlite:///{path}", connect_args={"timeout": 60, "isolation_level": None}, **_OPTIONS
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
        except (OperationalError, InterfaceError, InternalError) as error:
            raise LedgerError(self._explain(error.orig)) from None
        except PoolTimeoutError:
            raise LedgerError("The ledger did not answer: all of our connections to it are busy.") from None

    def _explain(self, error: BaseException | None) -> str:
        # SQLite calls a full disk an I/O error, too, if it is its shared memory that cannot grow.
        with suppress(OSError):
            if self.is_sqlite and not shutil.disk_usage(self._path.parent).free:
                return f"The ledger's disk is full: {self._path}. Make room there."
        return f"The ledger did not answer: {' '.join(str(error).split())}"

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self.reading() as connection, connection.begin():
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                self._set_clock(connection, f"{_CLOCK}, {_RELEASE_FROZEN_CLIENTS}")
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


def in_batches(values: Sequence[T], size: int = 5000) -> Iterator[Sequence[T]]:
    """Few enough for one `IN (…)`."""
    return (values[start : start + size] for start in range(0, len(values), size))
