import os
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from watching import Window, is_near, save_video, started, xdotool

MODELS = Path(os.environ["VKC_CORPUS"]).resolve() / "models"
PERSON = (192, 128, 128)


def test_deeplab_tints_the_astronaut_in_a_window_that_is_resized_after_the_video_ends(display):
    photos = [
        ImageOps.fit(Image.open(MODELS / "images" / name).convert("RGB"), (320, 320))
        for name in ("jockey.jpg", "chelsea.png", "astronaut.jpg")
    ]
    save_video("photos.mp4", [np.asarray(photo) for photo in photos for _ in range(5)])

    def shows_astronaut(screenshot):
        height, width, _ = screenshot.shape
        margin = (width - height) // 2
        shown = np.asarray(
            Image.fromarray(screenshot[:, margin : margin + height]).resize((32, 32), Image.BOX)
        )
        photo = np.asarray(photos[-1].resize((32, 32), Image.BOX))
        is_tinted, is_plain = is_near(shown, np.add(photo, PERSON) / 2, 10), is_near(shown, photo, 10)
        return (
            is_tinted[18:26, 7:16].all()
            and is_plain[1:10, 23:31].all()
            and not screenshot[:-30, :margin].any()
        )

    flags = ("--mean", "127.5", "--std", "127.5", "--add-argmax", "--budget-ms", "30", "--size", "320x320")
    with started(MODELS / "deeplabv3_mnv2_257.onnx", "--source", "photos.mp4", *flags) as process:
        window = Window(process)
        window.wait_for_the_end()
        window.wait_to_show(shows_astronaut)
        xdotool("windowsize", "--sync", window.id, 640, 480)
        window.wait_to_show(
            lambda screenshot: screenshot.shape[:2] == (480, 640) and shows_astronaut(screenshot)
        )
        assert " 0 readbacks" in window.close()
