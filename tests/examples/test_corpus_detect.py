import numpy as np
import onnxruntime
from PIL import Image

import detection
from driving import first_output, save_identity, vkc

HORSE, PERSON = 17, 0


def test_yolox_finds_the_horse_and_the_jockey(example, models):
    yolox, photo = models / "yolox_nano.onnx", models / "images" / "jockey.jpg"
    loose, strict = (
        np.array(
            [[float(word) for word in line.split() if not word.isalpha()] for line in part.splitlines()[1:]]
        )
        for part in example("detect", yolox, photo).split("above")[1:]
    )
    assert loose[:, 0].tolist() == [HORSE, PERSON]
    np.testing.assert_allclose(loose[:, 1], [0.92, 0.65], atol=0.03)
    np.testing.assert_allclose(loose[:, 2:], [[163, 65, 466, 383], [241, 23, 368, 213]], atol=10)
    np.testing.assert_array_equal(strict, loose[:1])

    # The same options on a model that does nothing give the tensor that the example's network saw.
    save_identity([1, 3, 416, 416])
    vkc("compile", "model.onnx", "--bgr", "--fit", "letterbox", "--anchor", "top-left", "--pad", "114")
    (output,) = onnxruntime.InferenceSession(yolox).run(None, {"images": first_output("model.vkc", photo)})
    boxes, scores, labels = detection.suppress(*detection.yolox(output, (416, 416)), least=0.5)
    np.testing.assert_array_equal(loose[:, 0], labels)
    np.testing.assert_allclose(loose[:, 1], scores, atol=0.002)
    np.testing.assert_allclose(loose[:, 2:], boxes * max(Image.open(photo).size) / 416, atol=1)
