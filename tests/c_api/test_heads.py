"""The heads give what the command's flags give, and the decoders what their definitions say."""

from pathlib import Path

import numpy as np
import pytest
from c_library import c, evaluate, image, model_of, run_on_cpu, tensor
from headers import ffi
from PIL import Image

import detection
from driving import normal, save_identity, vkc

PHOTO = np.random.default_rng(0).integers(0, 256, (10, 14, 3), np.uint8)
WIDTH, HEIGHT = 8, 6


def by_the_command(shape, *flags):
    """Of a model that gives its input back."""
    save_identity(shape)
    Image.fromarray(PHOTO).save("photo.png")
    vkc("compile", "model.onnx", "--image-input", *flags)
    vkc("run", "model.vkc", "--input", "photo.png", "--output-dir", "out", "--backend", "cpu")
    return np.load(min(Path("out").glob("*.npy")))


def by_the_builder(feed, head):
    def build(b):
        options = {"width": WIDTH, "height": HEIGHT} | feed(b)
        return head(b, *c.image_to_tensor(b, c.image_input(b, "photo"), options))

    return run_on_cpu(model_of(build), {"photo": image(PHOTO)})[0]


FEEDS = {
    "--mean 1,2,3 --std 4,5,6 --scale 0.5 --bgr": lambda b: {
        "mean": [1, 2, 3],
        "stddev": [4, 5, 6],
        "scale": 0.5,
        "channels": c.CHANNELS_BGR,
    },
    "--fit letterbox --pad 9,8,7 --rotation 90": lambda b: {
        "fit": c.FIT_LETTERBOX,
        "pad": [9, 8, 7],
        "rotation": c.number(b, 90),
    },
    "--fit letterbox --anchor top-left --rotation 270": lambda b: {
        "fit": c.FIT_LETTERBOX_TOP_LEFT,
        "rotation": c.number(b, 270),
    },
    "--fit centre-crop --antialias": lambda b: {"fit": c.FIT_CENTRE_CROP, "antialias": True},
    "--linear --flip --crop 0.25,0,1,0.5": lambda b: {
        "linear": True,
        "flip": c.number(b, 1),
        "crop": c.constant(b, tensor(np.float32([0.25, 0, 1, 0.5]))),
        "crop_is_relative": True,
    },
}


@pytest.mark.parametrize("flags", FEEDS)
def test_an_image_becomes_the_commands_tensor(flags):
    expected = by_the_command([1, 3, HEIGHT, WIDTH], *flags.split())
    np.testing.assert_allclose(
        by_the_builder(FEEDS[flags], lambda b, x, _: x), expected, atol=1e-3, strict=True
    )


COLOURS = {"colours": [0x11223344, 0xAABBCCFF, 0xFF000080], "colour_count": 3}
PICTURES = {
    "--add-mask": lambda b, x, mapping: c.mask_image(b, x, mapping, None),
    "--add-palette": lambda b, x, _: c.palette(b, x, None, None),
    "--add-palette --add-resize source --colours 11223344,AABBCC,FF000080": lambda b, x, mapping: c.palette(
        b, x, mapping, COLOURS
    ),
    "--add-overlay --opacity 0.25": lambda b, x, mapping: c.overlay(
        b, x, mapping, {"opacity": c.number(b, 0.25)}
    ),
    "--add-cut-out --cut-classes 2 --background 01020304": lambda b, x, mapping: c.cut_out(
        b, x, mapping, {"classes": [2], "class_count": 1, "background": 0x01020304}
    ),
    "--add-resize source": c.resize_to_source,
    "--add-image 255,0": lambda b, x, _: c.to_image(b, x, None, {"scale": -1, "bias": 255}),
}


@pytest.mark.parametrize("flags", PICTURES)
def test_a_head_gives_the_commands_picture(flags):
    expected = by_the_command([1, 3, HEIGHT, WIDTH], "--class-axis", "1", *flags.split())
    np.testing.assert_allclose(
        by_the_builder(lambda b: {}, PICTURES[flags]), expected, atol=1e-3, strict=True
    )


def test_a_grey_matte_is_cut_at_its_threshold():
    def head(b, x, mapping):
        return c.mask_image(
            b, x, mapping, {"layout": c.NHWC, "threshold": c.number(b, 128), "as_floats": True}
        )

    found = by_the_builder(lambda b: {"channels": c.CHANNELS_GREY, "layout": c.NHWC}, head)
    expected = by_the_command([1, HEIGHT, WIDTH, 1], "--add-threshold", "128", "--add-mask")
    assert found.dtype == np.float32 and 0.1 < found.mean() < 0.9
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize(("function", "shape"), [(c.points_to_source, (2, 2)), (c.boxes_to_source, (1, 4))])
def test_coordinates_go_back_to_the_source(function, shape):
    given = np.float32([2, 3, WIDTH, HEIGHT]).reshape(shape)
    found = by_the_builder(
        lambda b: {}, lambda b, _, mapping: function(b, c.constant(b, tensor(given)), mapping)
    )
    np.testing.assert_allclose(found.ravel(), [3.5, 5, 14, 10], rtol=1e-5)


