"""The C# bindings, under Mono."""

import contextlib
import re
import shutil
from pathlib import Path

import pytest
from c_library import LIBRARIES, function
from headers import CONSTANTS, FUNCTIONS, HEADERS, ROOT, STRUCTS, ffi, names_in
from programs import run, save_networks

from code_blocks import code_of

HERE = Path(__file__).parent
# Vulkan objects are left to native code, and C# has no library to build on the C API.
BOUND = names_in(*(header for header in HEADERS if header.name != "vulkan.h")) - {"vkc_fail"}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("csharp")
    with contextlib.chdir(folder):
        usings = "using System; using System.Collections; using Vkc;"
        Path("Manual.cs").write_text(f"{usings} static class Manual {{\n{code_of('csharp.md', 'csharp')}}}")
        sources = [
            *ROOT.glob("bindings/csharp/*.cs"),
            *ROOT.glob("examples/unity/*.cs"),
            *HERE.glob("*/*.cs"),
        ]
        run("mcs", "-warnaserror", "-debug", "-out:Cases.exe", "Manual.cs", *sources)
    return folder / "Cases.exe"


@pytest.fixture(scope="module")
def described(program):
    lines = [line.split() for line in run("mono", program, "describe").splitlines()]
    return lambda kind: [line[1:] for line in lines if line[0] == kind]


def test_the_cases_pass(program):
    save_networks()
    passed = re.findall(r"passed (\w+)", run("mono", "--debug", program))
    assert passed == re.findall(r"public static void (\w+)", (HERE / "csharp" / "Cases.cs").read_text())


def test_the_importer_is_found_beside_the_program_as_its_first_call(program):
    save_networks()
    for file in (program, *LIBRARIES):
        shutil.copy(file, ".")
    assert run("mono", program.name, "import", libraries="absent") == "y\n"


def spelled(ctype):
    return "function*" if ctype.kind == "function" else ctype.cname.replace(" ", "")


def agree(assumed, declared):
    """Of lists of words. A "?" stands for any pointer."""
    assert len(assumed) == len(declared), (assumed, declared)
    for ours, theirs in zip(assumed, declared, strict=True):
        assert re.fullmatch(re.escape(ours).replace(r"\?", r"\w+\*+"), theirs), (assumed, declared)


def signature(ctype):
    return [spelled(part) for part in (ctype.result, *ctype.args)]


def test_the_functions_are_those_of_the_headers(described):
    assert {name for name, *_ in described("function")} == BOUND & set(FUNCTIONS)
    for name, library, *types in described("function"):
        assert library == ("vkc_c_onnx" if name == "vkc_import_onnx" else "vkc_c")
        agree(types, signature(ffi.typeof(function(name))))
    assert len(described("callback")) == 2
    for name, *types in described("callback"):
        agree(types, signature(ffi.typeof(name)))


def fields(struct):
    for name, field in struct.fields:
        if field.type.kind == "array" and field.type.item.kind == "struct":
            item = field.type.item
            yield from (
                f"{name}{i}@{field.offset + i * ffi.sizeof(item)}:{item.cname}"
                for i in range(field.type.length)
            )
        else:
            yield f"{name}@{field.offset}:{spelled(field.type)}"


def test_the_structs_are_those_of_the_headers(described):
    assert {name for name, *_ in described("struct")} == BOUND & set(STRUCTS)
    for name, *layout in described("struct"):
        agree(layout, [str(ffi.sizeof(name)), *fields(STRUCTS[name])])


def test_the_constants_are_those_of_the_headers(described):
    declared = {name.replace("_", ""): number for name, number in CONSTANTS.items() if name in BOUND}
    assumed = {}
    for group, name, number in described("constant"):
        qualified = f"VKC{group.removesuffix('Kind')}{name}".upper()
        assumed[qualified if qualified in declared else f"VKC{name}".upper()] = int(number)
    assert assumed == declared
