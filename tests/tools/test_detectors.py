import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import detection
from driving import node, normal, refused, save_model, vkc

SIZE = (96, 64)
ANCHORS = [10, 13, 16, 30, 33, 23, 30, 61]


def uniform(*shape):
    return np.random.default_rng(shape).random(shape, np.float32)


def save_detector(*outputs):
    """A model that ignores its picture, and gives what its other inputs hold."""
    given = {f"raw{i}": output.astype(np.float32) for i, output in enumerate(outputs)}
    nodes = [node("Identity", [name], [f"{name}_out"]) for name in given]
    save_model(nodes, {"x": [1, 3, SIZE[1], SIZE[0]], **given}, [f"{name}_out" for name in given])
    Image.new("RGB", SIZE).save("photo.png")
    for name, array in given.items():
        np.save(name, array)


def run(*flags):
    files = ["photo.png", *sorted(Path().glob("raw*.npy"))]
    return vkc("run", "model.vkc", "--input", *files, "--output-dir", "out", "--validate", *flags)


def check_found(boxes, scores, labels):
    np.testing.assert_array_equal(np.load("out/2_labels.npy"), labels.astype(np.int32), strict=True)
    np.testing.assert_allclose(np.load("out/1_scores.npy"), scores, rtol=1e-4)
    np.testing.assert_allclose(np.load("out/0_boxes.npy"), boxes, rtol=1e-4, atol=1e-3)
    assert np.load("out/3_count.npy") == len(labels)


def listed(numbers):
    return ",".join(map(str, numbers))


def decoded_rows(extra):
    return np.concatenate(
        [uniform(1, 150, 2) * SIZE, uniform(1, 2, 150).mT * 30 + 20, uniform(1, 150, extra)], 2
    )


def yolov2():
    output, anchors = normal(1, 2 * 8, 4, 6), [1.5, 2.5, 3, 2]
    return [output], ["yolov2", "--anchors", listed(anchors)], detection.yolov2(output, SIZE, anchors)


def yolov5():
    return [decoded_rows(4)], ["yolov5"], detection.yolov5(decoded_rows(4))


def yolov5_levels():
    levels = [normal(1, 2, 8, 12, 8), normal(1, 2, 4, 6, 8)]
    return levels, ["yolov5", "--anchors", listed(ANCHORS)], detection.yolov5_levels(levels, SIZE, ANCHORS)


def yolov5_planes_coarsest_first():
    levels, flags, expected = yolov5_levels()
    return [np.moveaxis(x, 4, 2).reshape(1, 16, *x.shape[2:4]) for x in reversed(levels)], flags, expected


def yolov6():
    output = decoded_rows(4)
    output[..., 4] = 1
    return [output], ["yolov6"], detection.yolov5(output)


def yolov8():
    return [decoded_rows(3).mT], ["yolov8"], detection.yolov8(decoded_rows(3).mT)


def yolox():
    output = np.concatenate([normal(1, 126, 4) / 2 + [0, 0, 1, 1], uniform(1, 126, 4)], 2)
    return [output], ["yolox"], detection.yolox(output, SIZE)


def ssd():
    offsets, logits, priors = (
        normal(1, 90, 4),
        normal(1, 90, 3),
        uniform(90, 4) * [1, 1, 0.2, 0.2] + [0, 0, 0.3, 0.3],
    )
    np.save("priors.npy", priors)
    return (
        [logits, offsets],
        ["ssd", "--priors", "priors.npy"],
        (*detection.ssd(offsets, logits, priors, SIZE), 0.25, 0.45, 1),
    )


def relative_boxes():
    boxes, scores = detection.yolov8(decoded_rows(2).mT)
    flags = ["boxes", "--relative-boxes", "--first-class", "1"]
    return [scores[None], boxes[None] / np.tile(SIZE, 2)], flags, (boxes, scores, 0.25, 0.45, 1)


@pytest.mark.parametrize(
    "family",
    [yolov2, yolov5, yolov5_levels, yolov5_planes_coarsest_first, yolov6, yolov8, yolox, ssd, relative_boxes],
)
def test_a_decoder_agrees_with_its_published_definition(family):
    outputs, flags, candidates = family()
    save_detector(*outputs)
    vkc("compile", "model.onnx", "--max-detections", "300", "--add-detect", *flags)
    expected = detection.suppress(*candidates)
    unsuppressed = detection.suppress(*candidates[:2], 0.25, 1, *candidates[4:])
    assert 5 < len(expected[0]) < len(unsuppressed[0]) < len(candidates[0])
    for backend in ("cpu", "vulkan"):
        run("--backend", backend)
        check_found(*expected)


def test_thresholds_are_parameters_and_the_best_stay():
    outputs, _, candidates = yolov8()
    save_detector(*outputs)
    vkc(
        "compile",
        "model.onnx",
        "--add-detect",
        "yolov8",
        "--max-detections",
        "7",
        "--across-classes",
        "--iou-threshold",
        "0.1",
    )
    for least, most_iou, flags in [
        (0.25, 0.1, []),
        (0.995, 0.9, ["--set", "iou_threshold=0.9"]),
        (1, 0.1, []),
    ]:
        run("--set", f"score_threshold={least}", *flags)
        check_found(
            *(found[:7] for found in detection.suppress(*candidates, least, most_iou, across_classes=True))
        )


