"""Each way that vkc is delivered makes a DeepLab mask. Too slow for CI: see scripts/test-packages."""

import os
import shlex
from pathlib import Path

import numpy as np
import pytest
from consumer import BUILD, ROOT, build_app, mask_from, reference_mask, run, vkc_libraries_of

from driving import VKC

MODELS = Path(os.environ["VKC_CORPUS"]).resolve() / "models"
DEEPLAB, PHOTO = MODELS / "deeplabv3_mnv2_257.onnx", MODELS / "images/astronaut.jpg"
TO_MASK = "--mean", "127.5", "--std", "127.5", "--add-argmax", "-o", "seg.vkc"
CERTIFICATES = Path("/usr/local/share/ca-certificates")
UNOPTIMISED = "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-O0"


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return folder


def check_mask(mask):
    assert (mask == reference_mask(DEEPLAB, PHOTO)).mean() >= 0.99


def mask_in(folder):
    (path,) = Path(folder).glob("0_*.npy")
    return np.load(path)[0]


def mask_of_blob(folder, *command, **environment):
    run(*command, "run", "seg.vkc", "--input", PHOTO, "--output-dir", folder, **environment)
    return mask_in(folder)


def build_preset(name, *targets):
    """It stays beside the main build, so a second run is quick."""
    folder = BUILD / name
    run("cmake", "-S", ROOT, "--preset", name, "-B", folder, *UNOPTIMISED)
    run("cmake", "--build", folder, "--target", *targets, "--", "-k", "0")
    return folder


def in_bare_debian(files, script, results):
    """Runs `script` beside `files` in a new minimal Debian 12, and brings the folder `results` back."""
    hooks = [f"copy-in {shlex.quote(str(file))} /root" for file in files]
    # pip needs these behind a proxy.
    if CERTIFICATES.exists():
        hooks.append(f"copy-in {CERTIFICATES} {CERTIFICATES.parent}")
    inside = shlex.quote(f"cd /root && {script}")
    hooks += [
        f'chroot "$1" env -i HOME=/root PATH=/usr/sbin:/usr/bin sh -c {inside}',
        f"copy-out /root/{results} .",
    ]
    options = [f"--customize-hook={hook}" for hook in hooks]
    run("mmdebstrap", "--variant=minbase", *options, "bookworm", "/dev/null")


def test_the_deb_files_pass_lintian_and_apt_can_install_them(packages):
    files = sorted(packages.glob("*.deb"))
    assert [file.name.partition("_")[0] for file in files] == ["vkc-live", "vkc"]
    run("lintian", "--fail-on", "error,warning", *files)
    assert "Inst vkc " in run("apt-get", "--simulate", "--reinstall", "install", *files)
    needs = run("dpkg-deb", "--field", files[1], "Depends")
    assert "libvulkan1" in needs and "libprotobuf-lite" in needs and "libav" not in needs


def test_the_deb_installed_on_a_bare_debian_makes_the_mask(packages):
    script = (
        f"apt-get -y install ./vkc_*.deb && vkc compile {DEEPLAB.name} {' '.join(TO_MASK)} && "
        f"vkc run seg.vkc --input {PHOTO.name} --output-dir out"
    )
    in_bare_debian([*packages.glob("vkc_*.deb"), DEEPLAB, PHOTO], script, "out")
    check_mask(mask_in("out"))


def test_the_readmes_commands_work_on_a_bare_debian_without_the_corpus():
    run("git", "clone", ROOT, "vkc")
    in_bare_debian(["vkc"], "cd vkc && scripts/segment && scripts/test", "vkc/out")
    assert len(np.unique(mask_in("out"))) > 1


@pytest.mark.parametrize("form", ["shared", "static"])
def test_find_package_on_the_archive_makes_the_mask(packages, tmp_path, form):
    run("tar", "--extract", "--strip-components=1", "--file", *packages.glob("*.tar.gz"))
    program = build_app(tmp_path / "app", f"-DCMAKE_PREFIX_PATH={tmp_path}", f"-DVKC_FORM={form}")
    check_mask(mask_from(program, DEEPLAB, PHOTO))


def test_fetch_content_of_the_latest_commit_makes_the_mask(tmp_path):
    program = build_app(tmp_path, f"-DVKC_REPOSITORY={ROOT.as_uri()}", *UNOPTIMISED)
    assert not vkc_libraries_of(program)
    check_mask(mask_from(program, DEEPLAB, PHOTO))
    build_app(tmp_path, "-DBUILD_SHARED_LIBS=ON")
    assert vkc_libraries_of(program) == {"libvkc", "libvkc_onnx"}
    check_mask(mask_from(program, DEEPLAB, PHOTO))


def test_mingw_builds_the_library_and_a_dll_that_needs_only_windows():
    (dll,) = build_preset("mingw", "all").rglob("*vkc_c.dll")
    headers = run("x86_64-w64-mingw32-objdump", "--private-headers", dll)
    needs = {line.split()[-1].lower() for line in headers.splitlines() if "DLL Name" in line}
    assert needs <= {"kernel32.dll", "msvcrt.dll", "advapi32.dll"}
    assert "] vkc_model_load\n" in headers and "] _Z" not in headers


def test_aarch64_gives_the_same_mask_from_a_blob_that_was_compiled_here():
    program = build_preset("aarch64", "vkc") / "vkc"
    system = BUILD / "arm64-lavapipe"
    if not system.exists():
        packages = "--include=mesa-vulkan-drivers"
        run("mmdebstrap", "--variant=extract", "--architectures=arm64", packages, "trixie", "root")
        run("ln", "-sfn", "usr/lib", "root/lib")
        run("mv", "root", system)
    (driver,) = system.glob("usr/share/vulkan/icd.d/lvp_icd*.json")
    # Lavapipe's optimiser would take most of the time under emulation.
    environment = {"VK_DRIVER_FILES": driver, "GALLIVM_PERF": "nopt"}
    run(VKC, "compile", DEEPLAB, *TO_MASK)
    mask = mask_of_blob("arm", "qemu-aarch64", "-cpu", "cortex-a72", "-L", system, program, **environment)
    check_mask(mask)
    assert np.array_equal(mask, mask_of_blob("here", VKC))
