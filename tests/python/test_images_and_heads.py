"""The image functions and heads, against what the flags of `vkc compile` make of the same model."""

import numpy as np
import pytest

import driving
import vkc
from building import assert_same, built
from driving import normal

PHOTO = np.random.default_rng(0).integers(0, 256, (10, 14, 3), np.uint8)
RED_AND_CLEAR_BLUE = [(255, 0, 0), (0, 0, 255, 128)]


def compiled_with(flags, *inputs):
    """Runs a model that gives its inputs back."""
    shapes = {f"x{i}": x if x is not PHOTO else [1, 3, 6, 8] for i, x in enumerate(inputs)}
    nodes = [driving.node("Identity", [name], [f"y{name}"]) for name in shapes]
    driving.save_model(nodes, shapes, [f"y{name}" for name in shapes])
    driving.vkc("compile", "model.onnx", *flags.split())
    return list(vkc.Session(vkc.load("model.vkc"), backend="cpu").run(*inputs))


def on_photo(function, size=(8, 6), **options):
    b = vkc.Builder()
    b.output("y", function(*vkc.image_to_tensor(b.image_input("photo"), size, **options)))
    return vkc.Session(vkc.compile(b), backend="cpu").run(PHOTO)


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--scale 0.5 --mean 1,2,3 --std 4 --bgr --antialias",
         {"scale": 0.5, "mean": [1, 2, 3], "std": 4, "channels": "bgr", "antialias": True}),
        ("--fit letterbox --anchor top-left --pad 9 --rotation 90 --linear",
         {"fit": "letterbox", "anchor": "top_left", "pad": 9, "rotation": 90, "linear": True}),
        ("--fit centre-crop --crop 0,0.2,0.5,1 --flip",
         {"fit": "centre_crop", "crop": (0, 0.2, 0.5, 1), "crop_is_relative": True, "flip": True}),
    ],
)  # fmt: skip
def test_the_options_of_image_to_tensor(flags, options):
    assert_same(on_photo(lambda x, _: x, **options), compiled_with(flags, PHOTO))


@pytest.mark.parametrize(
    ("flags", "head"),
    [
        ("--add-resize source", vkc.resize_to_source),
        ("--add-mask", vkc.mask_image),
        ("--add-palette", lambda x, _: vkc.palette(x)),
        ("--add-resize source --add-palette --colours FF0000,0000FF80",
         lambda x, mapping: vkc.palette(x, mapping, colours=RED_AND_CLEAR_BLUE)),
        ("--add-overlay --opacity 0.25 --colours FF0000,0000FF80",
         lambda x, mapping: vkc.overlay(x, mapping, colours=RED_AND_CLEAR_BLUE, opacity=0.25)),
        ("--add-cut-out --cut-classes 0,2 --background 010203",
         lambda x, mapping: vkc.cut_out(x, mapping, classes=[0, 2], background=(1, 2, 3))),
        ("--add-image 10,520", lambda x, _: vkc.to_image(x, scale=0.5, bias=-5)),
        ("--add-threshold 99", lambda x, _: vkc.threshold(x, 99)),
    ],
)  # fmt: skip
def test_a_head_on_an_image(flags, head):
    axis = "" if flags in ("--add-threshold 99",) else " --class-axis 1"
    assert_same(on_photo(head), compiled_with(f"--image-input {flags}{axis}", PHOTO))


def test_a_matte_is_cut_at_its_threshold():
    (mask,) = on_photo(lambda x, mapping: vkc.mask_image(x[:, :1], mapping, threshold=99.5), (14, 10))
    np.testing.assert_array_equal(mask, PHOTO[..., 0] > 99)


def test_points_and_boxes_go_back_to_the_source():
    def moved(function, coordinates):
        return on_photo(lambda x, mapping: function(x.builder.constant(coordinates), mapping), (7, 2))

    assert_same(moved(vkc.points_to_source, [1.0, 1]), np.float32([2, 5]))
    assert_same(moved(vkc.boxes_to_source, [1.0, 1, 9, 2]), np.float32([2, 5, 14, 10]))


def test_top_classes_are_those_of_the_flag():
    x = normal(1, 9)
    assert_same(built(lambda x: vkc.top_classes(x, 3), x), compiled_with("--add-top-k 3", x))


