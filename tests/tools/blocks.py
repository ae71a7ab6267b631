"""Pictures of a red and a green block on grey, and tiny models that find them."""

import numpy as np

from driving import node, save_model

WIDTH, HEIGHT = 160, 120
GREY, RED, GREEN = (100, 100, 100), (250, 60, 60), (60, 250, 60)
CLASS_COLOURS = (128, 0, 0), (0, 128, 0)
# Scores for blue, which is nowhere, and then for red and green. They are positive on a block of that colour.
CONTRASTS = np.float32([[-0.5, -0.5, 1], [1, -0.5, -0.5], [-0.5, 1, -0.5]]).reshape(3, 3, 1, 1)
SCORING = {"contrasts": CONTRASTS, "bias": np.float32([90, -90, -90])}
SCORES = node("Conv", ["x", "contrasts", "bias"], ["scores"])


def picture(red=None, green=None, size=(WIDTH, HEIGHT)):
    """Blocks are (left, top, right, bottom)."""
    pixels = np.full((size[1], size[0], 3), GREY, np.uint8)
    for box, colour in ((red, RED), (green, GREEN)):
        if box is not None:
            pixels[box[1] : box[3], box[0] : box[2]] = colour
    return pixels


def save(nodes, outputs, path, **weights):
    save_model([SCORES, *nodes], {"x": [1, 3, HEIGHT, WIDTH]}, outputs, path, **SCORING, **weights)


def save_segmenter(path):
    """Class 1 is red, and class 2 is green. Three more only tie, since three channels could be a picture."""
    save([node("Concat", ["scores", "scores"], ["y"], axis=1)], ["y"], path)


def save_classifier(path):
    """A colour that is there comes first, then blue, and then a colour that is not."""
    nodes = [
        node("GlobalMaxPool", ["scores"], ["most"]),
        node("Flatten", ["most"], ["row"]),
        node("Sub", ["row", "handicaps"], ["y"]),
    ]
    save(nodes, ["y"], path, handicaps=np.float32([90, 0, 0]))


def save_detector(path):
    """Gives the box round each colour, and scores that say whether there is any of it."""
    rows, columns = np.float32(np.mgrid[:HEIGHT, :WIDTH])
    far = 1000
    nodes = [
        node("Slice", ["scores", "one", "three", "one"], ["two_scores"]),
        node("Clip", ["two_scores", "no", "yes"], ["clipped"]),
        node("Unsqueeze", ["clipped", "two"], ["is_block"]),
        node("Mul", ["is_block", "reaches"], ["reached"]),
        node("ReduceMax", ["reached"], ["furthest"], axes=[3, 4], keepdims=0),
        node("Mul", ["furthest", "signs"], ["signed"]),
        node("Add", ["signed", "offsets"], ["corners"]),
        node("ReduceMax", ["is_block"], ["is_found"], axes=[3, 4], keepdims=0),
        node("Mul", ["is_found", "certainty"], ["chances"]),
    ]
    save(
        nodes,
        ["corners", "chances"],
        path,
        one=np.array([1]),
        two=np.array([2]),
        three=np.array([3]),
        no=np.array(0, np.float32),
        yes=np.array(1, np.float32),
        reaches=np.stack([far - columns, far - rows, columns + 1, rows + 1]),
        signs=np.float32([-1, -1, 1, 1]),
        offsets=np.float32([far, far, 0, 0]),
        certainty=np.diag(np.float32([0.9, 0.75])),
    )
