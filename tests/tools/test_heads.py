import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from detection import sigmoid, softmax
from driving import first_output, node, normal, refused, save_identity, save_model, vkc

PIXELS = np.random.default_rng(0).integers(0, 256, (12, 20, 3), np.uint8)
IMAGENET = ["--mean", "0.485,0.456,0.406", "--std", "0.229,0.224,0.225"]


@pytest.fixture(autouse=True)
def photo(scratch_folder):
    Image.fromarray(PIXELS).save("photo.png")


def compiled_output(flags, given="photo.png", *run_flags):
    vkc("compile", "model.onnx", *flags)
    return first_output("model.vkc", given, "--validate", *run_flags)


def save_constant(y):
    """A model that ignores its picture."""
    save_model([node("Add", ["zero", "c"], ["y"])], {"x": [1, 3, 6, 10], "zero": [1]}, c=y.astype(np.float32))
    np.save("zero.npy", np.zeros(1, np.float32))


def run_on_photo(*flags):
    return vkc(
        "run", "model.vkc", "--input", "photo.png", "zero.npy", "--output-dir", "out", "--validate", *flags
    ).stdout


def enlarged(planes):
    return np.array([Image.fromarray(plane).resize((20, 12), Image.BILINEAR) for plane in planes])


def in_linear_light(x):
    return 255 * np.where(x <= 0.04045 * 255, x / 255 / 12.92, ((x / 255 + 0.055) / 1.055) ** 2.4)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--image-input"], PIXELS),
        (["--flip", "--bgr"], PIXELS[:, ::-1, ::-1]),
        (["--rotation", "90"], np.rot90(PIXELS, -1)),
        (["--crop", "0.25,0.5,1,1"], PIXELS[6:, 5:]),
        (["--fit", "centre-crop"], PIXELS[:, 4:16]),
        (
            ["--fit", "letterbox", "--pad", "114"],
            np.pad(PIXELS, [(4, 4), (0, 0), (0, 0)], constant_values=114),
        ),
        (["--fit", "letterbox", "--anchor", "top-left"], np.pad(PIXELS, [(0, 8), (0, 0), (0, 0)])),
        (["--antialias"], np.array(Image.fromarray(PIXELS).resize((7, 5), Image.BILINEAR))),
        (["--linear"], in_linear_light(PIXELS)),
        (["--image-input"], np.array(Image.fromarray(PIXELS).convert("L"))[..., None]),
        (
            ["--image-input", "--scale", "1/2,2,4", "--mean", "10", "--std", "2,3,4"],
            (PIXELS * [0.5, 2, 4] - 10) / [2, 3, 4],
        ),
    ],
)
def test_each_flag_of_an_image_input_reaches_the_graph(flags, expected):
    save_identity([1, *expected.shape])
    np.testing.assert_allclose(compiled_output(flags)[0], expected, atol=1)


def test_crop_flip_and_rotation_are_set_for_each_run():
    save_identity(["n", 3, "h", "w"])
    settings = ["--set", "crop=0,0,0.5,1", "--set", "flip=1", "--set", "rotation=270"]
    found = compiled_output(["--image-input=12x10"], "photo.png", *settings)
    np.testing.assert_allclose(found[0].transpose(1, 2, 0), np.rot90(PIXELS[:, :10])[:, ::-1], atol=0.01)
    np.testing.assert_allclose(compiled_output(["--image-input"])[0].transpose(1, 2, 0), PIXELS, atol=0.01)


def test_a_mean_and_std_for_0_to_1_name_the_missing_scale():
    save_identity([1, 3, 12, 20])
    refused(
        "compile",
        "model.onnx",
        "--image-input",
        *IMAGENET,
        saying=["--scale", "0-255", "set the scale to 1/255"],
    )
    assert "set the scale to 1/255" in vkc("compile", "model.onnx", *IMAGENET).stderr
    for scale in ("1", "1/255"):
        assert vkc("compile", "model.onnx", *IMAGENET, "--scale", scale).stderr == ""


@pytest.mark.parametrize(
    ("declared", "given", "fix"),
    [
        ((1, 3, 4, 5), (1, 4, 5, 3), "transpose it from NHWC to NCHW"),
        ((1, 4, 5, 3), (1, 3, 4, 5), "transpose it from NCHW to NHWC"),
        ((1, 3, 4, 5), (1, 3, 8, 8), "; resize"),
        ((1, 3, 4, 5), (1, 8, 8, 3), "NHWC to NCHW, by {0, 3, 1, 2}, then resize"),
        ((1, 3, 4, 5), (4, 5, 3), "batch axis, then transpose it from NHWC to NCHW"),
    ],
)
def test_an_array_of_the_wrong_shape_names_the_fix(declared, given, fix):
    save_identity(declared)
    np.save("x.npy", normal(*given))
    shapes = ["x".join(map(str, shape)) for shape in (declared, given)]
    refused("run", "model.onnx", "--input", "x.npy", "--output-dir", "out", saying=[*shapes, fix])


