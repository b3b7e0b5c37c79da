"""The random names of sets, allocations and attempts."""

import re
import secrets

TOKEN_LENGTH = 10
_ALPHABET = "abcdefghijkmnpqrstuvwxyz23456789"
TOKEN_PATTERN = f"[{_ALPHABET}]{{{TOKEN_LENGTH}}}"
_NAME_WITH_TOKEN = re.compile(f".*-({TOKEN_PATTERN})")


def new_token() -> str:
    return "".join(_ALPHABET[byte % 32] for byte in secrets.token_bytes(TOKEN_LENGTH))


def restart_token(token: str) -> str:
    """The attempt that follows when the scheduler requeues this one. The wrapper derives it likewise."""
    return f"{token}r"


def batch_name(experiment: str, token: str, length: int) -> str:
    stem = re.sub(r"^[^A-Za-z]+|[^A-Za-z0-9_]", "", experiment) or "hpc"
    return f"{stem[: length - TOKEN_LENGTH - 1]}-{token}"


def token_in(name: str) -> str | None:
    # Torque appends a member's index to its array's name.
    found = _NAME_WITH_TOKEN.fullmatch(name) or _NAME_WITH_TOKEN.fullmatch(re.sub(r"-\d+$", "", name))
    return found[1] if found else None
