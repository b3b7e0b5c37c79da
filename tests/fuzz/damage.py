"""Seeded damage to a text. HPC_FUZZ_ROUNDS=100 makes each test try a hundred times as much."""

import os
import random
import re

_ROUNDS = int(os.environ.get("HPC_FUZZ_ROUNDS", "1"))
_PART = re.compile(rb"[A-Za-z_]+|\d+|[^\w]", re.DOTALL)
_ODD_WORDS = ["", "-1", "1e9", "nan", "9" * 12, "9" * 18, "9" * 5000, "²", "٣", "é", "\u00a0", "\u2028", "\x85", "%"]
_ODD = [word.encode() for word in [*_ODD_WORDS, *"\0\r\n\t\x0c |:=,.+-_/\\[]'\"#@$"]] + [b"\xff", b"\xc3", b"\n\n"]


def damaged(text: bytes, count: int):
    """Each has up to three parts swapped, added or lost. The same text always gets the same damage."""
    chance, whole = random.Random(text), _PART.findall(text)
    for _ in range(count * _ROUNDS):
        parts = list(whole)
        for _ in range(chance.randint(1, 3)):
            start, lost = chance.randrange(len(parts) + 1), chance.choice([0, 1, 1, 1, 2, 9])
            parts[start : start + lost] = [chance.choice(_ODD if chance.random() < 0.8 else whole)]
        yield b"".join(parts)
