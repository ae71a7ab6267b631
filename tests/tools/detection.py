"""Each family of detectors in NumPy, as its authors define it.

A decoder gives corners [N, 4] in the pixels of the input, and scores [N, classes].
"""

import numpy as np


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def corners(centres, sizes):
    return np.concatenate([centres - sizes / 2, centres + sizes / 2], -1).reshape(-1, 4)


def cells(rows, columns):
    """[rows, columns, (x, y)]."""
    return np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), -1)


def yolov2(output, size, anchors):
    """Darknet's region layer, as in section 2 of YOLO9000 (arXiv:1612.08242)."""
    _, _, rows, columns = output.shape
    anchors = np.reshape(anchors, (-1, 1, 1, 2))
    t = output.reshape(len(anchors), -1, rows, columns).transpose(0, 2, 3, 1)
    cell = np.divide(size, (columns, rows))
    scores = sigmoid(t[..., 4:5]) * softmax(t[..., 5:])
    boxes = corners((sigmoid(t[..., :2]) + cells(rows, columns)) * cell, np.exp(t[..., 2:4]) * anchors * cell)
    return boxes, scores.reshape(len(boxes), -1)


def yolov5(output):
    """The start of Ultralytics' non_max_suppression."""
    return corners(output[0, :, :2], output[0, :, 2:4]), output[0, :, 4:5] * output[0, :, 5:]


def yolov5_levels(levels, size, anchors):
    """Ultralytics' Detect layer."""
    decoded = []
    for level, sizes in zip(levels, np.reshape(anchors, (len(levels), -1, 1, 1, 2)), strict=True):
        y = sigmoid(level[0].astype(np.float64))
        y[..., :2] = (y[..., :2] * 2 - 0.5 + cells(*y.shape[1:3])) * size[0] / y.shape[2]
        y[..., 2:4] = (y[..., 2:4] * 2) ** 2 * sizes
        decoded.append(y.reshape(-1, y.shape[-1]))
    return yolov5(np.concatenate(decoded)[None])


def yolov8(output):
    return corners(output[0, :2].T, output[0, 2:4].T), output[0, 4:].T


def yolox(output, size, strides=(8, 16, 32)):
    grids = [cells(size[1] // stride, size[0] // stride).reshape(-1, 2) for stride in strides]
    step = np.repeat(strides, [len(grid) for grid in grids])[:, None]
    rows = output[0]
    boxes = corners((rows[:, :2] + np.concatenate(grids)) * step, np.exp(rows[:, 2:4]) * step)
    return boxes, rows[:, 4:5] * rows[:, 5:]


def ssd(offsets, logits, priors, size, variances=(0.1, 0.2)):
    """The inverse of equation 2 of SSD (arXiv:1512.02325), with the variances of its implementations."""
    centres = priors[:, :2] + offsets[0, :, :2] * variances[0] * priors[:, 2:]
    sizes = priors[:, 2:] * np.exp(offsets[0, :, 2:] * variances[1])
    return corners(centres * size, sizes * size), softmax(logits[0])


def iou(a, b):
    shared = np.prod(np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0))
    return shared / (np.prod(a[2:] - a[:2]) + np.prod(b[2:] - b[:2]) - shared)


def suppress(boxes, scores, least=0.25, most_iou=0.45, first_class=0, across_classes=False):
    """Greedy suppression of each candidate's best class. Gives boxes, scores and labels."""
    labels, best = scores[:, first_class:].argmax(1) + first_class, scores[:, first_class:].max(1)
    kept = []
    for i in np.argsort(-best, kind="stable")[: (best > least).sum()]:
        if all(iou(boxes[i], boxes[j]) <= most_iou for j in kept if across_classes or labels[i] == labels[j]):
            kept.append(i)
    return boxes[kept], best[kept], labels[kept]
