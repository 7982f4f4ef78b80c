#!/usr/bin/env python3
"""Writes expected.npy: the case "two-windows", computed in doubles with no help from drywave."""

import math
import struct
from pathlib import Path

TOKENS, WINDOW, HEAD = 64, 32, 16


def uniform(seed: int, count: int) -> list[float]:
    """The floats of { uniform = [-2, 2], seed = SEED }."""
    numbers = []
    for index in range(count):
        bits = (seed + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        fraction = ((bits ^ bits >> 31) >> 11) / 2**53
        numbers.append(struct.unpack("f", struct.pack("f", -2 + 4 * fraction))[0])
    return numbers


def attention(q: list[float], k: list[float], v: list[float], bias: list[float]) -> list[float]:
    out: list[float] = []
    for query in range(TOKENS):
        first = query // WINDOW * WINDOW
        weights = {}
        for key in range(first, first + WINDOW):
            product = math.fsum(q[query * HEAD + i] * k[key * HEAD + i] for i in range(HEAD))
            weights[key] = math.exp(product / math.sqrt(HEAD) + bias[query - key + WINDOW - 1])
        total = math.fsum(weights.values())
        out += (math.fsum(weight * v[key * HEAD + i] for key, weight in weights.items()) / total for i in range(HEAD))
    return out


def main() -> None:
    q, k, v = (uniform(seed, TOKENS * HEAD) for seed in (1, 2, 3))
    out = attention(q, k, v, uniform(4, 2 * WINDOW - 1))
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': ({TOKENS}, {HEAD}), }}".ljust(117) + "\n"
    start = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode()
    Path(__file__).with_name("expected.npy").write_bytes(start + struct.pack(f"<{len(out)}d", *out))


if __name__ == "__main__":
    main()
