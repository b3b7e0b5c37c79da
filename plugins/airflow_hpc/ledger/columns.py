"""Column types that take whatever a cluster or a user may say, alike on SQLite and PostgreSQL."""

import re

import sqlalchemy as sa

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Text(sa.TypeDecorator[str]):
    """A NUL, or a byte that was not UTF-8, becomes U+FFFD."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value if value is None or value.isprintable() else _UNSTORABLE.sub("\ufffd", value)


class Figure(sa.TypeDecorator[int]):
    """One that is too large for its column is no real figure, and is stored as unknown."""

    impl = sa.Integer
    cache_ok = True

    def process_bind_param(self, value: int | None, dialect: sa.Dialect) -> int | None:
        return value if value is not None and abs(value) < 2**31 else None


class BigFigure(sa.TypeDecorator[int]):
    impl = sa.BigInteger
    cache_ok = True

    def process_bind_param(self, value: int | None, dialect: sa.Dialect) -> int | None:
        return value if value is not None and abs(value) < 2**63 else None
