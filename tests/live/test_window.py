import numpy as np

import blocks
from driving import vkc
from watching import Window, box_of, is_near, save_video, started, xdotool

TINTED_RED = np.add(blocks.RED, blocks.CLASS_COLOURS[0]) / 2
FIRST, LAST = [100, 20, 140, 60], [20, 30, 60, 70]


def shows_mask_at(box):
    def condition(screenshot):
        found = box_of(is_near(screenshot, TINTED_RED))
        return found is not None and np.allclose(found, box, atol=6)

    return condition


def prepare():
    blocks.save_segmenter("model.onnx")
    save_video("clip.mp4", [blocks.picture(FIRST)] * 5 + [blocks.picture(LAST)] * 5)


def test_the_window_holds_the_last_frame_through_resizing_and_hiding(display):
    prepare()
    with started("model.onnx", "--source", "clip.mp4", "--size", "160x120", "--budget-ms", "4") as process:
        window = Window(process)
        window.wait_for_the_end()
        window.wait_to_show(shows_mask_at(LAST))
        xdotool("windowsize", window.id, 1, 1, "sleep", 0.1, "windowsize", window.id, 400, 240)
        enlarged = np.multiply(LAST, 2) + [40, 0, 40, 0]
        window.wait_to_show(shows_mask_at(enlarged))
        xdotool("windowunmap", "--sync", window.id, "sleep", 0.2, "windowmap", "--sync", window.id)
        window.wait_to_show(shows_mask_at(enlarged))
        assert " 0 readbacks" in window.close()


def test_a_looped_video_that_is_shorter_than_a_run_gets_results(display):
    blocks.save_segmenter("model.onnx")
    save_video("clip.mp4", [blocks.picture(LAST)] * 2, rate=60)
    flags = ("--size", "160x120", "--chunks", "20", "--at-end", "loop")
    with started("model.onnx", "--source", "clip.mp4", *flags) as process:
        Window(process).wait_to_show(shows_mask_at(LAST))


def test_it_can_loop_or_quit_at_the_end(display):
    prepare()
    flags = ("model.onnx", "--source", "clip.mp4", "--size", "160x120", "--chunks", "1", "--at-end")
    with started(*flags, "loop") as process:
        window = Window(process)
        for box in (LAST, FIRST):
            window.wait_to_show(shows_mask_at(box))
        assert "ended" not in window.close()
    assert "ended   clip.mp4" in vkc("live", *flags, "quit").stdout
