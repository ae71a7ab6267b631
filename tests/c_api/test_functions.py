"""Each function of values against NumPy, on the CPU reference."""

import math

import numpy as np
import pytest
from c_library import array_of, c, evaluate, model_of, run_on_cpu, shape_of, tensor, text
from headers import CONSTANTS, ffi
from numpy.lib.stride_tricks import sliding_window_view

from detection import sigmoid, softmax
from driving import normal

OPEN = 2**63 - 1
X = normal(1, 2, 4, 6)
FLOATS = np.array([-1.7, -0.6, 0.2, 0.5, 0.9, 2.5, np.inf, np.nan], np.float32)
INTEGERS = np.array([[7, 12, 3, 0], [2, 3, 3, 1]], np.uint32)
erf = np.vectorize(math.erf)

# These hold the operators that have no namesake in NumPy.
UNARY = {
    "NEG": np.negative,
    "NOT": np.invert,
    "SIGN": np.sign,
    "ERF": erf,
    "ASIN": np.arcsin,
    "ACOS": np.arccos,
    "ATAN": np.arctan,
    "IS_NAN": np.isnan,
    "IS_INF": np.isinf,
    "RELU": lambda x: np.maximum(x, 0),
    "SIGMOID": sigmoid,
    "GELU": lambda x: x * (1 + erf(x / 2**0.5)) / 2,
    "SOFTPLUS": lambda x: np.log1p(np.exp(x)),
    "SWISH": lambda x: x * sigmoid(x),
    "HARD_SWISH": lambda x: x * np.clip(x / 6 + 0.5, 0, 1),
}
BINARY = {
    "SUB": np.subtract,
    "MUL": np.multiply,
    "DIV": np.floor_divide,
    "AND": np.bitwise_and,
    "OR": np.bitwise_or,
    "XOR": np.bitwise_xor,
    "LEFT_SHIFT": np.left_shift,
    "RIGHT_SHIFT": np.right_shift,
    "PRELU": lambda x, slope: np.where(x < 0, x * slope, x),
}
REDUCE = {"LOG_SUM_EXP": lambda x, axis, keepdims: np.log(np.exp(x).sum(axis, keepdims=keepdims))}


def agree(found, expected):
    assert found.shape == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)


def reference(table, name):
    return table.get(name) or getattr(np, name.lower())


def operators(first):
    return [name[4:] for name, number in CONSTANTS.items() if first <= number < first + 100]


@pytest.mark.parametrize("name", operators(100))
def test_a_unary_operator(name):
    x = INTEGERS if name == "NOT" else FLOATS if name.startswith("IS_") else FLOATS[:-2]
    with np.errstate(invalid="ignore"):
        agree(*evaluate(lambda b, x: c.unary(b, getattr(c, name), x), x), reference(UNARY, name)(x))


@pytest.mark.parametrize("name", operators(200))
def test_a_binary_operator(name):
    pair = (FLOATS[:3], FLOATS[3:6]) if name == "PRELU" else INTEGERS
    agree(*evaluate(lambda b, *x: c.binary(b, getattr(c, name), *x), *pair), reference(BINARY, name)(*pair))


@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize("name", operators(300))
def test_a_reduction(name, keep):
    (found,) = evaluate(lambda b, x: c.reduce(b, getattr(c, name), x, [1, -1], 2, keep), X)
    agree(found, reference(REDUCE, name)(X, axis=(1, 3), keepdims=keep))


def windows(fill):
    padded = np.pad(X, [(0, 0), (0, 0), (1, 1), (1, 1)], constant_values=fill)
    return sliding_window_view(padded, (3, 3), (2, 3))[:, :, ::2, ::2]


