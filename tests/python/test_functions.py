"""Each function gets its arguments and options in the right places: against NumPy, or else onnxruntime."""

import numpy as np
import onnxruntime
import pytest

import vkc
from building import assert_same, built
from driving import node, normal, save_model

X = normal(2, 4, 6, 6)
C = normal(4)
TIES = np.array([[3, 1, 3, 1], [0, 2, 2, 0]], np.float32)
PICKS = np.array([[1, 0], [0, 0]])
WINDOW = {"strides": [2, 1], "dilations": [1, 2], "pads_begin": [1, 0], "pads_end": [0, 1]}
ONNX_WINDOW = {"strides": [2, 1], "dilations": [1, 2], "pads": [1, 0, 0, 1]}


def operator(kind, *inputs, outputs=1, **attributes):
    arrays = {f"in{i}": np.asarray(x) for i, x in enumerate(inputs) if x is not None}
    names = [f"out{i}" for i in range(outputs)]
    given = [f"in{i}" if x is not None else "" for i, x in enumerate(inputs)]
    save_model([node(kind, given, names, **attributes)], {}, names, opset=23, **arrays)
    return onnxruntime.InferenceSession("model.onnx").run(None, {})


UNARY = {
    vkc.abs: "Abs", vkc.sign: "Sign", vkc.floor: "Floor", vkc.ceil: "Ceil", vkc.round: "Round",
    vkc.sqrt: "Sqrt", vkc.exp: "Exp", vkc.log: "Log", vkc.erf: "Erf", vkc.sin: "Sin", vkc.cos: "Cos",
    vkc.tan: "Tan", vkc.asin: "Asin", vkc.acos: "Acos", vkc.atan: "Atan", vkc.sinh: "Sinh", vkc.cosh: "Cosh",
    vkc.tanh: "Tanh", vkc.asinh: "Asinh", vkc.acosh: "Acosh", vkc.atanh: "Atanh", vkc.is_nan: "IsNaN",
    vkc.is_inf: "IsInf", vkc.relu: "Relu", vkc.sigmoid: "Sigmoid", vkc.softplus: "Softplus", vkc.mish: "Mish",
    vkc.gelu: "Gelu", vkc.hard_swish: "HardSwish", vkc.elu: "Elu", vkc.hard_sigmoid: "HardSigmoid",
    vkc.softmax: "Softmax", vkc.log_softmax: "LogSoftmax", vkc.flatten: "Flatten", vkc.det: "Det",
    vkc.nonzero: "NonZero", vkc.lp_normalize: "LpNormalization",
}  # fmt: skip


@pytest.mark.parametrize(("function", "kind"), UNARY.items(), ids=UNARY.values())
def test_defaults_are_those_of_onnx(function, kind):
    assert_same(built(function, X), operator(kind, X))


@pytest.mark.parametrize(
    ("function", "reference"),
    [(vkc.sum, np.sum), (vkc.mean, np.mean), (vkc.prod, np.prod), (vkc.amax, np.max), (vkc.amin, np.min),
     (vkc.log_sum_exp, lambda x, *axis, **keep: np.log(np.sum(np.exp(x), *axis, **keep)))],
)  # fmt: skip
def test_a_reduction_takes_no_axis_one_or_several(function, reference):
    def ways(reduce):
        return lambda x: [reduce(x), reduce(x, -1), reduce(x, (0, 2), keepdims=True)]

    assert_same(built(ways(function), X), ways(reference)(X))


