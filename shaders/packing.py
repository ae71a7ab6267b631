"""Packs SPIR-V to a quarter of its size, so that an app needs no compression library.

1. After the five words of the header, an instruction becomes the number of its kind (its opcode and length,
   which follow the first time), then each operand's zigzag-coded step from the latest of that kind.
2. Those numbers become runs: a count, as many numbers, then the length and distance of an earlier stretch.
3. Each number is written as LEB128.

runtime/plan/kernel.cpp does the reverse.
"""

HEADER_WORDS = 5
SHORTEST_REPEAT = 5


def leb128(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + leb128(number >> 7)


def zigzag(step: int) -> int:
    signed = (step + 2**31) % 2**32 - 2**31
    return 2 * signed if signed >= 0 else -2 * signed - 1


def match_length(numbers: list[int], earlier: int, later: int) -> int:
    length = 0
    while later + length < len(numbers) and numbers[earlier + length] == numbers[later + length]:
        length += 1
    return length


def with_repeats_named(numbers: list[int]) -> list[int]:
    result: list[int] = []
    seen: dict[tuple[int, ...], list[int]] = {}
    start = position = 0
    while position < len(numbers):
        earlier = seen.get(tuple(numbers[position : position + SHORTEST_REPEAT]), [])[-8:]
        length, source = max(
            ((match_length(numbers, each, position), each) for each in earlier), default=(0, 0)
        )
        end = position + max(length, 1)
        if length > 0:
            result += [position - start, *numbers[start:position], length, position - source]
            start = end
        for passed in range(position, end):
            seen.setdefault(tuple(numbers[passed : passed + SHORTEST_REPEAT]), []).append(passed)
        position = end
    return [*result, position - start, *numbers[start:], 0, 0]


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
    return b"".join(map(leb128, with_repeats_named(numbers)))
