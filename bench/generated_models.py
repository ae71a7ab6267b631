"""Classifiers with seeded weights, spelled as PyTorch exports them, with batch norms folded."""

from collections.abc import Callable

import numpy as np
import onnx
from onnx import helper

from onnx_graph import Graph

INPUT = "image"
CLASSES = 1000


class Network(Graph):
    """Weights are scaled so that activations stay near 1, as a trained network's do."""

    def number(self, value: float) -> str:
        return self.constant(np.array(value, np.float32))

    def noise(self, deviation: float, *shape: int, mean: float = 0) -> str:
        unit = (self.random.random(shape, np.float32) - 0.5) * 12**0.5
        return self.constant(unit * deviation + mean)

    def reshape(self, x: str, *shape: int) -> str:
        return self.node("Reshape", x, self.constant(np.array(shape, np.int64)))

    def conv(
        self, x: str, inputs: int, outputs: int, size: int, stride: int = 1, group: int = 1, gain: float = 2
    ) -> str:
        fan_in = inputs // group * size * size
        return self.node(
            "Conv",
            x,
            self.noise((gain / fan_in) ** 0.5, outputs, inputs // group, size, size),
            self.noise(0.05, outputs),
            dilations=[1, 1],
            group=group,
            kernel_shape=[size, size],
            pads=[size // 2 if size % 2 else 0] * 4,
            strides=[stride, stride],
        )

    def linear(self, x: str, inputs: int, outputs: int, gain: float = 1) -> str:
        product = self.node("MatMul", x, self.noise((gain / inputs) ** 0.5, inputs, outputs))
        return self.node("Add", self.noise(0.05, outputs), product)

    def pooled(self, x: str) -> str:
        return self.node("Flatten", self.node("GlobalAveragePool", x), axis=1)

    def classifier(self, features: str, width: int) -> onnx.ModelProto:
        weights, bias = self.noise(width**-0.5, CLASSES, width), self.noise(0.05, CLASSES)
        logits = self.node("Gemm", features, weights, bias, alpha=1.0, beta=1.0, transB=1)
        output = helper.make_tensor_value_info(logits, onnx.TensorProto.FLOAT, [1, CLASSES])
        return self.model("classifier", {INPUT: [1, 3, 224, 224]}, [output])


def mobilenet_v2() -> onnx.ModelProto:
    net = Network()

    def relu6(x: str) -> str:
        return net.node("Clip", x, net.number(0), net.number(6))

    x, width = relu6(net.conv(INPUT, 3, 32, 3, 2)), 32
    for outputs, repeats, first_stride in zip(
        (16, 24, 32, 64, 96, 160, 320), (1, 2, 3, 4, 3, 3, 1), (1, 2, 2, 2, 1, 2, 1), strict=True
    ):
        for repeat in range(repeats):
            hidden = width if outputs == 16 else width * 6
            y = x if hidden == width else relu6(net.conv(x, width, hidden, 1))
            y = relu6(net.conv(y, hidden, hidden, 3, 1 if repeat else first_stride, group=hidden))
            y = net.conv(y, hidden, outputs, 1, gain=0.25 if repeat else 1)
            x, width = net.node("Add", x, y) if repeat else y, outputs
    return net.classifier(net.pooled(relu6(net.conv(x, width, 1280, 1))), 1280)


def resnet18() -> onnx.ModelProto:
    net = Network()
    x, width = net.node("Relu", net.conv(INPUT, 3, 64, 7, 2)), 64
    x = net.node("MaxPool", x, ceil_mode=0, kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 2])
    for outputs in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = outputs // width
        y = net.node("Relu", net.conv(x, width, outputs, 3, stride))
        y = net.conv(y, outputs, outputs, 3, gain=0.5)
        shortcut = x if stride == 1 else net.conv(x, width, outputs, 1, stride, gain=1)
        x, width = net.node("Relu", net.node("Add", y, shortcut)), outputs
    return net.classifier(net.pooled(x), width)


def vit_tiny(depth: int = 12) -> onnx.ModelProto:
    """The sizes of DeiT-Tiny."""
    net = Network()
    width, heads, tokens = 192, 3, 197

    def normalized(x: str) -> str:
        scale, bias = net.noise(0.05, width, mean=1), net.noise(0.05, width)
        return net.node("LayerNormalization", x, scale, bias, axis=-1, epsilon=1e-6)

    def by_head(x: str, *order: int) -> str:
        split = net.reshape(net.linear(x, width, width), 1, tokens, heads, width // heads)
        return net.node("Transpose", split, perm=order)

    def attention(x: str) -> str:
        query, key, value = by_head(x, 0, 2, 1, 3), by_head(x, 0, 2, 3, 1), by_head(x, 0, 2, 1, 3)
        scores = net.node("Div", net.node("MatMul", query, key), net.number((width // heads) ** 0.5))
        mixed = net.node("MatMul", net.node("Softmax", scores, axis=-1), value)
        joined = net.reshape(net.node("Transpose", mixed, perm=[0, 2, 1, 3]), 1, tokens, width)
        return net.linear(joined, width, width, gain=0.25)

    def gelu(x: str) -> str:
        gate = net.node("Add", net.node("Erf", net.node("Div", x, net.number(2**0.5))), net.number(1))
        return net.node("Mul", net.node("Mul", x, gate), net.number(0.5))

    patches = net.reshape(net.conv(INPUT, 3, width, 16, 16, gain=1), 1, width, tokens - 1)
    x = net.node("Concat", net.noise(1, 1, 1, width), net.node("Transpose", patches, perm=[0, 2, 1]), axis=1)
    x = net.node("Add", x, net.noise(0.2, 1, tokens, width))
    for _ in range(depth):
        x = net.node("Add", attention(normalized(x)), x)
        hidden = gelu(net.linear(normalized(x), width, 4 * width))
        x = net.node("Add", net.linear(hidden, 4 * width, width, gain=0.25), x)
    first_token = net.node("Gather", normalized(x), net.constant(np.array(0, np.int64)), axis=1)
    return net.classifier(first_token, width)


def separable_probe() -> onnx.ModelProto:
    net = Network()
    x, width = net.node("Relu", net.conv(INPUT, 3, 16, 3, 2)), 16
    for outputs in (64, 192, 384):
        x = net.node("Relu", net.conv(x, width, width, 3, 2, group=width))
        x, width = net.node("Relu", net.conv(x, width, outputs, 1)), outputs
    return net.classifier(net.pooled(x), width)


def dense_probe() -> onnx.ModelProto:
    net = Network()
    x, width = INPUT, 3
    for outputs in (64, 256):
        x = net.node("Relu", net.conv(x, width, outputs, 1, 4))
        x, width = net.node("Relu", net.conv(x, outputs, outputs, 3)), outputs
    return net.classifier(net.pooled(x), width)


# A few typical layers for each kind of work that workloads.flops_by_kind tells apart.
PROBES: dict[str, Callable[[], onnx.ModelProto]] = {
    "separable": separable_probe,
    "dense": dense_probe,
    "matrix": lambda: vit_tiny(depth=1),
}
GENERATED: dict[str, Callable[[], onnx.ModelProto]] = {
    "mobilenet_v2": mobilenet_v2,
    "resnet18": resnet18,
    "vit_tiny": vit_tiny,
}