WEIGHTS, BIAS = normal(2, 1, 3, 3), normal(2)
CASES = {
    "number first": (lambda b, x: c.binary(b, c.SUB, c.number(b, 1), x), 1 - X),
    "two numbers": (lambda b, x: c.binary(b, c.DIV, c.number(b, 1), c.number(b, 4)), 0.25),
    "where": (
        lambda b, x: c.where(b, c.binary(b, c.LESS, x, c.number(b, 0)), c.number(b, 9), x),
        np.where(X < 0, 9, X),
    ),
    "cast": (lambda b, x: c.cast(b, x, c.I32), X.astype(np.int32)),
    "argmax": (lambda b, x: c.argmax(b, x, -1), X.argmax(-1)),
    "argmin": (lambda b, x: c.argmin(b, x, 2), X.argmin(2)),
    "softmax": (lambda b, x: c.softmax(b, x, 3), softmax(X)),
    "cumsum": (lambda b, x: c.cumsum(b, x, 2), X.cumsum(2)),
    "top_k": (lambda b, x: c.top_k(b, x, 2, 3, None), -np.sort(-X)[..., :2]),
    "top_k indices": (lambda b, x: c.top_k(b, x, 2, 3)[1], np.argsort(-X)[..., :2]),
    "matmul": (lambda b, x: c.matmul(b, x, c.transpose(b, x, [0, 1, 3, 2], 4)), X @ X.mT),
    "reshape": (lambda b, x: c.reshape(b, x, [3, c.ANY_SIZE], 2), X.reshape(3, -1)),
    "broadcast_to": (lambda b, x: c.broadcast_to(b, x, [2, 2, 4, 6], 4), np.concatenate([X, X])),
    "squeeze": (lambda b, x: c.squeeze(b, x, 0), X[0]),
    "unsqueeze": (lambda b, x: c.unsqueeze(b, x, -1), X[..., None]),
    "concat": (lambda b, x: c.concat(b, [x, c.unary(b, c.NEG, x)], 2, 2), np.concatenate([X, -X], 2)),
    "slice": (lambda b, x: c.slice(b, x, -1, 1, OPEN, 2), X[..., 1::2]),
    "slice backwards": (lambda b, x: c.slice(b, x, 2, OPEN, -OPEN - 1, -1), X[:, :, ::-1]),
    "with_slice": (lambda b, x: c.with_slice(b, x, 1, 1, 2, 1, c.number(b, 0)), X * [[[1]], [[0]]]),
    "take": (lambda b, x: c.take(b, x, c.constant(b, tensor([2, 0])), 3), X[..., [2, 0]]),
    "take one": (lambda b, x: c.take(b, x, c.number(b, -1), 2), X[:, :, -1]),
    "pad": (
        lambda b, x: c.pad(b, x, [0, 0, 1, 0], [0, 0, 0, 2], 4, c.number(b, 5)),
        np.pad(X, [(0, 0), (0, 0), (1, 0), (0, 2)], constant_values=5),
    ),
    "resize nearest": (lambda b, x: c.resize(b, x, [3], [12], 1, c.NEAREST), X.repeat(2, 3)),
    "resize linear": (lambda b, x: c.resize(b, x, [3], [3], 1, c.LINEAR), (X[..., ::2] + X[..., 1::2]) / 2),
    "conv": (
        lambda b, x: c.conv(b, x, c.constant(b, tensor(WEIGHTS)), c.constant(b, tensor(BIAS)), 2, 1, 2),
        np.einsum("nchwij,cij->nchw", windows(0), WEIGHTS[:, 0]) + BIAS[:, None, None],
    ),
    "max_pool": (lambda b, x: c.max_pool(b, x, 3, 2, 1), windows(-np.inf).max((4, 5))),
    "average_pool": (lambda b, x: c.average_pool(b, x, 3, 2, 1), np.nanmean(windows(np.nan), (4, 5))),
}


@pytest.mark.parametrize("name", CASES)
def test_a_function(name):
    build, expected = CASES[name]
    agree(*evaluate(build, X), expected)


def test_a_number_is_cast_without_passing_through_a_float():
    (found,) = evaluate(lambda b: c.cast(b, c.number(b, 2**24 + 1), c.I32))
    assert found.dtype == np.int32 and found == 2**24 + 1


@pytest.mark.parametrize(("name", "mean", "deviation"), [("uniform", 0.5, 12**-0.5), ("normal", 0, 1)])
def test_noise_has_its_distribution_and_follows_its_seed(name, mean, deviation):
    draw = getattr(c, f"random_{name}")
    first, second = evaluate(lambda b: [draw(b, c.number(b, seed), [50, 100], 2) for seed in (1, 2)])
    assert (first.mean(), first.std()) == pytest.approx((mean, deviation), abs=0.05)
    assert first.shape == (50, 100) and (first != second).mean() > 0.99


def test_a_wrapper_keeps_free_sizes_and_parameters():
    def scaled(b):
        x = c.input(b, "größe", c.F32, [c.ANY_SIZE, c.ANY_SIZE, 2], 3)
        assert shape_of(c.value_get_info(x)) == (c.ANY_SIZE, c.ANY_SIZE, 2)
        return c.binary(b, c.MUL, x, c.parameter(b, "gain", c.number(b, 3)))

    def negated(b):
        inner = model_of(scaled)
        values = ffi.new("vkc_value**", c.input_like(b, inner, 0))
        c.call(b, inner, values, 1, values, 1)
        return c.unary(b, c.NEG, values[0])

    outer = model_of(negated)
    x, gain = (c.model_get_input(outer, i) for i in range(2))
    assert (text(x.name), shape_of(x), bool(x.default_value)) == ("größe", (-1, -1, 2), False)
    assert text(gain.name) == "gain" and array_of(gain.default_value) == 3
    given = normal(4, 5, 2)
    agree(*run_on_cpu(outer, {"größe": given}), given * -3)
    agree(*run_on_cpu(outer, {"größe": given, "gain": np.float32(5)}), given * -5)
