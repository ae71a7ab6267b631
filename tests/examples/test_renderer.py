import re

import numpy as np
from PIL import Image

import blocks
from driving import vkc


def test_the_mask_and_the_boxes_lie_where_things_were_in_the_frames_that_they_came_from(example):
    blocks.save_segmenter("segmenter.onnx")
    blocks.save_detector("detector.onnx")
    vkc("compile", "segmenter.onnx", "--add-palette", "--add-resize", "source")
    vkc("compile", "detector.onnx", "--image-input", "--add-detect", "boxes")
    red, green = np.array([10, 20, 50, 60]), np.array([70, 70, 100, 110])
    Image.fromarray(blocks.picture(red, green)).save("photo.png")

    printed = example("renderer", "segmenter.vkc", "detector.vkc", "photo.png", "last.png")
    shown, masked, boxed, readbacks = map(int, re.findall(r"\d+", printed))
    assert readbacks == 0
    assert shown >= max(masked, boxed) >= 20

    def in_frame(number):
        return [box + np.array([1, 0, 1, 0]) * (number % 32) for box in (red, green)]

    expected = blocks.picture(*in_frame(shown)).astype(float)
    for (left, top, right, bottom), colour in zip(in_frame(masked), blocks.CLASS_COLOURS, strict=True):
        expected[top:bottom, left:right] = (expected[top:bottom, left:right] + colour) / 2
    for left, top, right, bottom in in_frame(boxed):
        inside = expected[top + 2 : bottom - 2, left + 2 : right - 2].copy()
        expected[top:bottom, left:right] = (255, 255, 0)
        expected[top + 2 : bottom - 2, left + 2 : right - 2] = inside
    np.testing.assert_allclose(np.asarray(Image.open("last.png").convert("RGB")), expected, atol=2)
