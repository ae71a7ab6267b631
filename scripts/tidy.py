"""Runs clang-tidy on the C++ files named, with the flags in build/compile_commands.json.

Most of clang-tidy's time goes on the standard headers, once for each file. So files with the same flags are
checked together, as one file that includes them all.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
LARGEST_BATCH = 20
# Library templates that are never used need not be parsed, and GCC's warning flags mean nothing to Clang.
EXTRA_FLAGS = ("-fdelayed-template-parsing", "-Wno-unknown-warning-option", "-Wno-error")
BATCHED_FILE = re.compile(r'^#include "(.+)"$', re.MULTILINE)
COMPILE_ERROR = re.compile(r"^(.+?):\d+:\d+: error: .*\[clang-diagnostic-error\]$", re.MULTILINE)

Flags = tuple[str, ...]


def flags_by_file() -> dict[Path, Flags]:
    flags = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words, file = shlex.split(entry["command"]), Path(entry["file"])
        for name in BATCHED_FILE.findall(file.read_text()) if file.parent.name == "Unity" else [file]:
            flags[Path(name).resolve()] = (*words[1 : words.index("-o")], *EXTRA_FLAGS)
    return flags


def clang_tidy(files: list[Path], flags: Flags) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=BUILD) as batch:
        batch.writelines(f'#include "{file}"  // NOLINT(bugprone-suspicious-include)\n' for file in files)
        batch.flush()
        command = ["clang-tidy", "--quiet", batch.name, "--", *flags]
        return subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)


def findings(files: list[Path], flags: Flags) -> str:
    """Files whose private names clash with those of an earlier file go into a batch of their own."""
    result = clang_tidy(files, flags)
    if len(files) > 1 and (errors := COMPILE_ERROR.findall(result.stdout)):
        clashing = [file for file in files[1:] if str(file) in errors] or files[len(files) // 2 :]
        return findings([file for file in files if file not in clashing], flags) + findings(clashing, flags)
    return "" if result.returncode == 0 else f"{result.stdout}{result.stderr}clang-tidy failed\n"


def main() -> int:
    flags = flags_by_file()
    groups: defaultdict[tuple[Flags, Path | None], list[Path]] = defaultdict(list)
    for file in (Path(name).resolve() for name in sys.argv[1:]):
        if file not in flags:
            sys.exit(f"{file}: no target builds it")
        is_program = "\nint main(" in file.read_text()
        groups[flags[file], file if is_program else None].append(file)
    batches = [
        files[start : start + LARGEST_BATCH]
        for files in groups.values()
        for start in range(0, len(files), LARGEST_BATCH)
    ]
    batches.sort(key=len, reverse=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        found = "".join(pool.map(lambda files: findings(files, flags[files[0]]), batches))
    print(found, end="")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
