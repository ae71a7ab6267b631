"""Decodes the outputs of the corpus's detectors, so that two runs can be compared by what they found."""

from collections.abc import Callable

import numpy as np

from protocol import Array

LEAST_SCORE, SUPPRESSING_OVERLAP, SAME_OVERLAP = 0.5, 0.45, 0.8

# For each candidate: a score, a class, and a box as x1, y1, x2, y2.
Candidates = tuple[Array, Array, Array]
Detection = tuple[int, Array]


def sigmoid(x: Array) -> Array:
    return np.asarray((1 + np.tanh(x / 2)) / 2)


def corners(centres: Array, sizes: Array) -> Array:
    return np.hstack([centres - sizes / 2, centres + sizes / 2])


def cells(side: int) -> Array:
    """Column and row, row by row."""
    return np.indices((side, side)).reshape(2, -1)[::-1].T


def pyramid_boxes(offsets: Array, side: int) -> Array:
    grids = [(cells(side // stride), stride) for stride in (8, 16, 32)]
    places = np.vstack([grid for grid, _ in grids])
    strides = np.concatenate([np.full(len(grid), stride) for grid, stride in grids])[:, None]
    return corners((offsets[:, :2] + places) * strides, np.exp(offsets[:, 2:4]) * strides)


def yolox(outputs: list[Array]) -> Candidates:
    rows = outputs[0].reshape(-1, 85)
    return rows[:, 4] * rows[:, 5:].max(1), rows[:, 5:].argmax(1), pyramid_boxes(rows, 416)


def fastestdet(outputs: list[Array]) -> Candidates:
    rows = outputs[0].reshape(85, -1).T
    boxes = corners((cells(22) + np.tanh(rows[:, 1:3])) / 22, sigmoid(rows[:, 3:5]))
    return rows[:, 0] ** 0.6 * rows[:, 5:].max(1) ** 0.4, rows[:, 5:].argmax(1), boxes


def deim(outputs: list[Array]) -> Candidates:
    labels, boxes, scores = outputs
    return scores, labels, boxes.reshape(-1, 4)


def faces(scores: Array, boxes: Array) -> Candidates:
    return scores, np.zeros(len(scores), int), boxes


def ultraface(outputs: list[Array]) -> Candidates:
    return faces(outputs[0][1::2], outputs[1].reshape(-1, 4))


def yunet(outputs: list[Array]) -> Candidates:
    classes, objects, offsets = (np.concatenate(outputs[first : first + 3]) for first in (0, 3, 6))
    return faces(np.sqrt(classes * objects), pyramid_boxes(offsets.reshape(-1, 4), 320))


def blazeface(outputs: list[Array]) -> Candidates:
    anchors = np.vstack(
        [np.repeat((cells(side) + 0.5) / side, count, 0) for side, count in ((16, 2), (8, 6))]
    )
    rows = np.concatenate(outputs[2:]).reshape(-1, 16) / 128
    return faces(sigmoid(np.concatenate(outputs[:2])), corners(anchors + rows[:, :2], rows[:, 2:4]))


# Each takes flat outputs.
DETECTORS: dict[str, Callable[[list[Array]], Candidates]] = {
    "yolox_nano": yolox,
    "fastestdet": fastestdet,
    "deimv2_atto": deim,
    "ultraface_rfb320": ultraface,
    "yunet_n_dynamic": yunet,
    "blazeface_front": blazeface,
}


def overlap(a: Detection, b: Detection) -> float:
    """Intersection over union, or 0 between classes."""
    boxes = np.array([a[1], b[1]])
    shared = np.prod(np.maximum(boxes[:, 2:].min(0) - boxes[:, :2].max(0), 0))
    return (
        float(shared / (np.prod(boxes[:, 2:] - boxes[:, :2], axis=1).sum() - shared)) if a[0] == b[0] else 0
    )


def detect(model: str, outputs: list[Array]) -> list[Detection]:
    scores, classes, boxes = DETECTORS[model](outputs)
    kept: list[Detection] = []
    for index in sorted(np.flatnonzero(scores >= LEAST_SCORE), key=lambda index: -scores[index]):
        candidate = (int(classes[index]), boxes[index])
        if all(overlap(candidate, other) <= SUPPRESSING_OVERLAP for other in kept):
            kept.append(candidate)
    return kept


def are_same(first: list[Detection], second: list[Detection]) -> bool:
    return len(first) == len(second) and all(
        any(overlap(a, b) >= SAME_OVERLAP for b in second) for a in first
    )
