# mypy: disable-error-code="empty-body"
"""Ready-made ends for a model. A threshold that is a `Builder.parameter` can change with every run.

A `size` is the (width, height) of the model's input, and `anchors` are width, height, width, height...
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from numpy.typing import ArrayLike

from vkc._graph import Data, Size, Value, native
from vkc._images import ImageMapping
from vkc._model import Model

__all__ = [
    "Candidates", "Detections", "TopClasses", "boxes_in_pixels", "call_on_batch", "decode_ssd",
    "decode_yolov2", "decode_yolov5", "decode_yolov5_levels", "decode_yolov8", "decode_yolox", "detect",
    "non_max_suppression", "square_boxes", "threshold", "top_classes",
]  # fmt: skip


class TopClasses(NamedTuple):
    classes: Value
    probabilities: Value


class Candidates(NamedTuple):
    """A detector's proposals: boxes [N, 4] in its input's pixels, scores [N, classes], objectness [N, 1]."""

    boxes: Value
    scores: Value
    objectness: Value | None = None
    format: Literal["corners", "centre_size"] = "corners"
    first_class: int = 0


class Detections(NamedTuple):
    """Best first. Boxes are (x1, y1, x2, y2)."""

    boxes: Value
    scores: Value
    labels: Value
    count: Value  # type: ignore[assignment]  # It hides tuple.count.


@native
def threshold(scores: Value, level: Value | float) -> Value:
    """Booleans: where `scores` are greater than `level`."""


@native
def top_classes(logits: Value, k: int, *, axis: int = 1, softmax: bool = True) -> TopClasses:
    """The `k` likeliest classes, best first. Turn `softmax` off for a model that ends in one."""


@native
def decode_yolov2(output: Value, size: tuple[Size, Size], anchors: Sequence[float]) -> Candidates:
    """`output` is [1, anchors * (5 + classes), rows, columns]. The anchors are in cells."""


@native
def decode_yolov5(output: Value) -> Candidates:
    """`output` is [1, N, 5 + classes], as YOLOv5, v6 and v7 are usually exported."""


@native
def decode_yolov5_levels(
    levels: Sequence[Value], size: tuple[Size, Size], anchors: Sequence[float]
) -> Candidates:
    """For a YOLOv5 that ends before its own decoding. The anchors are in pixels, level by level."""


@native
def decode_yolov8(output: Value) -> Candidates:
    """`output` is [1, 4 + classes, N], from YOLOv8 or YOLO11."""


@native
def decode_yolox(output: Value, size: tuple[Size, Size], strides: Sequence[int] = (8, 16, 32)) -> Candidates:
    """`output` is [1, N, 5 + classes], with a row for each cell at each stride."""


@native
def decode_ssd(
    offsets: Value,
    scores: Value,
    priors: ArrayLike,
    size: tuple[Size, Size],
    *,
    centre_variance: float = 0.1,
    size_variance: float = 0.2,
    first_class: int = 1,
) -> Candidates:
    """`scores` are probabilities. `priors` are [N, 4], as centre and size in fractions of the input."""


@native
def boxes_in_pixels(fractions: Value, size: tuple[Size, Size]) -> Value:
    """From boxes in fractions of the input."""


@native
def detect(
    candidates: Candidates,
    mapping: ImageMapping | None = None,
    *,
    score_threshold: Value | float = 0.25,
    iou_threshold: Value | float = 0.45,
    max_detections: int = 100,
    across_classes: bool = False,
) -> Detections:
    """Gives each candidate its best class, and suppresses overlaps. A mapping takes boxes to the source."""


@native
def non_max_suppression(
    boxes: Data,
    scores: Data,
    *,
    iou_threshold: Value | float = 0.5,
    score_threshold: Value | float | None = None,
    max_per_class: Value | int | None = None,
) -> Value:
    """As in ONNX. Boxes [images, N, 4] and scores [images, classes, N] give [count, (image, class, box)]."""


@native
def square_boxes(boxes: Value, scale: Value | float = 1) -> Value:
    """Squares on the centres of `boxes`, with `scale` times their longer side: the crops of a cascade."""


@native
def call_on_batch(model: Model, batch: Value) -> list[Value]:
    """Applies a model of one input, even one made for a batch of 1, to each entry of `batch`."""
