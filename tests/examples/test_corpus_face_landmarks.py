import numpy as np
import onnxruntime
import pytest
from PIL import Image

# A square round the astronaut's face, about as the detector's box gives it.
FACE = (140, 35, 310, 205)


@pytest.fixture(scope="module")
def astronaut(models):
    return Image.open(models / "images" / "astronaut.jpg").convert("RGB")


@pytest.fixture(scope="module")
def expected(models, astronaut):
    crop = np.asarray(astronaut.crop(FACE).resize((192, 192), Image.BILINEAR), np.float32)
    session = onnxruntime.InferenceSession(models / "face_landmark.onnx")
    (points,) = session.run(["conv2d_20"], {"input_1": crop.transpose(2, 0, 1)[None] / 127.5 - 1})
    return points.reshape(468, 3)[:, :2] * (FACE[2] - FACE[0]) / 192 + FACE[:2]


@pytest.fixture
def landmarks(example, models):
    def of(photo):
        photo.save("photo.png")
        paths = [models / "ultraface_rfb320.onnx", models / "face_landmark.onnx", "photo.png", "marked.png"]
        summary, *lines = example("face_landmarks", *paths).splitlines()
        points = np.array([line.split() for line in lines], float).reshape(-1, 468, 2)
        assert summary == f"{len(points)} faces, 1 upload, 1 readback"
        return points

    return of


def distances(points, expected):
    return np.linalg.norm(points - expected, axis=-1)


def test_the_landmarks_land_on_the_astronauts_face(landmarks, astronaut, expected):
    (points,) = landmarks(astronaut)
    assert distances(points, expected).mean() < 1 and distances(points, expected).max() < 3


def test_each_of_several_faces_gets_its_own(landmarks, astronaut, expected):
    corners = [(0, 0), (260, 200), (380, -20)]
    group = Image.new("RGB", (640, 480), "grey")
    for corner in corners:
        group.paste(astronaut.crop((100, 0, 350, 220)), corner)
    faces = sorted(landmarks(group), key=lambda points: points[0, 0])
    for points, corner in zip(faces, corners, strict=True):
        assert distances(points, expected + corner - (100, 0)).mean() < 2


def test_no_face_gives_no_landmarks(landmarks, models):
    assert len(landmarks(Image.open(models / "images" / "coffee.png"))) == 0
