"""Files as people really have them: unusual, misnamed, damaged or the wrong ones."""

import gzip
import io
import pickle
import struct
import subprocess
import zipfile
import zlib
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image, ImageOps

from driving import VKC, cap_memory_and_time, first_output, node, refused, save_identity, save_model, vkc

RUN = ["run", "--backend", "cpu", "--output-dir", "out"]
NOISE = np.random.default_rng(0).integers(0, 256, (6, 9, 4), np.uint8)
PHOTO = Image.fromarray(NOISE[..., :3]).resize((45, 31), Image.BICUBIC)


@pytest.fixture(autouse=True)
def any_picture(scratch_folder):
    save_identity([1, "h", "w", 3], np.uint8)


def decoded(data):
    Path("photo").write_bytes(data)
    return first_output("model.onnx", "photo", "--backend", "cpu")[0].astype(int)


def by_pillow(data):
    return np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGBA"))[..., :3]


def encoded(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png(width, height, depth, colour, stream, interlace=0, first=b""):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, interlace))
    return b"\x89PNG\r\n\x1a\n" + first + header + chunk(b"IDAT", stream) + chunk(b"IEND", b"")


def scanlines(pixels):
    return b"".join(b"\0" + row.tobytes() for row in pixels if row.size)


def zipped(name):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, b"contents")
    return file.getvalue()


def patched(data, mark, offset, new):
    at = data.index(mark) + offset
    return data[:at] + new + data[at + len(new) :]


def without_segments(data, marker):
    while (at := data.find(marker)) >= 0:
        data = data[:at] + data[at + 2 + int.from_bytes(data[at + 2 : at + 4], "big") :]
    return data


JPEG, PNG = encoded(PHOTO, "JPEG"), encoded(PHOTO, "PNG")


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("L", {}),
        ("CMYK", {}),
        ("RGB", {"subsampling": 2}),
        ("RGB", {"subsampling": 1, "restart_marker_blocks": 2}),
    ],
)
def test_a_jpeg_reads_as_in_pillow(mode, options, progressive):
    data = (
        encoded(PHOTO.convert(mode), "JPEG", progressive=progressive, **options) + b"a motion photo's video"
    )
    difference = np.abs(decoded(data) - by_pillow(data))
    # In 4:2:2, stb takes the colour of one of the last two columns from a pixel too far left.
    assert (
        difference.mean() < 0.5
        and difference[:, : -2 if options.get("subsampling") == 1 else None].max() <= 3
    )


@pytest.mark.parametrize(
    "options", [{"bits": 2}, {"bits": 4, "transparency": 1}, {"transparency": b"\x80\x00"}]
)
def test_a_palette_png_reads_as_in_pillow(options):
    data = encoded(PHOTO.quantize(4), "PNG", **options)
    np.testing.assert_array_equal(decoded(data), by_pillow(data))


@pytest.mark.parametrize(("colour", "channels"), [(2, 3), (4, 2), (6, 4)])
def test_a_sixteen_bit_png_reads_as_in_pillow(colour, channels):
    deep = (NOISE[..., :channels].astype(int) * 256 + 99).astype(">u2")
    data = png(9, 6, 16, colour, zlib.compress(scanlines(deep)))
    np.testing.assert_array_equal(decoded(data), by_pillow(data))


def test_an_interlaced_png_reads_as_in_pillow():
    passes = [
        (0, 0, 8, 8),
        (0, 4, 8, 8),
        (4, 0, 8, 4),
        (0, 2, 4, 4),
        (2, 0, 4, 2),
        (0, 1, 2, 2),
        (1, 0, 2, 1),
    ]
    rows = b"".join(scanlines(NOISE[y::down, x::across]) for y, x, down, across in passes)
    data = png(9, 6, 8, 6, zlib.compress(rows), interlace=1)
    np.testing.assert_array_equal(decoded(data), by_pillow(data))


def test_a_png_from_an_ios_app_has_its_colours_in_order():
    bgra = np.dstack([NOISE[..., 2::-1], np.full((6, 9), 255, np.uint8)])
    data = png(9, 6, 8, 6, zlib.compress(scanlines(bgra))[2:-4], first=chunk(b"CgBI", b"\x50\0\x20\x06"))
    np.testing.assert_array_equal(decoded(data), NOISE[..., :3])


