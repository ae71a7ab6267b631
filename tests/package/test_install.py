"""What `cmake --install` gives."""

import re
from pathlib import Path

import numpy as np
import pytest
from consumer import BUILD, ROOT, build_app, mask_from, reference_mask, run, vkc_libraries_of
from PIL import Image

from driving import node, save_model
from hosting import CXX


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """It is moved afterwards, as an archive would be."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first", "--component", "vkc")
    return (folder / "first").rename(folder / "second")


@pytest.fixture(scope="module")
def app_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("app")


@pytest.fixture
def sample(tmp_path, monkeypatch):
    """A model whose class is the strongest channel, and a photo."""
    monkeypatch.chdir(tmp_path)
    save_model([node("Identity", ["x"], ["y"])], {"x": [1, 4, 6, 3]})
    Image.fromarray(np.uint8(255 * np.eye(3)[np.arange(24).reshape(4, 6) % 5 % 3])).save("photo.png")
    return "model.onnx", "photo.png"


def only(prefix, name):
    (path,) = prefix.rglob(name)
    return path


def pkg_config(prefix, *arguments):
    return run("pkg-config", *arguments, PKG_CONFIG_PATH=only(prefix, "pkgconfig")).split()


@pytest.mark.parametrize(("form", "libraries"), [("", {"libvkc", "libvkc_onnx"}), ("static", set())])
def test_find_package_gives_a_program_that_works(prefix, app_folder, sample, form, libraries):
    program = build_app(app_folder, f"-DCMAKE_PREFIX_PATH={prefix}", f"-DVKC_FORM={form}")
    assert vkc_libraries_of(program) == libraries
    assert np.array_equal(mask_from(program, *sample), reference_mask(*sample))


def test_pkg_config_links_a_program_that_works(prefix, app_folder, sample):
    build_app(app_folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    run(
        *CXX,
        only(app_folder, "mask.cpp.o"),
        "-o",
        "mask",
        *pkg_config(prefix, "--libs", "vkc-onnx"),
        "-lstb",
    )
    mask = mask_from("./mask", *sample, LD_LIBRARY_PATH=only(prefix, "libvkc.so").parent)
    assert np.array_equal(mask, reference_mask(*sample))


def test_the_public_headers_are_installed_alone_and_need_no_other(prefix, sample):
    installed = {path.relative_to(prefix / "include") for path in (prefix / "include").rglob("*.h")}
    folders = [*ROOT.glob("*/include"), *ROOT.glob("bindings/*/include")]
    assert installed == {path.relative_to(folder) for folder in folders for path in folder.rglob("*.h")}
    Path("all.cpp").write_text("".join(f"#include <{name}>\n" for name in installed))
    used = run("c++", "-std=c++20", "-M", *pkg_config(prefix, "--cflags", "vkc"), "all.cpp")
    assert not re.findall(r"/(fmt|flatbuffers|google|spirv.*?|nlohmann|CLI)/", used)


def test_the_package_files_name_no_private_target_and_no_path_of_the_build(prefix):
    text = "".join(path.read_text() for path in [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")])
    targets = set(re.findall(r"add_library\((\S+)", text))
    assert targets - {"vkc::c", "vkc::c_onnx"} == {"vkc::vkc", "vkc::onnx", "vkc::custom"}
    assert str(ROOT) not in text and str(BUILD) not in text and "_private" not in text


def functions_in(library, *options):
    """The names, without their parameters, of those that other files can link to."""
    rows = [line.split(maxsplit=7) for line in run("readelf", "-WC", *options, library).splitlines()]
    visible = [row[7] for row in rows if row[3:6] == ["FUNC", "GLOBAL", "DEFAULT"] and row[6] != "UND"]
    return {re.split(r"[(\[]", name)[0] for name in visible}


@pytest.mark.parametrize("library", ["libvkc", "libvkc_onnx", "libvkc_custom"])
def test_a_shared_library_exports_all_that_is_public_and_nothing_else(prefix, library):
    headers = "".join(path.read_text() for path in (prefix / "include").rglob("*.h"))

    def is_public(name):
        namespace, *classes, function = name.split("::")
        are_defined = all(re.search(rf"\b(class|struct) (\S+ )?{each} [{{:]", headers) for each in classes)
        return namespace == "vkc" and are_defined and function in headers

    shared = only(prefix, f"{library}.so")
    exported = functions_in(shared, "--dyn-syms")
    assert exported and exported == set(
        filter(is_public, functions_in(only(prefix, f"{library}.a"), "--syms"))
    )
    symbols = run("nm", "--dynamic", "--defined-only", "--demangle", shared).splitlines()
    # A public inline function is there too, as a weak symbol, if the compiler kept a call to it.
    inline = [line for line in symbols if " W vkc::" in line and is_public(re.split(r" W |\(", line)[1])]
    assert [line for line in symbols if " T vkc::" not in line] == inline
