"""Makes videos, and looks at what vkc live shows."""

import subprocess
import time
from contextlib import contextmanager

import numpy as np
from PIL import ImageGrab

from driving import VKC


def ffmpeg(*arguments, given=None):
    command = ["ffmpeg", "-v", "error", "-y", *arguments]
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True, timeout=120).stdout


def save_video(path, frames, *flags, rate=10):
    height, width, _ = frames[0].shape
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{width}x{height}", "-r", str(rate), "-i", "-"]
    ffmpeg(*raw, *(flags or ["-pix_fmt", "yuv420p"]), f"file:{path}", given=np.stack(frames).tobytes())


def frames_of(path):
    """As FFmpeg shows them."""
    data = ffmpeg("-i", f"file:{path}", "-fps_mode", "passthrough", "-f", "image2pipe", "-c:v", "ppm", "-")
    _, size, _, _ = data.split(b"\n", 3)
    width, height = map(int, size.split())
    header, pixels = len(b"P6\n%s\n255\n" % size), 3 * width * height
    return (
        np.frombuffer(data, np.uint8).reshape(-1, header + pixels)[:, header:].reshape(-1, height, width, 3)
    )


def is_near(pixels, colour, tolerance=20):
    return (np.abs(pixels.astype(int) - colour) <= tolerance).all(axis=-1)


def box_of(where):
    """Round the rows and columns that hold more than a few stray pixels."""
    columns, rows = np.flatnonzero(where.sum(axis=0) > 3), np.flatnonzero(where.sum(axis=1) > 3)
    return [columns[0], rows[0], columns[-1] + 1, rows[-1] + 1] if columns.size and rows.size else None


def xdotool(*arguments):
    return subprocess.run(
        ["xdotool", *map(str, arguments)], capture_output=True, text=True, timeout=60
    ).stdout


class Window:
    def __init__(self, process):
        self.process = process
        self.id = self.wait_for(lambda: xdotool("search", "--onlyvisible", "--name", "vkc live").strip())

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not (outcome := condition()):
            assert self.process.poll() is None, self.process.communicate()
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return outcome

    def screenshot(self):
        place = dict(line.split("=") for line in xdotool("getwindowgeometry", "--shell", self.id).split())
        left, top, width, height = (int(place[key]) for key in ("X", "Y", "WIDTH", "HEIGHT"))
        return np.asarray(ImageGrab.grab((left, top, left + width, top + height)).convert("RGB"))

    def wait_to_show(self, condition):
        self.wait_for(lambda: condition(self.screenshot()))

    def wait_for_the_end(self):
        assert any(line.startswith("ended") for line in self.process.stdout)

    def close(self):
        """Presses Escape, and gives what was still to be printed."""
        xdotool("windowfocus", "--sync", self.id, "key", "Escape")
        printed, errors = self.process.communicate(timeout=120)
        assert (self.process.returncode, errors) == (0, "")
        return printed


@contextmanager
def started(*arguments):
    command = [VKC, "live", *arguments, "--validate"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()