def test_yolox_is_decoded_and_suppressed_in_five_dispatches():
    save_detector(*yolox()[0])
    vkc("compile", "model.onnx", "--add-detect", "yolox")
    assert json.loads(vkc("bench", "model.vkc", "--json", "--runs", "1").stdout)["dispatches"] <= 5


@pytest.mark.parametrize(
    ("flags", "settings", "box"),
    [
        ([], [], [96, 48, 192, 96]),
        (["--fit", "letterbox", "--anchor", "top-left"], [], [96, 64, 192, 128]),
        (["--fit", "letterbox"], ["--set", "flip=1"], [192, 32, 288, 96]),
        (["--crop", "0.5,0,1,1"], [], [240, 48, 288, 96]),
        (["--image-input"], ["--set", "rotation=90"], [96, 96, 192, 144]),
    ],
)
def test_a_box_is_printed_and_drawn_in_the_pixels_of_the_photo(flags, settings, box):
    save_detector(np.array([[[24, 16, 48, 32]]]), np.array([[[0.1, 0.9]]]))
    Image.new("RGB", (384, 192), "grey").save("photo.png")
    Path("labels.txt").write_text("cat\ncafé\n")
    vkc("compile", "model.onnx", "--add-detect", "boxes", *flags)
    assert f"0.900  café (class 1)  at {listed(box)}" in run("--labels", "labels.txt", *settings).stdout
    picture = np.asarray(Image.open("out/0_boxes.png"))
    left, top, right, bottom = box
    assert (picture[bottom - 1, left:right] == [0, 128, 0]).all() and (
        picture[top + 16 : bottom, right - 1] == [0, 128, 0]
    ).all()
    assert (picture[bottom - 4, left + 4 : right - 4] == 128).all()
    assert (picture[..., 0] > 200).sum() > 20, "the caption is white"


def test_the_scores_of_one_class_need_no_axis():
    boxes, scores = detection.yolov8(decoded_rows(1).mT)
    save_detector(boxes[None], scores.T)
    vkc("compile", "model.onnx", "--add-detect", "boxes")
    assert run("--backend", "cpu").stderr == ""
    check_found(*detection.suppress(boxes, scores))

    offsets, logits, priors = normal(1, 9, 4), normal(1, 9), uniform(9, 4) + 0.1
    save_detector(offsets, logits)
    np.save("priors.npy", priors)
    vkc("compile", "model.onnx", "--add-detect", "ssd", "--priors", "priors.npy")
    run("--backend", "cpu")
    np.testing.assert_allclose(np.load("out/1_scores.npy")[0], detection.sigmoid(logits.max()), rtol=1e-5)


def test_boxes_that_were_left_in_fractions_get_a_warning():
    save_detector(np.array([[[0.2, 0.1, 0.9, 0.8]]]), np.array([[[0.9]]]))
    vkc("compile", "model.onnx", "--add-detect", "boxes")
    assert "--relative-boxes" in run("--backend", "cpu").stderr


def test_without_a_font_the_boxes_are_still_drawn():
    save_detector(*yolov8()[0])
    vkc("compile", "model.onnx", "--add-detect", "yolov8")
    ran = vkc(
        "run",
        "model.vkc",
        "--input",
        "photo.png",
        "raw0.npy",
        "--output-dir",
        "out",
        "--backend",
        "cpu",
        env={"VKC_FONT": "model.onnx"},
    )
    assert "VKC_FONT" in ran.stderr and np.asarray(Image.open("out/0_boxes.png")).any()


@pytest.mark.parametrize(
    ("shapes", "flags", "saying"),
    [
        ([(1, 84, 8400)], ["yolov5"], ["84 boxes", "layout of yolov8"]),
        ([(1, 8400, 85)], ["yolov8"], ["85 boxes", "layout of yolov5"]),
        ([(2, 126, 85)], ["yolox"], ["one image", "2x126x85"]),
        ([(1, 126, 5)], ["yolox"], ["at least one class"]),
        ([(1, 127, 85)], ["yolox"], ["126 rows", "96x64", "[8, 16, 32]", "127"]),
        ([(1, 126, 85)], ["yolox", "--strides", "0"], ["strides from 1"]),
        ([(1, 125, 2, 3)], ["yolov2"], ["--anchors", "1.08,1.19"]),
        ([(1, 125, 2, 3)], ["yolov2", "--anchors", "1,2,3"], ["3 numbers"]),
        ([(1, 125, 2, 3)], ["yolov2", "--anchors", "1,2,3,4"], ["2 anchors", "1x125x2x3"]),
        ([(1, 126, 85)], ["yolox", "--anchors", "1,2"], ["--anchors is for"]),
        ([(1, 9, 4), (1, 9, 3)], ["ssd"], ["--priors"]),
        ([(1, 9, 4), (1, 9, 3)], ["ssd", "--priors", "raw1.npy"], ["9x4", "1x9x3"]),
        ([(1, 9, 4), (1, 9, 3)], ["ssd", "--priors", "raw0.npy"], ["prior 0", "above 0"]),
        ([(1, 9, 4), (1, 8, 3)], ["boxes"], ["8x4", "9x4"]),
        ([(1, 9, 4), (1, 9, 3)], ["boxes", "--first-class", "3"], ["among the 3"]),
        ([(1, 9, 5)], ["boxes"], ["--keep-output"]),
    ],
)
def test_a_decoder_that_does_not_fit_says_why(shapes, flags, saying):
    save_detector(*map(np.zeros, shapes))
    refused("compile", "model.onnx", "--add-detect", *flags, saying=saying)
