"""A readable refusal in the trigger form. Airflow shows JSON Schema's message, which for a pattern is the pattern."""

import re

from airflow_hpc.model.params import SAFE_TEXT

# The message is "'a b' is not a '<format>'".
PLAIN_WORD = (
    "word of letters, digits and _.,:/@+=%- that does not start with -. "
    "To allow more, give this param an enum or a pattern in the experiment"
)


def register_formats() -> None:
    """Airflow checks with every format that jsonschema knows. Without this one, the submit task refuses the value."""
    from jsonschema import FormatChecker  # type: ignore[import-untyped]

    FormatChecker.checkers[PLAIN_WORD] = (lambda text: not isinstance(text, str) or re.fullmatch(SAFE_TEXT, text), ())
