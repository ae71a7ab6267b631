import numpy as np
from PIL import Image


def test_the_last_frame_shows_the_slope_of_the_heights_that_its_shader_wrote(example):
    assert example("terrain", "last.png") == "vkc made 0 uploads and 0 readbacks\n"
    y, x = np.mgrid[:192, :256]
    heights = 8 * np.sin((x + 3 * 9) / 10) * np.cos(y / 15)
    slope = np.hypot(*np.gradient(heights))[1:-1, 1:-1]
    np.testing.assert_allclose(np.asarray(Image.open("last.png"))[..., 0], 255 * slope, atol=2)
