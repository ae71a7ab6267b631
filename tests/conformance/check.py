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
    print(*problems, *SUMMARY.findall(result.stdout), f"{len(passed - must_pass)} pass unlisted", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