@pytest.mark.parametrize("ends_in_softmax", [False, True])
def test_the_top_classes_have_been_through_one_softmax(ends_in_softmax):
    logits = normal(1, 1000, 1, 1) * 3
    last = node("Softmax", ["a"], ["y"], axis=1) if ends_in_softmax else node("Identity", ["a"], ["y"])
    save_model([node("Add", ["zero", "c"], ["a"]), last], {"x": [1, 3, 6, 10], "zero": [1]}, c=logits)
    np.save("zero.npy", np.zeros(1, np.float32))
    Path("labels.txt").write_text("".join(f"{i},thing {i}\n" for i in range(1000)))
    Image.new("RGB", (200, 100), "red").save("photo.png")
    vkc("compile", "model.onnx", "--add-top-k", "5")
    printed = run_on_photo("--labels", "labels.txt")
    probabilities = softmax(logits.reshape(1, -1))
    best = np.argsort(-probabilities)[:, :5]
    np.testing.assert_array_equal(np.load("out/0_classes.npy"), best.astype(np.int32), strict=True)
    np.testing.assert_allclose(np.load("out/1_probabilities.npy"), probabilities[:, best[0]], rtol=1e-4)
    assert f"{probabilities.max():.3f}  thing {best[0, 0]} " in printed
    assert (np.asarray(Image.open("out/0_classes.png"))[:70, :, 1] > 128).sum() > 200


@pytest.mark.parametrize("channels_last", [False, True])
def test_classes_and_their_pictures_have_the_size_of_the_source(channels_last):
    logits = normal(1, 3, 6, 10)
    save_constant(logits.transpose(0, 2, 3, 1) if channels_last else logits)
    pictures = [
        "--add-palette",
        "--add-mask",
        "--add-overlay",
        "--add-cut-out",
        "--cut-classes",
        "2",
        "--background",
        "010203",
    ]
    vkc(
        "compile",
        "model.onnx",
        "--add-resize",
        "source",
        "--add-argmax",
        "--colours",
        "00000000,ff0000,#0000ff",
        *pictures,
    )
    run_on_photo("--set", "opacity=0.25")
    classes = enlarged(logits[0]).argmax(0)
    colours = np.array([[0, 0, 0, 0], [255, 0, 0, 255], [0, 0, 255, 255]])[classes]
    share = colours[..., 3:] / 255 * 0.25
    np.testing.assert_array_equal(np.load("out/0_y.npy"), classes[None])
    np.testing.assert_array_equal(Image.open("out/1_palette.png"), colours)
    np.testing.assert_array_equal(Image.open("out/2_mask.png"), classes)
    np.testing.assert_allclose(
        Image.open("out/3_overlay.png").convert("RGB"),
        PIXELS * (1 - share) + colours[..., :3] * share,
        atol=1,
    )
    np.testing.assert_array_equal(
        Image.open("out/4_cut_out.png").convert("RGB"), np.where(classes[..., None] == 2, PIXELS, [1, 2, 3])
    )


def test_classes_at_the_size_of_the_source_are_listed_and_drawn():
    logits = normal(1, 3, 6, 10)
    save_constant(logits)
    vkc("compile", "model.onnx", "--add-resize", "source", "--add-argmax")
    classes = enlarged(logits[0]).argmax(0)
    assert f"{100 * (classes == 2).mean():.1f}%  class 2" in run_on_photo("--backend", "cpu")
    tinted = (np.asarray(Image.open("out/0_y_overlay.png")) != PIXELS).any(2)
    np.testing.assert_array_equal(tinted, classes != 0)


@pytest.mark.parametrize("batch", [[1], []])
@pytest.mark.parametrize(
    "flags",
    [
        ["400x240", "--add-argmax", "--add-palette", "--add-overlay"],
        ["400x240", "--add-palette", "--image-input"],
        ["source", "--add-argmax"],
    ],
)
def test_no_head_stores_the_large_logits(batch, flags):
    nodes = [node("Conv", ["x", "w"], ["c"]), node("Reshape", ["c", "shape"], ["y"])]
    save_model(nodes, {"x": [1, 3, 6, 10]}, w=normal(32, 3, 1, 1), shape=np.array([*batch, 32, 6, 10]))
    vkc("compile", "model.onnx", "--add-resize", *flags)
    printed = vkc("inspect", "model.vkc", "--shape", "x=240x400x4").stdout
    assert int(re.search(r"(\d+) +scratch alive", printed)[1]) < 8 * 240 * 400 * 4


@pytest.mark.parametrize("channels_last", [False, True])
def test_a_picture_without_a_batch_axis_is_resized_and_ranked(channels_last):
    logits = normal(3, 6, 10)
    save_constant(logits.transpose(1, 2, 0) if channels_last else logits)
    axis = f"--add-argmax={2 if channels_last else 0}"
    for size in ("20x12", "source"):
        vkc("compile", "model.onnx", "--add-resize", size, axis, "--add-palette")
        run_on_photo("--backend", "cpu")
        classes = enlarged(logits).argmax(0)
        np.testing.assert_array_equal(np.load("out/0_y.npy"), classes.astype(np.int32), strict=True)
        np.testing.assert_array_equal(np.load("out/1_palette.npy")[..., 1] > 0, classes == 2)


