import os
import re
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import blocks
from driving import VKC, node, refused, save_model, vkc
from watching import box_of, ffmpeg, frames_of, is_near, save_video, started

RED_BOX, GREEN_BOX = [20, 30, 60, 70], [90, 50, 140, 90]
TINTED_RED, TINTED_GREEN = (np.add([blocks.RED, blocks.GREEN], blocks.CLASS_COLOURS) / 2).tolist()
SCENE = blocks.picture(RED_BOX, GREEN_BOX)
HEADLESS = ("--headless", "--output", "out.mp4")


def played(model, source, *flags):
    """By default each frame shows its own result."""
    pace = () if {"--chunks", "--layers", "--budget-ms"} & set(flags) else ("--chunks", "1")
    printed = vkc("live", model, "--source", source, *HEADLESS, "--validate", *pace, *flags).stdout
    assert " 0 readbacks" in printed
    return frames_of("out.mp4")


def assert_tinted(frame, red=RED_BOX, green=GREEN_BOX):
    np.testing.assert_allclose(box_of(is_near(frame, TINTED_RED)), red, atol=3)
    np.testing.assert_allclose(box_of(is_near(frame, TINTED_GREEN)), green, atol=3)


@pytest.fixture(autouse=True)
def segmenter_and_scene(scratch_folder):
    blocks.save_segmenter("model.onnx")
    Image.fromarray(SCENE).save("scene.png")


def test_each_frame_of_a_video_is_written_with_its_mask_and_the_figures():
    boxes = [[10 + 10 * i, 10, 40 + 10 * i, 40] for i in range(6)]
    save_video("12:30 clip.mp4", [blocks.picture(box, GREEN_BOX) for box in boxes])
    frames = played("model.onnx", "12:30 clip.mp4")
    for frame, box in zip(frames, boxes, strict=True):
        assert_tinted(frame, box)
        assert np.ptp(frame[-8:, :, 1]) > 120  # Light text on a dark plate.
    assert sorted(os.listdir()) == ["12:30 clip.mp4", "model.onnx", "out.mp4", "scene.png"]


def test_a_slow_model_shows_its_latest_result_over_newer_frames():
    boxes = [[10 + 30 * i, 10, 30 + 30 * i, 40] for i in range(4)]
    save_video("clip.mp4", [blocks.picture(box) for box in boxes])
    frames = played("model.onnx", "clip.mp4", "--chunks", "3")
    tinted_grey = np.add(blocks.GREY, blocks.CLASS_COLOURS[0]) / 2
    assert [box_of(is_near(frame, tinted_grey, 12)) is not None for frame in frames] == [0, 0, 1, 1]
    np.testing.assert_allclose(box_of(is_near(frames[3], tinted_grey, 12)), boxes[0], atol=3)
    np.testing.assert_allclose(box_of(is_near(frames[3], blocks.RED)), boxes[3], atol=3)


@pytest.mark.parametrize(
    "flags",
    [
        "--add-argmax",
        "--add-argmax --fit letterbox --rotation 90 --flip",
        "--add-palette --rotation 270",
        "--add-mask",
        "--add-overlay",
    ],
)
def test_a_blobs_mask_lies_on_the_frame_however_its_input_is_placed(flags):
    vkc("compile", "model.onnx", *flags.split())
    (frame,) = played("model.vkc", "scene.png", "--photo-seconds", "0")
    assert_tinted(frame)


@pytest.mark.parametrize(
    "encoding",
    [
        "-pix_fmt yuv420p -vf scale=out_color_matrix=bt709 -colorspace bt709 -f mp4",
        "-c:v mjpeg -pix_fmt yuvj420p -q:v 2 -f avi",
        "-c:v rawvideo -pix_fmt nv12 -f nut",
        "-pix_fmt yuv422p10le -f matroska",
        "-pix_fmt yuv420p -vf scale=80:120,setsar=2 -f mp4",
    ],
)
def test_videos_keep_their_colours_and_proportions(encoding):
    save_video("clip", [SCENE], *encoding.split())
    (frame,) = played("model.onnx", "clip")
    assert_tinted(frame)
    np.testing.assert_allclose(
        frame[[50, 70, 10], [40, 115, 10]], [TINTED_RED, TINTED_GREEN, blocks.GREY], atol=6
    )


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_phones_video_is_upright(degrees):
    save_video("stored.mp4", [blocks.picture([30, 30, 60, 50], [90, 60, 130, 90])])
    ffmpeg("-i", "stored.mp4", "-c", "copy", "-metadata:s:v", f"rotate={degrees}", "phone.mp4")
    (stored,), (upright,) = frames_of("stored.mp4"), frames_of("phone.mp4")
    assert not np.array_equal(stored, upright)
    (frame,) = played("model.onnx", "phone.mp4")
    assert_tinted(frame, box_of(is_near(upright, blocks.RED)), box_of(is_near(upright, blocks.GREEN)))


def test_photos_of_any_size_each_get_their_own_result():
    Path("photos").mkdir()
    Image.fromarray(SCENE).save("photos/1.png")
    Image.fromarray(blocks.picture([0, 20, 80, 80], [80, 100, 160, 180], (160, 240))).save("photos/2.png")
    Path("photos/3.png").write_bytes(Path("scene.png").read_bytes()[:60])
    Path("photos/notes.txt").write_text("not a photo")
    Image.fromarray(SCENE).save("photos/4.png")
    frames = played("model.onnx", "photos", "--photo-seconds", "0", "--chunks", "2")
    assert len(frames) == 6
    assert all(box_of(is_near(frame, TINTED_RED)) is None for frame in frames[::2])
    assert_tinted(frames[1])
    assert_tinted(frames[3], [40, 10, 80, 40], [80, 50, 120, 90])
    assert_tinted(frames[5])


