"""Records the public surface in tests/api/pinned/: declarations in each language, flags and JSON keys."""

import argparse
import json
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from declarations import declarations
from onnx import TensorProto, helper, save
from python_names import public_lines

ROOT = Path(__file__).resolve().parents[2]
PINNED = Path(__file__).resolve().parent / "pinned"


def printed(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def header_lines(_vkc: Path) -> Iterator[str]:
    for folder in sorted([*ROOT.glob("*/include/vkc"), *ROOT.glob("bindings/*/include/vkc")]):
        if folder.relative_to(ROOT).parts[0].startswith("build"):
            continue
        for header in sorted(folder.rglob("*.h")):
            name = header.relative_to(folder.parent).as_posix()
            yield name
            yield from (f"{name} {line}" for line in declarations(header.read_text()))


def python_lines(_vkc: Path) -> Iterator[str]:
    return public_lines(ROOT / "bindings/python/vkc")


def csharp_lines(_vkc: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "Members.exe")
        printed("mcs", f"-out:{program}", ROOT / "tests/api/Members.cs", *ROOT.glob("bindings/csharp/*.cs"))
        yield from sorted(printed("mono", program).splitlines())


def flag_lines(vkc: Path) -> Iterator[str]:
    overview, commands = printed(vkc, "--help").split("Subcommands:")
    names = re.findall(r"^  ([a-z-]+) ", commands, re.MULTILINE)
    pages = {"vkc": overview} | {f"vkc {name}": printed(vkc, name, "--help") for name in names}
    for command, page in pages.items():
        for usage in re.findall(r"^  ((?:-|[A-Z])\S*(?: \S+)*)", page, re.MULTILINE):
            flags, *rest = usage.split()
            value = rest[0] if rest else ""
            is_choice = re.fullmatch(r"[a-z0-9-]+(\|\S+)*", value)
            for flag in re.sub(r"\{.*?\}", "", flags).split(","):
                yield f"{command} {flag}" + (" is required" if "REQUIRED" in rest else "")
                yield from (f"{command} {flag} {choice}" for choice in value.split("|") if is_choice)


def key_lines(path: str, value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from key_lines(f"{path}.{key}", member)
    elif isinstance(value, list):
        yield f"{path}: list"
        for item in value:
            yield from key_lines(f"{path}[]", item) if isinstance(item, dict) else []
    else:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"


def json_lines(vkc: Path) -> Iterator[str]:
    ports = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, [64])] for name in "xy"]
    graph = helper.make_graph([helper.make_node("Relu", ["x"], ["y"], "relu")], "pins", ports[0], ports[1])
    with tempfile.TemporaryDirectory() as folder:
        model, trace = Path(folder, "model.onnx"), Path(folder, "trace.json")
        save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 14)], ir_version=8), model)
        for flag in ("--profile", "--chunks=2"):
            report = printed(vkc, "bench", model, "--json", "--runs=1", flag, "--trace", trace)
            yield from key_lines("bench --json ", json.loads(report))
            yield from key_lines("bench --trace ", json.loads(trace.read_text()))


SURFACES: dict[str, Callable[[Path], Iterator[str]]] = {
    "headers": header_lines,
    "python": python_lines,
    "csharp": csharp_lines,
    "flags": flag_lines,
    "json": json_lines,
}


def current(surface: str, vkc: Path) -> list[str]:
    return list(dict.fromkeys(SURFACES[surface](vkc)))


def pinned(surface: str) -> list[str]:
    return (PINNED / f"{surface}.txt").read_text().splitlines()


def missing_from(lines: list[str], wanted: list[str]) -> list[str]:
    return sorted(set(wanted) - set(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vkc", type=Path, default=ROOT / "build" / "vkc")
    parser.add_argument("--allow-changes", action="store_true", help="also drop the pins that no longer hold")
    args = parser.parse_args()
    for surface in SURFACES:
        lines = current(surface, args.vkc)
        if (gone := missing_from(lines, pinned(surface))) and not args.allow_changes:
            raise SystemExit("\n".join(["These are gone; restore them, or add --allow-changes:", *gone]))
        print(f"{surface}: {len(missing_from(pinned(surface), lines))} added, {len(gone)} dropped")
        (PINNED / f"{surface}.txt").write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    main()
