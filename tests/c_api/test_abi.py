"""A program that was built against any release runs on every later one."""

import subprocess
from pathlib import Path

import pytest
from c_library import LIBRARIES, function
from headers import CONSTANTS, FUNCTIONS, HEADERS, INCLUDE, STRUCTS, ffi

from driving import VKC

PINNED = Path(__file__).with_name("abi.txt")


def output_of(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def facts():
    yield from (f"{name} = {number}" for name, number in CONSTANTS.items())
    yield from (ffi.typeof(function(name)).cname.replace("(*)", f" {name}", 1) for name in FUNCTIONS)
    for name, struct in STRUCTS.items():
        yield from (
            f"{name}.{member} at {field.offset}: {field.type.cname}" for member, field in struct.fields
        )
        if struct.fields[0][0] != "size":
            yield f"{name} is {ffi.sizeof(struct)} bytes"


def test_the_abi_only_grows():
    now, pinned = set(facts()), set(PINNED.read_text().splitlines())
    assert pinned - now == set(), "programs rely on these"
    fresh = VKC.parent / PINNED.name
    fresh.write_text("".join(f"{fact}\n" for fact in sorted(now)))
    assert now - pinned == set(), f"to promise these for ever, copy {fresh} to {PINNED}"


@pytest.mark.parametrize("name", [name for name, struct in STRUCTS.items() if struct.fields[0][0] == "size"])
def test_a_struct_that_may_grow_has_no_padding_for_a_new_field_to_hide_in(name):
    assert sum(ffi.sizeof(field.type) for _, field in STRUCTS[name].fields) == ffi.sizeof(name)


def test_the_libraries_export_the_headers_functions_and_nothing_else():
    core, importer = (output_of("nm", "-Dj", "--defined-only", path).split() for path in LIBRARIES)
    assert importer == ["vkc_import_onnx"]
    assert sorted(core + importer) == FUNCTIONS


def test_only_the_importer_needs_protobuf():
    core, importer = (output_of("readelf", "-d", path) for path in LIBRARIES)
    assert "[libvkc_c.so.1]" in core and "protobuf" not in core and "libvulkan" not in core
    assert "protobuf" in importer


@pytest.mark.parametrize("language", [["c", "-std=c99"], ["c++", "-std=c++11"]])
def test_each_header_compiles_by_itself(language):
    sources = [Path(f"{header.stem}.c") for header in HEADERS]
    for source, header in zip(sources, HEADERS, strict=True):
        source.write_text(f"#include <{header}>\n")
    output_of(
        "cc",
        "-x",
        *language,
        "-pedantic",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-fsyntax-only",
        "-I",
        INCLUDE,
        *sources,
    )
