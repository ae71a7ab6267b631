import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image, ImageOps

import make_sample
from driving import first_output, node, normal, refused, save_identity, save_model, vkc

PHOTO = Image.fromarray(np.random.default_rng(0).integers(0, 256, (30, 44, 3), np.uint8))


def as_fed(path, shape, dtype=np.float32):
    save_identity(shape, dtype)
    return first_output("model.onnx", path, "--backend", "cpu")


@pytest.mark.parametrize("backend", ["vulkan", "cpu"])
def test_the_sample_drawing_is_segmented(backend):
    make_sample.write_sample(Path())
    vkc("compile", "sample.onnx", "--mean", "127.5", "--std", "127.5", "--add-argmax")
    flags = ["--output-dir", "new/out", "--labels", "labels.txt", "--backend", backend, "--validate"]
    printed = vkc("run", "sample.vkc", "--input", "sample.png", *flags).stdout

    truth = make_sample.true_classes()
    classes = np.load("new/out/0_classes.npy")
    assert (classes[0] == Image.fromarray(truth).resize((128, 128), Image.NEAREST)).mean() > 0.98
    for index, name in enumerate(make_sample.COLOURS):
        share = float(re.search(rf"([\d.]+)%  {name} ", printed)[1])
        assert share == pytest.approx(100 * (truth == index).mean(), abs=1)
    palette = np.array([[0, 0, 0], [128, 0, 0], [0, 128, 0], [128, 128, 0]])
    np.testing.assert_array_equal(Image.open("new/out/0_classes_mask.png"), palette[classes[0]])
    tinted = (np.asarray(Image.open("new/out/0_classes_overlay.png")) != Image.open("sample.png")).any(axis=2)
    assert (tinted == (truth != 0)).mean() > 0.98


@pytest.mark.parametrize(("height", "width"), [(30, 44), (7, 9), (61, 100), (50, 13)])
def test_a_photo_is_stretched_as_pillow_does(height, width):
    PHOTO.save("photo.png")
    expected = np.array(PHOTO.resize((width, height), Image.BILINEAR))
    grey = np.array(PHOTO.convert("L").resize((width, height), Image.BILINEAR))
    for want in (expected[None], expected.transpose(2, 0, 1)[None], expected, grey[None, None], grey[None]):
        difference = np.abs(as_fed("photo.png", want.shape) - want)
        assert difference.max() <= 1 and difference.mean() < 0.1


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("RGBA", "PNG"), ("L", "PNG"), ("LA", "PNG"), ("P", "PNG"), ("1", "PNG"), ("RGB", "BMP"), ("P", "GIF")]
    + [("L", "JPEG"), ("CMYK", "JPEG"), ("RGB", "JPEG")],
)
def test_an_image_is_known_by_its_content_and_must_be_whole(mode, kind):
    path = Path("photo.dat")
    PHOTO.convert(mode).save(path, kind, subsampling=0, progressive=mode == "RGB")
    found = as_fed(path, ["n", "h", "w", 3], np.uint8)
    np.testing.assert_allclose(
        found[0].astype(int), Image.open(path).convert("RGB"), atol=3 * (kind == "JPEG")
    )
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 9 // 10])
    refused("run", "model.onnx", "--input", path, "--output-dir", "out", saying=["photo.dat", "truncated"])


def test_sixteen_bit_pixels_are_brought_to_255():
    Image.fromarray(np.array([[0, 0x8080, 0xFFFF, 0]] * 2, np.uint16)).save("deep.png")
    np.testing.assert_array_equal(as_fed("deep.png", [1, 1, 2, 4])[0, 0], [[0, 128, 255, 0]] * 2)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("path", ["photo.jpg", "photo.png"])
def test_a_photo_is_turned_upright(path, orientation):
    exif = Image.Exif()
    exif.endian = "<" if orientation % 2 else ">"
    exif[0x112] = orientation
    PHOTO.save(path, exif=exif, subsampling=0)
    np.testing.assert_allclose(
        as_fed(path, [1, "h", "w", 3])[0], ImageOps.exif_transpose(Image.open(path)), atol=3
    )


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["<f4", ">f4", "<f8", "<f2", ">i8", "u1"])
def test_an_array_reads_alike_however_numpy_stored_it(dtype, order, version):
    values = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
    with open("x.npy", "wb") as file:
        np.lib.format.write_array(file, values.astype(dtype, order=order), version)
    np.testing.assert_array_equal(as_fed("x.npy", values.shape), values, strict=True)


@pytest.mark.parametrize(
    ("value", "dtype"), [(1e300, np.float32), (2**24 + 1, np.float32), (0.5, np.int32), (-1, np.uint8)]
)
def test_data_that_would_change_is_not_converted(value, dtype):
    save_identity([1], dtype)
    np.save("x.npy", [value])
    refused("run", "model.onnx", "--input", "x.npy", "--output-dir", "out", saying=["x.npy", "does not fit"])


def test_names_and_paths_may_hold_any_character():
    outputs = ["../up", "..\\up", "\x1b[2J" + "é" * 300]
    nodes = [node("Sub", ["a/b:0", "a=b"], [name]) for name in outputs]
    save_model(nodes, {"a/b:0": [2], "a=b": [2]}, outputs)
    np.save("k=1.npy", np.float32([5, 7]))
    onnx.save_tensor(onnx.numpy_helper.from_array(np.float32([1, 2])), "c:d=e.pb")
    for inputs in (["a=b=c:d=e.pb", "k=1.npy"], ["a/b:0=k=1.npy", "--input", "c:d=e.pb"]):
        assert "\x1b" not in vkc("run", "model.onnx", "--input", *inputs, "--output-dir", "out").stdout
        written = sorted(Path("out").iterdir())
        assert [path.name[:7] for path in written] == ["0_.._up", "1_.._up", "2___2J_"]
        assert [np.load(path).tolist() for path in written] == [[4, 5]] * 3


def test_an_input_that_decides_structure_can_be_frozen():
    target = np.array([3, 2])
    save_model([node("Reshape", ["x", "target"], ["y"])], {"x": [6], "target": target})
    np.save("target.npy", target)
    refused("compile", "model.onnx", saying=["--constant target="])
    assert first_output("model.onnx", normal(6), "--constant", "target=target.npy").shape == (3, 2)