SIZE, PRIORS = (8, 6), abs(normal(12, 4))


@pytest.mark.parametrize(
    ("flags", "shape", "decode"),
    [
        ("yolov2 --anchors 1,2", (1, 7, 3, 4), lambda x: vkc.decode_yolov2(x, SIZE, [1, 2])),
        ("yolov5", (1, 16, 9), vkc.decode_yolov5),
        ("yolov5 --anchors 3,2", (1, 1, 3, 4, 12), lambda x: vkc.decode_yolov5_levels([x], SIZE, [3, 2])),
        ("yolov8", (1, 6, 24), vkc.decode_yolov8),
        ("yolox --strides 2", (1, 12, 12), lambda x: vkc.decode_yolox(x, SIZE, [2])),
        ("ssd --priors priors.npy --variances 0.3,0.4 --activation none", (1, 12, 4),
         lambda x: vkc.decode_ssd(x, x, PRIORS, SIZE, centre_variance=0.3, size_variance=0.4)),
        ("boxes --relative-boxes --first-class 2", (1, 12, 4),
         lambda x: vkc.Candidates(vkc.boxes_in_pixels(x, SIZE), x, first_class=2)),
    ],
)  # fmt: skip
def test_a_decoder_finds_the_boxes_of_its_flag(flags, shape, decode):
    np.save("priors.npy", PRIORS)
    image, outputs = abs(normal(1, 3, 6, 8)), ["y", "z"] if shape[-1] == 4 and len(shape) == 3 else ["y"]
    nodes = [driving.node("Slice", ["flat", "first", "count"], ["some"])]
    nodes += [driving.node("Reshape", ["some", "shape"], [name]) for name in outputs]
    sizes = {"first": [0], "count": [np.prod(shape)], "shape": shape, "all": [-1]}
    driving.save_model(
        [driving.node("Reshape", ["x", "all"], ["flat"]), *nodes],
        {"x": image},
        outputs,
        **{name: np.array(size) for name, size in sizes.items()},
    )
    options = "--score-threshold 0.1 --iou-threshold 0.3 --max-detections 9 --across-classes"
    driving.vkc("compile", "model.onnx", "--add-detect", *flags.split(), *options.split())
    expected = vkc.Session(vkc.load("model.vkc"), backend="cpu").run(image)

    def detect(x):
        candidates = decode(x.builder.call(vkc.compile("model.onnx"), x)[0])
        return vkc.detect(
            candidates, score_threshold=0.1, iou_threshold=0.3, max_detections=9, across_classes=True
        )

    assert expected["count"] > 1
    assert_same(built(detect, image), list(expected))


def test_a_cascade_runs_a_model_on_square_crops():
    b = vkc.Builder()
    b.output("means", vkc.mean(b.input("crop", np.float32, [1, 3, 4, 4]), (2, 3)))
    averager = vkc.compile(b)

    def cascade(_, mapping):
        squares = vkc.square_boxes(mapping.image.builder.constant([[1.0, 1, 3, 2.9], [6, 5, 8, 7]]), 2)
        return vkc.call_on_batch(averager, vkc.image_to_tensor(mapping.image, (4, 4), crop=squares).tensor)[0]

    (means,) = on_photo(cascade)
    np.testing.assert_allclose(means, [PHOTO[:4, :4].mean((0, 1)), PHOTO[4:8, 5:9].mean((0, 1))], atol=4)


def test_the_past_is_moved_and_averaged():
    x = normal(1, 1, 2, 4)
    rightwards = np.float32([1, 0]).reshape(1, 2, 1, 1) * np.ones_like(x)
    assert_same(built(lambda x: vkc.warp(x, rightwards), x), np.pad(x, [(0, 0)] * 3 + [(1, 0)])[..., :4])

    b = vkc.Builder()
    b.output("y", vkc.smooth_over_time(b.input("x", np.float32, x.shape), "past", memory=0.5))
    session = vkc.Session(vkc.compile(b), backend="cpu")
    second = session.run(4 * x, past=session.run(x)["past_next"])
    assert_same([second["y"]], 3 * x)