def test_the_top_classes_come_with_their_probabilities():
    logits = normal(1, 7)
    classes, probabilities = evaluate(lambda b, x: c.top_classes(b, x, 3, 1, True), logits)
    np.testing.assert_array_equal(classes, np.argsort(-logits)[:, :3])
    np.testing.assert_allclose(probabilities, -np.sort(-detection.softmax(logits))[:, :3], rtol=1e-5)


def test_a_cascade_gets_square_crops_and_a_batch():
    boxes = np.float32([[0, 0, 2, 4], [1, 1, 3, 3]])
    total = model_of(lambda b, x: c.reduce(b, c.SUM, x, [1], 1, True), boxes[:1])

    def build(b, x):
        squares, sums = c.square_boxes(b, x, c.number(b, 2)), ffi.new("vkc_value**")
        c.call_on_batch(b, total, squares, sums, 1)
        return [squares, sums[0]]

    squares, sums = evaluate(build, boxes)
    assert squares.tolist() == [[-3, -2, 5, 6], [0, 0, 4, 4]] and sums.tolist() == [[6], [8]]


SIZE, ANCHORS = (64, 32), [10, 13, 16, 30, 33, 23, 30, 61]
ROWS = np.random.default_rng(1).random((1, 40, 8), np.float32) * np.float32([64, 32, 30, 30, 1, 1, 1, 1])
PRIORS = ROWS[0, :, 4:] / 2 + 0.1
CORNERS = detection.corners(ROWS[..., :2], ROWS[..., 2:4])
LEVELS = [normal(1, 2, 4, 8, 8), normal(1, 2, 2, 4, 8)]
DECODERS = {
    "CORNERS": (
        [CORNERS / np.float32(SIZE * 2), ROWS[..., 5:]],
        {"relative_boxes": True},
        (CORNERS, ROWS[0, :, 5:]),
    ),
    "CENTRES": ([ROWS[..., :4], ROWS[..., 5:], ROWS[..., 4:5]], {}, detection.yolov5(ROWS)),
    "YOLOV2": (
        [normal(1, 16, 2, 4)],
        {"anchors": [1.5, 2.5, 3, 2], "anchor_count": 4},
        detection.yolov2(normal(1, 16, 2, 4), SIZE, [1.5, 2.5, 3, 2]),
    ),
    "YOLOV5": ([ROWS], {}, detection.yolov5(ROWS)),
    "YOLOV5_LEVELS": (
        LEVELS,
        {"anchors": ANCHORS, "anchor_count": 8},
        detection.yolov5_levels(LEVELS, SIZE, ANCHORS),
    ),
    "YOLOV8": ([ROWS.mT], {}, detection.yolov8(ROWS.mT)),
    "YOLOX": (
        [ROWS / ROWS.max(1)],
        {"strides": [8, 16], "stride_count": 2},
        detection.yolox(ROWS / ROWS.max(1), SIZE, (8, 16)),
    ),
    "SSD": (
        [normal(1, 40, 4), detection.softmax(normal(1, 40, 3))],
        {"priors": tensor(PRIORS), "centre_variance": 0.2, "size_variance": 0.3},
        detection.ssd(normal(1, 40, 4), normal(1, 40, 3), PRIORS, SIZE, (0.2, 0.3)),
    ),
}


@pytest.mark.parametrize("name", DECODERS)
def test_a_detector_finds_the_boxes_of_its_definition(name):
    outputs, options, candidates = DECODERS[name]

    def build(b, *values):
        common = {"detector": getattr(c, f"DETECTOR_{name}"), "input_width": SIZE[0], "input_height": SIZE[1]}
        limits = {"score_threshold": c.number(b, 0.1), "iou_threshold": c.number(b, 0.2), "max_detections": 5}
        rules = {"first_class": 1, "across_classes": True}
        found = c.detect(b, values, len(values), None, common | limits | rules | options)
        return [found.boxes, found.scores, found.labels, found.count]

    *found, count = evaluate(build, *outputs)
    expected = [part[:5] for part in detection.suppress(*candidates, 0.1, 0.2, 1, True)]
    assert count == len(expected[0]) > 1
    for part, wanted in zip(found, expected, strict=True):
        np.testing.assert_allclose(part, wanted, rtol=1e-4, atol=1e-3)