@pytest.mark.parametrize("field", [struct.pack(">HIHH", 3, 1, 6, 0), struct.pack(">HII", 4, 1, 6)])
def test_an_orientation_is_found_however_it_was_written(field):
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12" + field + bytes(4)
    after_fill_bytes = JPEG[:20] + b"\xff\xff\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + JPEG[20:]
    for data in (after_fill_bytes, PNG[:33] + chunk(b"eXIf", exif) + PNG[33:]):
        assert by_pillow(data).shape == (45, 31, 3)
        assert np.abs(decoded(data) - by_pillow(data)).mean() < 0.5


BAD_IMAGES = {
    "60000x60000 is too large: the limit is 268435456": png(60000, 60000, 8, 2, zlib.compress(b"\0")),
    "60000x60001 is too large": png(60000, 60001, 8, 3, b"")[:33],
    "4294967295x4294967295 is too large": png(2**32 - 1, 2**32 - 1, 8, 2, b""),
    "65000x64000 is too large": patched(JPEG, b"\xff\xc0", 5, struct.pack(">HH", 64000, 65000)),
    "50000x40000 is too large": patched(encoded(PHOTO, "BMP"), b"BM", 18, struct.pack("<ii", 50000, -40000)),
    "65535x65535 is too large": patched(encoded(PHOTO, "GIF"), b"GIF", 6, b"\xff" * 4),
    "ends early": patched(encoded(PHOTO, "BMP"), b"BM", 18, struct.pack("<ii", 16000, 16000)),
    "found a gap": patched(encoded(PHOTO, "BMP"), b"BM", 10, struct.pack("<I", 58)) + bytes(4),
    "checksum": patched(encoded(PHOTO, "PNG", compress_level=0), b"IDAT", 50, b"\0\0"),
    "Huffman": patched(JPEG, b"\xff\xc4", 19, b"\xff\xff"),
    "no pixels": JPEG[: JPEG.index(b"\xff\xda")] + b"\xff\xd9",
    "same number": patched(JPEG, b"\xff\xc0", 13, b"\x01"),
    "Motion JPEG": without_segments(JPEG, b"\xff\xc4"),
    "with its Huffman tables": patched(JPEG, b"\xff\xda", 6, b"\x03"),
    "quantization table is missing": without_segments(JPEG, b"\xff\xdb"),
    "16777216 pixels a side": png(2**24 + 1, 1, 8, 0, zlib.compress(b"\0")),
    "arithmetic": patched(JPEG, b"\xff\xc0", 1, b"\xc9"),
    "WebP": encoded(PHOTO, "WEBP"),
    "TIFF": encoded(PHOTO, "TIFF"),
    "HEIC": b"\0\0\0\x18ftypheic" + bytes(12),
    ".npz": zipped("x.npy"),
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\n",
}


@pytest.mark.parametrize("cause", BAD_IMAGES)
def test_a_bad_image_is_refused_for_its_cause_in_little_time_and_memory(cause):
    Path("photo.PNG").write_bytes(BAD_IMAGES[cause])
    command = [VKC, *RUN, "model.onnx", "--input", "photo.PNG"]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap_memory_and_time)
    assert result.returncode == 1 and "photo.PNG" in result.stderr and cause in result.stderr


