"""Turn SPV_NV_cooperative_matrix into SPV_KHR_cooperative_matrix, which Debian 12's compiler cannot write.

The two differ in little but opcodes. A KHR type also says which operand of a product it is, so a kernel
gives each operand a type of its own, and its matrices are all row-major.
"""

import array

CAPABILITY, EXTENSION, TYPE_INT, CONSTANT = 17, 10, 21, 43
NV_CAPABILITY, KHR_CAPABILITY = 5357, 6022
NV_TYPE, NV_LOAD, NV_STORE, NV_MULTIPLY_ADD = 5358, 5359, 5360, 5361
KHR_TYPE, KHR_LOAD, KHR_STORE, KHR_MULTIPLY_ADD = 4456, 4457, 4458, 4459
LOAD, TYPE_VECTOR = 61, 23
HEADER_WORDS, BOUND = 5, 3

Instruction = tuple[int, list[int]]


def parse(words: list[int]) -> list[Instruction]:
    instructions, at = [], HEADER_WORDS
    while at < len(words):
        length = words[at] >> 16
        instructions.append((words[at] & 0xFFFF, words[at + 1 : at + length]))
        at += length
    return instructions


def encoded(op: int, *operands: int) -> list[int]:
    return [(len(operands) + 1) << 16 | op, *operands]


def string_words(text: str) -> list[int]:
    return array.array("I", text.encode().ljust(len(text) // 4 * 4 + 4, b"\0")).tolist()


def for_reflection(words: list[int]) -> list[int]:
    """With vectors in place of matrices, since SPIRV-Cross does not know those types."""
    result = words[:HEADER_WORDS]
    for op, operands in parse(words):
        result += encoded(TYPE_VECTOR, *operands[:2], 4) if op == NV_TYPE else encoded(op, *operands)
    return result


def uses_of_types(instructions: list[Instruction]) -> dict[int, int]:
    """0 for the left operand, 1 for the right and 2 for the sums."""
    type_of = {operands[1]: operands[0] for op, operands in instructions if op in (LOAD, NV_LOAD)}
    uses: dict[int, int] = {}
    for op, operands in instructions:
        if op == NV_MULTIPLY_ADD:
            uses |= {type_of[operands[2]]: 0, type_of[operands[3]]: 1, operands[0]: 2}
    return uses


def with_khr_matrices(words: list[int]) -> list[int]:
    instructions = parse(words)
    if (CAPABILITY, [NV_CAPABILITY]) not in instructions:
        return words
    uses, zero = uses_of_types(instructions), words[BOUND]
    result = [*words[:BOUND], zero + 3, *words[BOUND + 1 : HEADER_WORDS]]

    def emit(op: int, *operands: int) -> None:
        result.extend(encoded(op, *operands))

    for op, operands in instructions:
        if (op, operands) == (CAPABILITY, [NV_CAPABILITY]):
            emit(op, KHR_CAPABILITY)
        elif (op, operands) == (EXTENSION, string_words("SPV_NV_cooperative_matrix")):
            emit(op, *string_words("SPV_KHR_cooperative_matrix"))
        elif op == NV_TYPE:
            emit(KHR_TYPE, *operands, zero + uses[operands[0]])
        elif op == NV_LOAD:
            emit(KHR_LOAD, *operands[:3], zero, operands[3], *operands[5:])
        elif op == NV_STORE:
            emit(KHR_STORE, *operands[:2], zero, operands[2], *operands[4:])
        else:
            emit(KHR_MULTIPLY_ADD if op == NV_MULTIPLY_ADD else op, *operands)
        if op == TYPE_INT and operands[1:] == [32, 0]:
            for value in range(3):
                emit(CONSTANT, operands[0], zero + value, value)
    return result
