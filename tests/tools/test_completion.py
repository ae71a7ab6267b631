import re
import shlex
import subprocess
from pathlib import Path

import pytest

from driving import VKC, vkc

SCRIPT = Path(__file__).parents[2] / "tools" / "completion" / "vkc.bash"


def completed(line):
    """What bash offers at the end of `vkc LINE`."""
    line = f"vkc {line}"
    program = f"""
        source {shlex.quote(str(SCRIPT))}
        COMP_LINE={shlex.quote(line)} COMP_POINT={len(line)} COMP_WORDBREAKS=' =' _vkc {shlex.quote(str(VKC))}
        echo "${{COMPREPLY[@]}}"
    """
    return subprocess.run(["bash", "-ec", program], capture_output=True, text=True, check=True).stdout.split()


def test_every_command_and_flag_of_the_help_is_offered_and_no_other():
    commands = re.findall(r"^  ([\w-]+) ", vkc("--help").stdout.partition("Subcommands:")[2], re.MULTILINE)
    assert "run" in commands and completed("") == commands
    for command in commands:
        names = re.findall(r"^  (-[\w,-]+)", vkc(command, "--help").stdout, re.MULTILINE)
        flags = re.findall(r"--[\w-]+", " ".join(names))
        assert sorted(completed(f"{command} -")) == sorted(flags)


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("--v", ["--version"]),
        ("ben", ["bench"]),
        ("run model.onnx --prec", ["--precision"]),
        ("run model.onnx --backend ", ["vulkan", "cpu"]),
        ("run model.onnx --precision=fp", ["fp32", "fp16"]),
        ("compile --add-argmax --bg", ["--bgr"]),
        ("run ", []),
        ("compile model.onnx -o ", []),
        ("live --source ", []),
        ("nonsense -", []),
    ],
)
def test_flags_and_choices_are_completed_and_files_are_left_to_the_shell(line, offered):
    assert completed(line) == offered


def test_the_version_is_the_projects():
    project = re.search(r"project\(vkc VERSION (\S+)", (SCRIPT.parents[2] / "CMakeLists.txt").read_text())
    assert vkc("--version").stdout == f"vkc {project[1]}\n"
