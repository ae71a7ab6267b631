"""Reads what statistics_layer.cpp wrote of a pipeline: the statistics and listings of Mesa's compilers."""

import re
from dataclasses import dataclass
from pathlib import Path

from protocol import BenchError

# As Adreno's and Mali's compilers name them. Adreno's also count arrays that found no registers.
REGISTERS = ("Registers used",)
SPILLS = ("STP Count", "LDP Count", "Spills", "Fills")

INSTRUCTION = re.compile(r"\s*(?:con |div )?(\d+)(?:x(\d+))?\s+%\d+ = (?:\(\w+\))?(\S+)")
MULTIPLY = re.compile(r"f(mul|fma|mad)(_\w+)?!?$")
LOAD = re.compile(
    r"txf|txl|tex$|@load_(ssbo|ubo|global|shared|scratch|texel)(?!_address)|@(bindless_)?image_load"
)


@dataclass
class Loop:
    multiply_adds: int = 0
    loads: int = 0  # Instructions, each of at most four words.
    loaded_bytes: int = 0


@dataclass
class Report:
    registers: int
    spills: int  # Instructions that store to or load from private memory.
    inner_loop: Loop


def loops_of(listing: str) -> list[Loop]:
    """Each loop's own instructions, without those of the loops in it. The first is the code outside all."""
    loops = [Loop()]
    open_blocks = [loops[0]]
    for line in listing.splitlines():
        code = line.split("//")[0].strip()
        if code.startswith("}") and len(open_blocks) > 1:
            open_blocks.pop()
        if code.endswith("{"):
            loops += [Loop()] if code.startswith("loop") else []
            open_blocks.append(loops[-1] if code.startswith("loop") else open_blocks[-1])
        elif found := INSTRUCTION.match(line):
            bits, width, operation = int(found[1]), int(found[2] or 1), found[3]
            if MULTIPLY.match(operation):
                open_blocks[-1].multiply_adds += width
            elif LOAD.match(operation):
                open_blocks[-1].loads += -(-bits * width // 128)
                open_blocks[-1].loaded_bytes += bits * width // 8
    return loops


def read(path: Path) -> Report:
    head, *listings = re.split(r"^@@ ", path.read_text(errors="replace"), flags=re.MULTILINE)
    statistics = dict(line.split("\t") for line in head.splitlines())
    registers, spills = (
        [int(statistics[name]) for name in names if name in statistics] for names in (REGISTERS, SPILLS)
    )
    programs = [listing for listing in listings if "NIR" in listing.partition("\n")[0]]
    if not (registers and spills and programs):
        raise BenchError(f"expected registers, spills and NIR from the driver, found {', '.join(statistics)}")
    outside, *loops = loops_of(programs[-1])
    working = [loop for loop in loops if loop.multiply_adds and loop.loads]
    return Report(
        registers[0], sum(spills), max(working, key=lambda loop: loop.multiply_adds, default=outside)
    )
