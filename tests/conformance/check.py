"""Runs `vkc test` on a suite. No case may be wrong or crash, and every case on the suite's list must pass.

With VKC_UPDATE_LISTS=1 in the environment, cases that newly pass are added to the list.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

import onnx

NODE_CASES = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"
CASE_LINE = re.compile(r"^\[\d+/\d+\] (.+?): (passed|refused|WRONG)(.*)$", re.MULTILINE)
SUMMARY = re.compile(r"^\d+ passed, \d+ refused, \d+ wrong$", re.MULTILINE)
# Leaks are reported after the last case, so no case is marked wrong for them.
VALIDATION_MESSAGE = re.compile(r"^validation: ", re.MULTILINE)
CONTROL_FLOW = {"If", "Loop", "Scan"}


def frozen_data(graph: onnx.GraphProto, frozen: list[str]) -> list[str]:
    """A case with control flow may freeze shapes and axes, but nothing that steers or feeds it."""
    operands = {name for node in graph.node if node.op_type in CONTROL_FLOW for name in node.input}
    types = {given.name: given.type.tensor_type for given in graph.input}
    lists = {
        name for name, t in types.items() if t.elem_type == onnx.TensorProto.INT64 and len(t.shape.dim) == 1
    }
    return [name for name in frozen if name in operands or name not in lists]


def check_scope(printed: str, cases: Path, scope: list[str]) -> list[str]:
    """Prints how many of the cases in scope pass, and returns the problems."""
    passed = {name: rest for name, verdict, rest in CASE_LINE.findall(printed) if verdict == "passed"}
    graphs = {name: onnx.load(cases / name / "model.onnx").graph for name in scope}
    steered = [name for name in scope if any(node.op_type in CONTROL_FLOW for node in graphs[name].node)]
    for names, kind in ((scope, "in scope"), (steered, "in scope with control flow")):
        print(f"{sum(name in passed for name in names)} of {len(names)} cases {kind} pass")
    problems = []
    for name in steered:
        _, _, frozen = passed.get(name, "").partition("frozen: ")
        if frozen and (data := frozen_data(graphs[name], frozen.split(", "))):
            problems.append(f"{name}: passes only with its data frozen: {', '.join(data)}")
    return problems


def problems_of(result: subprocess.CompletedProcess[str], must_pass: set[str]) -> list[str]:
    lines = {match[1]: match for match in CASE_LINE.finditer(result.stdout)}
    if result.returncode not in (0, 1) or not SUMMARY.search(result.stdout):
        return [f"vkc stopped with status {result.returncode}: {result.stdout[-300:]}\n{result.stderr}"]
    problems = [f"{name}: is on the list, but did not run" for name in sorted(must_pass - set(lines))]
    for name, line in lines.items():
        if line[2] == "WRONG" or (line[2] == "refused" and name in must_pass):
            problems.append(line[0])
    if VALIDATION_MESSAGE.search(result.stderr):
        problems.append(result.stderr)
    if not must_pass:
        problems.append("the list of cases that must pass is empty")
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vkc", type=Path)
    parser.add_argument("list", type=Path, help="the names of the cases that must pass")
    parser.add_argument("--cases", type=Path, default=NODE_CASES, help="default: the node cases of ONNX")
    parser.add_argument("--scope", type=Path, help="the names of the cases that vkc aims to pass")
    args, flags = parser.parse_known_args()

    result = subprocess.run(
        [args.vkc, "test", args.cases, *flags], capture_output=True, text=True, check=False
    )
    passed = {name for name, verdict, _ in CASE_LINE.findall(result.stdout) if verdict == "passed"}
    must_pass = set(args.list.read_text().splitlines()) if args.list.exists() else set()
    if os.environ.get("VKC_UPDATE_LISTS") == "1":
        must_pass |= passed
        args.list.write_text("".join(f"{name}\n" for name in sorted(must_pass)))
    problems = problems_of(result, must_pass)
    if args.scope:
        problems += check_scope(result.stdout, args.cases, args.scope.read_text().split())
    print(*problems, *SUMMARY.findall(result.stdout), f"{len(passed - must_pass)} pass unlisted", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