def test_boxes_have_their_class_colours_and_captions_and_follow_a_parameter():
    blocks.save_detector("model.onnx")
    Path("names.txt").write_text("a rather long name\n")
    vkc("compile", "model.onnx", "--add-detect", "boxes")
    Image.fromarray(SCENE).resize((640, 480), Image.NEAREST).save("scene.png")
    flags = ("scene.png", "--photo-seconds", "0", "--labels", "names.txt")
    (both,) = played("model.vkc", *flags)
    (one,) = played("model.onnx", *flags, "--add-detect", "boxes", "--set", "score_threshold=0.8")

    line = 20
    for frame, index, box in ((both, 0, RED_BOX), (both, 1, GREEN_BOX), (one, 0, RED_BOX)):
        left, top, right, bottom = np.multiply(box, 4)
        drawn = is_near(frame, blocks.CLASS_COLOURS[index], 45)
        np.testing.assert_allclose(box_of(drawn[top + 4 :]), [left, 0, right, bottom - top - 4], atol=2)
        caption = frame[top - line : top, left:]
        assert (box_of(drawn[top - line : top, left:])[2] > 170) == (index == 0)  # Or "class 1 0.75".
        assert is_near(caption, (255, 255, 255), 80).sum() > 50
    assert box_of(is_near(one, blocks.CLASS_COLOURS[1], 45)) is None


def test_the_likeliest_class_heads_the_list():
    blocks.save_classifier("model.onnx")
    Path("names.txt").write_text("b\nthe red one\ng\n")
    save_video("clip.mp4", [blocks.picture(red=[100, 60, 150, 90]), blocks.picture(green=[100, 60, 150, 90])])
    frames = played("model.onnx", "clip.mp4", "--labels", "names.txt")
    for frame, row_of_red in zip(frames, (0, 2), strict=True):
        plates = [is_near(frame[14 * row : 14 * row + 14], (25, 25, 25)).sum() for row in range(4)]
        assert np.argmax(plates) == row_of_red
        assert min(plates[:3]) > 100 > plates[3]


def test_an_output_image_takes_the_place_of_the_frame():
    save_model([node("Neg", ["x"], ["y"])], {"x": [1, 3, 60, 80]})
    (frame,) = played("model.onnx", "scene.png", "--photo-seconds", "0", "--add-image=-255,0")
    np.testing.assert_allclose(box_of(is_near(frame, np.subtract(255, blocks.RED))), RED_BOX, atol=3)


def test_an_interrupted_run_leaves_a_whole_video():
    with started("model.onnx", "--source", "scene.png", "--photo-seconds", "3600", *HEADLESS) as process:
        while not any(path.stat().st_size for path in Path().glob(".*.partial")):
            assert process.poll() is None
            time.sleep(0.1)
        assert not Path("out.mp4").exists()
        process.send_signal(signal.SIGINT)
        printed, _ = process.communicate(timeout=120)
    assert process.returncode == 0
    assert len(frames_of("out.mp4")) == int(re.search(r"drew +(\d+)", printed)[1])


@pytest.mark.parametrize(
    ("source", "flags", "saying"),
    [
        ("999", HEADLESS, ["found no camera at /dev/video999", "a video"]),
        ("absent.mp4", HEADLESS, ["absent.mp4", "nothing of that name"]),
        ("model.onnx.txt", HEADLESS, ["model.onnx.txt", "expected a video"]),
        ("empty.mp4", HEADLESS, ["empty.mp4", "expected a video"]),
        ("folder", HEADLESS, ["folder", "photos, found none"]),
        ("cut.png", HEADLESS, ["cut.png"]),
        ("out.mp4", HEADLESS, ["would replace"]),
        ("scene.png", (), ["found no display", "--headless"]),
        ("scene.png", ("--headless", "--output", "out.jpg"), ["out.jpg", "the name of a video"]),
        ("scene.png", ("--headless", "--output", "absent/out.mp4"), ["absent/out.mp4", "cannot write"]),
    ],
)
def test_a_refusal_says_why_and_leaves_files_as_they_were(source, flags, saying):
    Path("model.onnx.txt").write_text("Only words.\n" * 500)
    Path("empty.mp4").touch()
    Path("folder").mkdir()
    Path("cut.png").write_bytes(Path("scene.png").read_bytes()[:60])
    Path("out.mp4").write_text("kept")
    before = sorted(os.listdir())
    refused("live", "model.onnx", "--source", source, *flags, saying=saying)
    assert (sorted(os.listdir()), Path("out.mp4").read_text()) == (before, "kept")


def test_an_output_of_unknown_meaning_is_refused_with_the_flags_that_explain_it():
    blocks.save_detector("model.onnx")
    refused("live", "model.onnx", "--source", "scene.png", *HEADLESS, saying=['"corners"', "--add-detect"])


def test_vkc_alone_needs_neither_library_and_says_what_live_lacks(monkeypatch):
    assert not re.search(rb"lib(avformat|glfw)\.so", VKC.read_bytes())
    monkeypatch.setattr("driving.VKC", Path(shutil.copy(VKC, ".")).resolve())
    refused("live", "model.onnx", "--source", "scene.png", saying=["vkc-live", "scripts/setup live"])
