"""Image conversion against OpenCV and Pillow, within one level of 255, on both back ends.

The pixels are noise, so that a sample taken from the wrong place cannot pass.
"""

import os
import subprocess

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

# In the order of the enumerations in vkc/image.h and vkc/functions/image.h.
RGBA8, BGRA8, RGB8, BGR8, R8, NV12, NV21, I420 = range(8)
STRETCH, LETTERBOX, CENTRE_CROP = range(3)
RGB, BGR, RGBA, GREY = range(4)
BILINEAR = Image.Resampling.BILINEAR


def noise(*shape):
    return np.random.default_rng(shape).integers(0, 256, shape, dtype=np.uint8)


PHOTO = noise(94, 150, 3)
FOUR = noise(94, 150, 4)
PILLOW = Image.fromarray(PHOTO)
CASES = {}


def add(name, expected, pixels=PHOTO, source=PHOTO, tolerance=1, **options):
    """`expected` is [height, width, channels]."""
    expected = np.atleast_3d(np.asarray(expected, np.float64))
    sizes = {"source_height": source.shape[0], "source_width": source.shape[1]}
    defaults = {"format": RGB8, "height": expected.shape[0], "width": expected.shape[1], **sizes}
    CASES[name] = (defaults | options, np.asarray(pixels).tobytes(), expected, tolerance)


def with_gaps(plane, row_stride, pixel_stride):
    """Junk between the pixels, and none after the last, as Android hands planes over."""
    plane = np.atleast_3d(plane)
    rows, columns, size = plane.shape
    spread = noise((rows - 1) * row_stride + (columns - 1) * pixel_stride + size)
    np.lib.stride_tricks.as_strided(spread, plane.shape, (row_stride, pixel_stride, 1))[:] = plane
    return spread


def add_resizing():
    for size in [(64, 48), (301, 203), (17, 120), (1, 1)]:
        add(f"OpenCV resize to {size}", cv2.resize(PHOTO, size))
        add(f"Pillow resize to {size}", PILLOW.resize(size, BILINEAR), antialias=1)
    add("OpenCV crop", cv2.resize(PHOTO[10:40, 21:70], (80, 64)), crop=(21, 10, 70, 40))
    add(
        "Pillow crop",
        PILLOW.crop((21, 10, 140, 90)).resize((30, 25), BILINEAR),
        crop=(21, 10, 140, 90),
        antialias=1,
    )
    add("Pillow crop past the edges", PILLOW.crop((-9, 60, 170, 100)), crop=(-9, 60, 170, 100))
    for size in [(64, 64), (90, 20)]:
        add(
            f"Pillow centre crop to {size}",
            ImageOps.fit(PILLOW, size, BILINEAR),
            fit=CENTRE_CROP,
            antialias=1,
        )
        for anchor, centring in enumerate([(0.5, 0.5), (0, 0)]):
            padded = ImageOps.pad(PILLOW, size, BILINEAR, (114, 20, 30), centring)
            add(
                f"Pillow letterbox to {size} at {centring}",
                padded,
                fit=LETTERBOX,
                anchor=anchor,
                pad=(114, 20, 30),
                antialias=1,
            )
    boxed = cv2.copyMakeBorder(
        cv2.resize(PHOTO, (80, 50)), 15, 16, 0, 0, cv2.BORDER_CONSTANT, value=(114,) * 3
    )
    add("OpenCV letterbox", boxed, fit=LETTERBOX, pad=114)
    small = cv2.resize(PHOTO.astype(np.float32), (40, 30))
    add(
        "OpenCV resize there and back",
        cv2.resize(small, (150, 94)),
        width=40,
        height=30,
        back=1,
        tolerance=0.01,
    )