@pytest.mark.parametrize("last", ["e", "p", "part"])
def test_a_softmax_is_added_and_announced_only_where_there_is_none(last):
    nodes = [
        node("Exp", ["x"], ["e"]),
        node("ReduceSum", ["e"], ["total"]),
        node("Div", ["e", "total"], ["p"]),
        node("Slice", ["p", "start", "end", "start"], ["part"]),
    ]
    save_model(nodes, {"x": [1, 5]}, [last], start=np.array([1]), end=np.array([5]))
    assert ("added   a softmax" in vkc("compile", "model.onnx", "--add-top-k", "2").stdout) == (last == "e")


def test_a_threshold_is_a_parameter_and_comes_after_the_resize():
    logits = normal(1, 1, 6, 10)
    save_constant(logits)
    vkc(
        "compile", "model.onnx", "--activation", "sigmoid", "--add-resize", "source", "--add-threshold", "0.5"
    )
    for level, flags in [(0.5, []), (0.7, ["--set", "threshold=0.7"])]:
        expected = enlarged(sigmoid(logits[0]))[None] > level
        assert f"{100 * expected.mean():.1f}%  class 1" in run_on_photo(*flags)
        np.testing.assert_array_equal(np.load("out/0_y.npy"), expected, strict=True)
    np.testing.assert_array_equal(np.asarray(Image.open("out/0_y_mask.png"))[..., 0] > 0, expected[0, 0])


def test_an_output_image_is_written_as_a_picture():
    save_identity([1, 12, 20, 3])
    compiled_output(["--image-input", "--bgr", "--mean", "127.5", "--std", "127.5", "--add-image", "-1,1"])
    np.testing.assert_array_equal(Image.open("out/0_y.png").convert("RGB"), PIXELS)


def test_outputs_can_be_exposed_ordered_and_dropped():
    nodes = [node("Neg", ["x"], ["inner"]), node("Exp", ["inner"], ["y"]), node("Abs", ["inner"], ["z"])]
    save_model(nodes, {"x": [1, 5]}, ["y", "z"])
    x = normal(1, 5)
    assert (
        compiled_output(
            ["--expose", "inner", "--keep-output", "inner", "--keep-output", "y", "--add-argmax"], x
        )
        == x.argmin()
    )
    assert sorted(path.name for path in Path("out").iterdir()) == ["0_inner.npy", "1_y.npy"]
    np.testing.assert_array_equal(compiled_output(["--drop-output", "y"], x), abs(x))
    for flag in ("--keep-output", "--drop-output"):
        for command in ("compile", "check"):
            refused(command, "model.onnx", flag, "boxes", saying=['"boxes"', '"y", "z"'])
    refused("compile", "model.onnx", "--drop-output", "y", "--drop-output", "z", saying=["no output"])
    refused("inspect", "model.vkc", "--expose", "inner", saying=["ONNX file"])


@pytest.mark.parametrize(
    ("flags", "status", "saying"),
    [
        (["--iou-threshold", "0.5"], 2, ["needs --add-detect"]),
        (["--add-argmax", "--add-top-k", "3"], 2, ["--add-top-k", "--add-argmax"]),
        (["--add-detect", "yolo"], 2, ["yolov2 or yolov5"]),
        (["--crop", "10,10,200,200"], 2, ["fractions"]),
        (["--rotation", "45"], 2, ["multiple of 90"]),
        (["--add-palette", "--colours", "red"], 2, ["RRGGBB"]),
        (["--image-input=8x8"], 1, ["height of 12", "found 8"]),
        (["--fit", "centre-crop", "--anchor", "top-left"], 1, ["is for --fit letterbox"]),
        (["--layout", "nhwc"], 1, ["channels, found 20"]),
    ],
)
def test_flags_that_do_not_fit_say_why(flags, status, saying):
    save_identity([1, 3, 12, 20])
    refused("compile", "model.onnx", *flags, status=status, saying=saying)


@pytest.mark.parametrize(
    ("setting", "status", "saying"),
    [
        ("mirror=1", 1, ['"mirror"', '"crop"', '"flip"']),
        ("crop=1", 1, ["4 number", "found 1"]),
        ("crop=2,1,10,8", 1, ['"crop"', "fractions", "2,1,10,8"]),
        ("crop=0.5,0.5,0.25,0.25", 1, ["two corners"]),
        ("rotation=45", 1, ["multiple of 90"]),
        ("opacity=50", 1, ["from 0 to 1"]),
        ("flip", 2, ["a name and numbers"]),
    ],
)
def test_a_wrong_setting_says_what_there_is(setting, status, saying):
    save_identity([1, 3, 12, 20])
    vkc("compile", "model.onnx", "--class-axis", "1", "--add-overlay")
    refused(
        "run",
        "model.vkc",
        "--input",
        "photo.png",
        "--output-dir",
        "out",
        "--set",
        setting,
        status=status,
        saying=saying,
    )
