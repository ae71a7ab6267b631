"""Operators and indexing, against NumPy's."""

import operator
import re

import numpy as np
import pytest

import vkc
from building import assert_same, built
from driving import normal

X = normal(3, 4, 5)
WHOLE = np.array([[-7, -3, 5], [9, -1, 4]], np.int32)
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]
ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.truediv, operator.floordiv, operator.mod]
BITS = [operator.and_, operator.or_, operator.xor]
at = np.s_
KEYS = [
    at[1], at[-1, 2], at[np.int64(1)], at[:, 1:-1], at[::-1], at[1::2, ..., ::-2], at[..., None, 0], at[5:],
    at[:, [3, 0]], at[np.array([[2], [0]])], at[()], at[X > 0], at[X[..., 0] > 0], at[[True, False, True]],
]  # fmt: skip


@pytest.mark.parametrize(
    ("apply", "x"),
    [(apply, x) for apply in ARITHMETIC + COMPARISONS for x in (WHOLE, WHOLE / np.float32(4))]
    + [(apply, WHOLE) for apply in BITS]
    + [(apply, abs(WHOLE)) for apply in (operator.pow, operator.lshift, operator.rshift)],
)
def test_an_operator_takes_values_numbers_lists_and_arrays_on_either_side(apply, x):
    def everything(x):
        others = [x[::-1], 4, np.int16(2), [1, 2, 4], np.array([[5], [2]])]
        return [apply(x, other) for other in others] + [apply(other, x) for other in others]

    assert_same(built(everything, x), everything(x))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: [
            -x,
            abs(x),
            ~(x > 0),
            x.T,
            x.transpose(1, 0, 2),
            x.transpose((2, 0, 1)),
            x.astype(np.int32),
        ],
        lambda x: [x.reshape(-1), x.reshape(6, -1), x.reshape((2, 30)), *x],
        lambda x: [x @ np.ones((5, 2)), np.ones((2, 4)) @ x, x[0] @ x[1].T],
    ],
)
def test_methods_do_what_numpys_do(function):
    assert_same(built(function, X), function(X))


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_indexing_reads_and_assigns_as_numpys_does(key):
    def function(x):
        read, filled = x[key], x.copy()
        filled[key] = 7
        return [read, filled, x]

    assert_same(built(function, X), function(X))


def test_assignments_take_values_and_arrays_and_update_in_place():
    def function(x):
        x = x.copy()
        x[0] *= 2
        x[:, 1] = x[:, 2] - 1
        x[1, ::2] = np.arange(5)
        x[x[..., 0] > 1] = [1, 2, 3, 4, 5]
        return [x, x[x > 0]]

    assert_same(built(function, X), function(X))


def test_a_symbolic_size_is_a_size_a_bound_and_an_operand():
    b = vkc.Builder()
    x = b.input("x", np.float32, ["n", 4])
    n = x.shape[0]
    assert (n, 2 * n - n, n - n, (4 * n) // 2, -n + 3) == (vkc.Dim("n"), n, 0, n + n, 3 - n)
    assert n != 1 and {n: 1}[vkc.Dim("n")] == 1 and repr(x) == "<vkc.Value float32[n, 4]>"
    b.output("y", x.reshape(2 * n, 2)[: n - 1] / n)
    session = vkc.Session(vkc.compile(b), backend="cpu")
    for given in (normal(3, 4), normal(6, 4)):
        assert_same(session.run(given), given.reshape(-1, 2)[: len(given) - 1] / len(given))


def test_constants_keep_numpys_types_and_give_pythons_32_bits():
    b = vkc.Builder()
    given = [0.5, [1, 2], True, np.ones(2), np.int64(1), np.ones(2, ">f2")]
    assert [b.constant(x).dtype for x in given] == ["f4", "i4", "?", "f8", "i8", "f2"]
    assert b.parameter("p", 3, np.uint8).dtype == np.uint8


@pytest.mark.parametrize(
    ("mistake", "kind", "message"),
    [
        (lambda x: x + x.T, vkc.Error, "shapes 2x3 and 3x2 do not broadcast"),
        (lambda x: x + x.astype(np.float32), vkc.Error, "expected operands of one type"),
        (lambda x: x * 0.5, vkc.Error, "int32 cannot hold the number 0.5"),
        (lambda x: x * [1, 1, 0.5], vkc.Error, "whose value 0.5 does not fit int32"),
        (lambda x: x + "1", TypeError, "add: b: expected floats, integers or booleans, found '1'"),
        (lambda x: x + vkc.Builder().constant(1), vkc.Error, "of the same Builder"),
        (lambda x: x[2], vkc.Error, "index 2 is out of range"),
        (lambda x: x[True], vkc.Error, "expected integers for an index"),
        (lambda x: x[0.5:], TypeError, "index.start: expected a size"),
        (lambda x: x[[0], [1]], vkc.UnsupportedError, "only one index"),
        (lambda x: x[[True] * 3], vkc.Error, "expected a mask like the first axes of (2, 3), found (3,)"),
        (lambda x: x[0].__setitem__(1, 0), vkc.Error, "write x[0, 1] = y"),
        (lambda x: x.__setitem__(x > 0, [1, 2, 3]), vkc.UnsupportedError, "one update for all"),
        (lambda x: 0 < x < 1, TypeError, "no contents until its model runs"),
        (lambda x: np.concatenate([x, x]), TypeError, "use vkc's functions"),
        (lambda x: x.astype(complex), TypeError, "floats, integers or booleans"),
        (lambda x: vkc.sqrt(2), TypeError, "sqrt: expected a vkc.Value"),
        (lambda x: vkc.flip(x, 0.5), TypeError, "flip: axis: expected an integer, found 0.5"),
        (lambda x: vkc.flip(x, 1 << 70), OverflowError, "int too big"),
        (lambda x: vkc.flip(x, axes=0), TypeError, "flip() got an unexpected keyword argument 'axes'"),
        (
            lambda x: vkc.pad(x, [1, 1], [1, 1], mode="mirror"),
            ValueError,
            'mode: expected "constant" or "reflect"',
        ),
        (lambda x: x.builder.call("model.onnx", x), TypeError, "expected a Model, found 'model.onnx'"),
    ],
)
def test_a_mistake_raises_at_once_and_leaves_the_builder_usable(mistake, kind, message):
    def function(x):
        with pytest.raises(kind, match=re.escape(message)):
            mistake(x)
        return x + 1

    assert_same(built(function, WHOLE), WHOLE + 1)