def add_turning():
    turns = {0: None, 90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
    for degrees, code in turns.items():
        for flip in (0, 1):
            turned = PHOTO[5:80, 30:140] if code is None else cv2.rotate(PHOTO[5:80, 30:140], code)
            turned = cv2.flip(turned, 1) if flip else turned
            add(
                f"OpenCV rotate {degrees}, flip {flip}",
                cv2.resize(turned, (50, 40)),
                crop=(30, 5, 140, 80),
                rotation=degrees,
                flip=flip,
            )
    add("OpenCV flip upside down", cv2.flip(PHOTO, 0), rotation=180, flip=1)
    turned = cv2.resize(cv2.rotate(PHOTO, cv2.ROTATE_90_CLOCKWISE), (47, 75))
    add(
        "OpenCV rotate, then letterbox",
        cv2.copyMakeBorder(turned, 0, 0, 0, 28, cv2.BORDER_CONSTANT),
        rotation=90,
        fit=LETTERBOX,
        anchor=1,
    )
    add(
        "turning is undone",
        PHOTO,
        width=94,
        height=160,
        rotation=270,
        flip=1,
        fit=LETTERBOX,
        back=1,
        tolerance=0.01,
    )


def add_channels():
    add("OpenCV to BGR", cv2.cvtColor(PHOTO, cv2.COLOR_RGB2BGR), channels=BGR)
    add("OpenCV to RGBA", cv2.cvtColor(PHOTO, cv2.COLOR_RGB2RGBA), channels=RGBA)
    add("OpenCV to grey", cv2.cvtColor(PHOTO, cv2.COLOR_RGB2GRAY), channels=GREY)
    add("Pillow to grey", PILLOW.convert("L"), channels=GREY)
    add("OpenCV resize of RGBA", cv2.resize(FOUR, (70, 60)), FOUR, format=RGBA8, channels=RGBA, layout=1)
    add("OpenCV from BGRA", cv2.cvtColor(FOUR, cv2.COLOR_BGRA2RGBA), FOUR, format=BGRA8, channels=RGBA)
    add("OpenCV from BGR", cv2.cvtColor(PHOTO, cv2.COLOR_BGR2RGB), format=BGR8)
    add("OpenCV from grey", cv2.cvtColor(FOUR[..., 0], cv2.COLOR_GRAY2RGB), FOUR[..., 0], format=R8)
    add(
        "RGBA with gaps after rows",
        FOUR,
        with_gaps(FOUR, 613, 4),
        format=RGBA8,
        planes=(0, 613, 0),
        channels=RGBA,
    )
    add("RGB with gaps after pixels", PHOTO, with_gaps(PHOTO, 640, 4), planes=(0, 640, 4))
    blob = cv2.dnn.blobFromImage(PHOTO, 1 / 57.0, (64, 48), (103.5, 116.3, 123.7), swapRB=True)
    add(
        "OpenCV blob",
        blob[0].transpose(1, 2, 0),
        channels=BGR,
        mean=(103.5, 116.3, 123.7),
        stddev=57,
        tolerance=1 / 57,
    )
    mean, stddev = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
    expected = (cv2.resize(PHOTO, (64, 48)) / 255 - mean) / stddev
    add(
        "scale, mean and stddev", expected, scale=1 / 255, mean=mean, stddev=stddev, tolerance=1 / 255 / 0.229
    )
    # OpenCV decodes sRGB only on the way to Luv, which it can undo without encoding again.
    light = cv2.cvtColor(cv2.cvtColor(PHOTO.astype(np.float32) / 255, cv2.COLOR_RGB2Luv), cv2.COLOR_Luv2LRGB)
    add("OpenCV linear light", cv2.resize(light * 255, (64, 48)), linear=1)


def doubled(chroma, like):
    return chroma.repeat(2, 0).repeat(2, 1)[: like.shape[0], : like.shape[1]]


def add_yuv():
    raw = noise(141, 150)
    codes = {NV12: cv2.COLOR_YUV2RGB_NV12, NV21: cv2.COLOR_YUV2RGB_NV21, I420: cv2.COLOR_YUV2RGB_I420}
    for pixel_format, code in codes.items():
        add(f"OpenCV from YUV format {pixel_format}", cv2.cvtColor(raw, code), raw, format=pixel_format)
    from_nv21 = cv2.cvtColor(raw, cv2.COLOR_YUV2RGB_NV21)
    add("OpenCV resize of NV21", cv2.resize(from_nv21.astype(np.float32), (64, 48)), raw, format=NV21)
    planes = [with_gaps(raw[:94], 192, 1), with_gaps(raw[94:].reshape(47, 75, 2), 192, 2)]
    chroma = planes[0].size
    add(
        "Android's planes",
        from_nv21,
        np.concatenate(planes),
        format=I420,
        planes=(0, 192, 1, chroma + 1, 192, 2, chroma, 192, 2),
    )

    luma, (u, v) = noise(33, 51), noise(2, 17, 26)
    odd = {"pixels": np.concatenate([luma.ravel(), u.ravel(), v.ravel()]), "source": luma, "format": I420}
    yuv = np.dstack([luma, doubled(u, luma), doubled(v, luma)])
    add(
        "OpenCV from full range, odd sizes",
        cv2.cvtColor(yuv[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB),
        range=1,
        **odd,
    )
    add(
        "Pillow from full range",
        Image.frombytes("YCbCr", (51, 33), yuv.tobytes()).convert("RGB"),
        range=1,
        **odd,
    )
    # Neither library has BT.709, so this inverts the encoding that the recommendation defines.
    weights = np.array([0.2126, 0.7152, 0.0722])
    encoding = np.array([weights, ([0, 0, 1] - weights) / 1.8556, ([1, 0, 0] - weights) / 1.5748])
    for full, (black, spans) in enumerate([(16, (219, 224, 224)), (0, (255, 255, 255))]):
        signal = (np.maximum(yuv, (black, 0, 0)) - (black, 128, 128)) / spans
        add(
            f"BT.709, range {full}",
            (signal @ np.linalg.inv(encoding).T).clip(0, 1) * 255,
            matrix=1,
            range=full,
            **odd,
        )


add_resizing()
add_turning()
add_channels()
add_yuv()


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conversions")
    lines = []
    for number, (options, pixels, _, _) in enumerate(CASES.values()):
        (folder / f"{number}.pixels").write_bytes(pixels)
        lines.append(
            " ".join(f"{name}={','.join(map(str, np.ravel(value)))}" for name, value in options.items())
        )
    (folder / "requests.txt").write_text("\n".join(lines))
    subprocess.run([os.environ["VKC_CONVERT"]], cwd=folder, check=True, timeout=600)
    return folder


@pytest.mark.parametrize("backend", ["cpu", "vulkan"])
@pytest.mark.parametrize("name", CASES)
def test_conversion_agrees(results, name, backend):
    options, _, expected, tolerance = CASES[name]
    if not options.get("layout"):
        expected = expected.transpose(2, 0, 1)
    found = np.fromfile(results / f"{list(CASES).index(name)}.{backend}", np.float32).reshape(expected.shape)
    assert np.abs(found - expected).max() <= tolerance
