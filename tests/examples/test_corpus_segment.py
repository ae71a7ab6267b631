import numpy as np
import onnxruntime
from PIL import Image

HORSE, PERSON = 13, 15
COLOURS = {HORSE: (192, 0, 128), PERSON: (192, 128, 128)}


def classes_by_onnxruntime(model, photo):
    session = onnxruntime.InferenceSession(model)
    small = np.asarray(photo.resize((257, 257), Image.Resampling.BILINEAR), np.float32)
    (scores,) = session.run(None, {session.get_inputs()[0].name: (small[None] - 127.5) / 127.5})
    planes = [
        Image.fromarray(plane).resize(photo.size, Image.Resampling.BILINEAR)
        for plane in scores[0].transpose(2, 0, 1)
    ]
    return np.argmax([np.asarray(plane) for plane in planes], axis=0)


def test_the_overlay_has_the_photos_size_and_the_models_classes(example, models):
    size = (1001, 667)
    model = models / "deeplabv3_mnv2_257.onnx"
    photo = Image.open(models / "images" / "jockey.jpg").resize(size)
    photo.save("photo.png")
    assert "1 upload, 1 readback" in example("segment", model, "photo.png", "overlay.png")

    overlay = Image.open("overlay.png")
    assert overlay.size == size
    found, classes = np.asarray(overlay.convert("RGB"), float), classes_by_onnxruntime(model, photo)
    pixels = np.asarray(photo, float)
    for number, expected in [(0, pixels), *((k, (pixels + colour) / 2) for k, colour in COLOURS.items())]:
        agrees = np.abs(found - expected).max(axis=2)[classes == number] <= 1
        assert agrees.size > 10_000
        assert agrees.mean() > 0.98