@pytest.mark.parametrize("name", ["given.onnx", "given.vkc"])
@pytest.mark.parametrize(
    ("data", "saying"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", ["Git LFS", "git lfs pull"]),
        (b"\n\n\n<!DOCTYPE html>\n<html lang=en>", ["an HTML page", "download"]),
        (b"\xef\xbb\xbf<HTML><HEAD>", ["an HTML page"]),
        (b"\x1c\0\0\0TFL3" + bytes(40), ["TensorFlow Lite", "ONNX"]),
        (zipped("archive/data.pkl"), ["PyTorch", "torch.onnx.export"]),
        (pickle.dumps(0x1950A86A20F9469CFC6C, 2) + bytes(9), ["PyTorch"]),
        (pickle.dumps({"weights": [1]}), ["pickle"]),
        (zipped("model.onnx"), ["zip", "unpack"]),
        (gzip.compress(b"model", mtime=0), ["gzip", "unpack"]),
        (JPEG, ["JPEG"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_file_that_is_no_model_is_named_for_what_it_is(name, data, saying):
    Path(name).write_bytes(data)
    refused("compile", name, "-o", "new.vkc", saying=[name, *saying])


@pytest.mark.parametrize(("descr", "dtype"), [("f4", "f4"), ("=i2", "i2"), ("float64", "f8"), ("?", "?")])
def test_an_element_type_may_be_spelled_as_numpy_allows(descr, dtype):
    with open("x.npy", "wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": descr, "fortran_order": True, "shape": ()})
        file.write(b"\x02" if dtype == "?" else np.array(7, dtype).tobytes())
    save_identity([], dtype)
    found = first_output("model.onnx", "x.npy", "--backend", "cpu")
    assert found.tobytes() == np.array(np.load("x.npy").item(), dtype).tobytes()


def test_extensions_may_be_upper_case_and_paths_hold_any_letter():
    folder = Path("mes modèles 模型")
    folder.mkdir()
    pixels = np.asarray(PHOTO)[None]
    Path("model.onnx").rename(folder / "Über Netz.ONNX")
    vkc("compile", folder / "Über Netz.ONNX")
    Path("Über Netz.vkc").rename(folder / "B.VKC")
    with open(folder / "à b.NPY", "wb") as file:
        np.save(file, pixels)
    (folder / "à b.PB").write_bytes(onnx.numpy_helper.from_array(pixels).SerializeToString())
    (folder / "à b.PNG").write_bytes(PNG)
    for model, kind in [("Über Netz.ONNX", "NPY"), ("B.VKC", "PB"), ("B.VKC", "PNG")]:
        out = folder / f"résultat {kind}"
        vkc("run", "--backend", "cpu", "--output-dir", out, "--input", folder / f"à b.{kind}", folder / model)
        np.testing.assert_array_equal(np.load(out / "0_y.npy"), pixels)


def test_an_output_named_like_a_path_stays_in_the_output_folder(tmp_path):
    outputs = ["../x", "/../../x", "..", str(tmp_path / "x")]
    save_model([node("ArgMax", ["x"], [name], axis=1) for name in outputs], {"x": [1, 3, 31, 45]}, outputs)
    Path("photo.png").write_bytes(PNG)
    vkc("run", "model.onnx", "--backend", "cpu", "--input", "photo.png", "--output-dir", "a/b/out")
    written = [path for path in Path().rglob("*") if path.is_file() and path.parent != Path("a/b/out")]
    assert sorted(map(str, written)) == ["model.onnx", "photo.png"]
    assert len(list(Path("a/b/out").glob("*.npy"))) == len(outputs)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:20],
        lambda data: b"w" + data[1:],
        lambda data: bytes(len(data)),
        lambda _: b"nonsense",
    ],
)
def test_a_damaged_cache_is_rebuilt(damage):
    save_identity([2])
    command = ["check", "model.onnx", "--cache", "device.cache"]
    vkc(*command)
    whole = Path("device.cache").read_bytes()
    Path("device.cache").write_bytes(damage(whole))
    vkc(*command)
    assert Path("device.cache").read_bytes() == whole


def test_a_font_that_was_cut_short_only_costs_the_text():
    tables = b"".join(name + struct.pack(">III", 0, 200, 1 << 30) for name in (b"cmap", b"glyf"))
    Path("cut.ttf").write_bytes(b"\0\1\0\0\0\2" + bytes(6) + tables + b"\xff" * 2000)
    save_model([node("ReduceMean", ["x"], ["y"], axes=[2, 3], keepdims=0)], {"x": [1, 3, 8, 8]})
    vkc("compile", "model.onnx", "--add-top-k", "2")
    Path("photo.png").write_bytes(PNG)
    assert (
        "whole TrueType" in vkc(*RUN, "model.vkc", "--input", "photo.png", env={"VKC_FONT": "cut.ttf"}).stderr
    )