CASES = [
    (X, lambda x: vkc.cast(x, "int8"), lambda x: x.astype("int8")),
    (X, lambda x: vkc.bit_cast(x, np.int32), lambda x: x.view(np.int32)),
    (X, lambda x: [vkc.minimum(x, 0), vkc.maximum(1, x)], lambda x: [np.minimum(x, 0), np.maximum(1, x)]),
    (X, lambda x: [vkc.fmod(x, 0.5), vkc.clip(x, -1, 0)], lambda x: [np.fmod(x, 0.5), np.clip(x, -1, 0)]),
    (X, lambda x: vkc.where(x > 0, np.arange(6), x), lambda x: np.where(x > 0, np.arange(6), x)),
    (X, lambda x: vkc.prelu(x, 0.1), lambda x: operator("LeakyRelu", x, alpha=0.1)),
    (X, lambda x: vkc.swish(x, 2), lambda x: x / (1 + np.exp(-2 * x))),
    (X, vkc.gelu_tanh, lambda x: operator("Gelu", x, approximate="tanh")),
    (X, lambda x: vkc.full(x.builder, (2, 3), 7, np.int32), lambda x: np.full((2, 3), 7)),
    (X, lambda x: [vkc.arange(x.builder, 3), vkc.eye(x.builder, 2, 3, 1)],
     lambda x: [range(3), np.eye(2, 3, 1)]),
    (PICKS, lambda x: vkc.one_hot(x, 3, on=5, off=1), lambda x: 4 * np.eye(3)[x] + 1),
    (X, lambda x: vkc.reshape(x, -1), np.ravel),
    (X, lambda x: vkc.squeeze(vkc.unsqueeze(x, (0, 2)), 0), lambda x: x[:, None]),
    (X, lambda x: vkc.transpose(x, (1, 2, 0, 3)), lambda x: x.transpose(1, 2, 0, 3)),
    (X, lambda x: [vkc.move_axis(x, 0, 2), vkc.flip(x, 1)], lambda x: [np.moveaxis(x, 0, 2), x[:, ::-1]]),
    (C, lambda x: [vkc.broadcast_to(x, (2, 4)), vkc.tile(x, 2)], lambda x: [[x, x], np.tile(x, 2)]),
    (X, lambda x: vkc.split(x, axis=1, sizes=[1, 3]), lambda x: [x[:, :1], x[:, 1:]]),
    (C, lambda x: [vkc.concat([x, [1.0]]), vkc.stack([x, -x], 1)], lambda x: [np.r_[x, 1], np.c_[x, -x]]),
    (X, lambda x: [vkc.triu(x, 1), vkc.tril(x)], lambda x: [np.triu(x, 1), np.tril(x)]),
    (X, lambda x: vkc.space_to_depth(x, 2), lambda x: operator("SpaceToDepth", x, blocksize=2)),
    (normal(1, 8, 2, 2), lambda x: vkc.depth_to_space(x, 2, "channels_first"),
     lambda x: operator("DepthToSpace", x, blocksize=2, mode="CRD")),
    (C, lambda x: vkc.pad(x, 1, 2, fill=9), lambda x: np.pad(x, (1, 2), constant_values=9)),
    (C, lambda x: [vkc.pad(x, 1, 2, mode=mode) for mode in ("reflect", "edge", "wrap")],
     lambda x: [np.pad(x, (1, 2), mode) for mode in ("reflect", "edge", "wrap")]),
    (PICKS, lambda x: vkc.take(TIES, x, 1), lambda x: TIES[:, x]),
    (TIES, lambda x: vkc.take_along_axis(x, PICKS, 1), lambda x: np.take_along_axis(x, PICKS, 1)),
    (TIES, lambda x: vkc.gather(x, PICKS), lambda x: x[*PICKS.T]),
    (TIES, lambda x: vkc.put_along_axis(x, PICKS, x[:, 2:], 1, "sum"),
     lambda x: operator("ScatterElements", x, PICKS, x[:, 2:], axis=1, reduction="add")),
    (TIES, lambda x: vkc.scatter(x, PICKS, [2.0, 2.0], "max"),
     lambda x: operator("ScatterND", x, PICKS, np.float32([2, 2]), reduction="max")),
    (X, lambda x: vkc.top_k(x, 2, 1, largest=False),
     lambda x: operator("TopK", x, [2], outputs=2, axis=1, largest=0)),
    (TIES, lambda x: vkc.compress(x, x[1] > 0, 1), lambda x: x[:, x[1] > 0]),
    (np.int32([2, 8, 9]), lambda x: x[: vkc.counted_size(x[0], 3)], lambda x: x[:2]),
    (X, lambda x: vkc.norm(x, 1, 2), lambda x: np.linalg.norm(x, 1, 2)),
    (TIES, lambda x: [vkc.argmax(x, 1, keepdims=True), vkc.argmin(x, 1, last_of_ties=True)],
     lambda x: [[[0], [1]], [3, 3]]),
    (C, lambda x: [vkc.cumsum(x, 0, reverse=True), vkc.cumprod(x, 0, exclusive=True)],
     lambda x: [x[::-1].cumsum()[::-1], np.r_[1, x.cumprod()[:-1]]]),
    (TIES, lambda x: [vkc.matmul(x, C), vkc.einsum("ij,j->i", x, C)], lambda x: [x @ C, x @ C]),
    (X, lambda x: vkc.conv(x, normal(4, 2, 3, 2), C, groups=2, **WINDOW),
     lambda x: operator("Conv", x, normal(4, 2, 3, 2), C, group=2, **ONNX_WINDOW)),
    (X, lambda x: vkc.conv_transpose(x, normal(4, 3, 3, 2), **WINDOW),
     lambda x: operator("ConvTranspose", x, normal(4, 3, 3, 2), **ONNX_WINDOW)),
    (X, lambda x: vkc.max_pool(x, [2, 2], ceil_mode=True, **WINDOW),
     lambda x: operator("MaxPool", x, kernel_shape=[2, 2], ceil_mode=1, **ONNX_WINDOW)),
    (X, lambda x: vkc.average_pool(x, [2, 2], count_pads=True, **WINDOW),
     lambda x: operator("AveragePool", x, kernel_shape=[2, 2], count_include_pad=1, **ONNX_WINDOW)),
    (X, lambda x: vkc.batch_norm(x, C, C + 1, -C, C * C, epsilon=0.5),
     lambda x: operator("BatchNormalization", x, C, C + 1, -C, C * C, epsilon=0.5)),
    (X, lambda x: vkc.instance_norm(x, C, -C), lambda x: operator("InstanceNormalization", x, C, -C)),
    (X, lambda x: vkc.group_norm(x, 2, C, -C),
     lambda x: operator("GroupNormalization", x, C, -C, num_groups=2)),
    (TIES, lambda x: vkc.layer_norm(x, -1, C, -C), lambda x: operator("LayerNormalization", x, C, -C)),
    (TIES, lambda x: vkc.rms_norm(x, -1, C), lambda x: operator("RMSNormalization", x, C)),
    (X, lambda x: vkc.resize(x, (2, 3), (4, 3), antialias=True),
     lambda x: operator("Resize", x, None, None, [2, 4, 4, 3], mode="linear", antialias=1)),
    (X, lambda x: vkc.resize(x, 3, 9, interpolation="nearest", coordinates="asymmetric", rounding="floor"),
     lambda x: x[..., np.arange(9) * 6 // 9]),
    (X, lambda x: vkc.grid_sample(x, normal(2, 3, 3, 2), padding="border", align_corners=True),
     lambda x: operator("GridSample", x, normal(2, 3, 3, 2), padding_mode="border", align_corners=1)),
    (normal(1, 2, 3), lambda x: vkc.affine_grid(x, (3, 4)),
     lambda x: operator("AffineGrid", x, [1, 1, 3, 4])),
    (normal(1, 30, 4),
     lambda x: vkc.non_max_suppression(x, x[:, None, :, 0], iou_threshold=0.2, score_threshold=-1),
     lambda x: operator("NonMaxSuppression", x, x[:, None, :, 0], [30], np.float32([0.2]), np.float32([-1]))),
]  # fmt: skip


@pytest.mark.parametrize(("x", "function", "reference"), CASES, ids=range(len(CASES)))
def test_a_function_agrees_with_its_reference(x, function, reference):
    assert_same(built(function, x), reference(x))


def test_noise_follows_its_seed_and_distribution():
    def noise(seed):
        return [vkc.random_uniform(seed, 4000), vkc.random_normal(seed + 1, 4000)]

    uniform, gaussian = built(noise, np.array(1, np.int32))
    assert [uniform.mean(), gaussian.mean(), gaussian.std()] == pytest.approx([0.5, 0, 1], abs=0.06)
    assert (built(noise, np.array(2, np.int32))[0] != uniform).mean() > 0.99
