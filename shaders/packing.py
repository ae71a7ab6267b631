"""Packs SPIR-V to under a third of its size. runtime/plan/kernel.cpp unpacks it.

After the five words of the header, an instruction is the number of its kind (its opcode and length, which follow
the first time), then each operand's signed step from that of the latest instruction of that kind. Numbers are
LEB128, and steps are zigzag-coded.
"""

HEADER_WORDS = 5


def leb128(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + leb128(number >> 7)


def zigzag(step: int) -> int:
    signed = (step + 2**31) % 2**32 - 2**31
    return 2 * signed if signed >= 0 else -2 * signed - 1


def packed(words: list[int]) -> bytes:
    numbers = words[:HEADER_WORDS]
    latest: dict[int, tuple[int, list[int]]] = {}
    start = HEADER_WORDS
    while start < len(words):
        first, *operands = words[start : start + (words[start] >> 16)]
        kind, before = latest.get(first, (len(latest), [0] * len(operands)))
        numbers += [kind] if first in latest else [kind, first]
        numbers += (zigzag(now - then) for now, then in zip(operands, before, strict=True))
        latest[first] = kind, operands
        start += 1 + len(operands)
    return b"".join(map(leb128, numbers))
