"""Builds a graph from a function of values, and runs it."""

import numpy as np

import vkc


def built(function, *arrays):
    """The results of `function` on the CPU reference."""
    b = vkc.Builder()
    results = function(*(b.input(f"x{i}", x.dtype, x.shape) for i, x in enumerate(arrays)))
    for i, value in enumerate([results] if isinstance(results, vkc.Value) else results):
        b.output(f"y{i}", value)
    return list(vkc.Session(vkc.compile(b), backend="cpu").run(*arrays))


def assert_same(got, expected):
    expected = expected if isinstance(expected, list | tuple) else [expected]
    for array, wanted in zip(got, map(np.asarray, expected), strict=True):
        assert array.shape == wanted.shape and array.dtype.kind == wanted.dtype.kind
        np.testing.assert_allclose(array, wanted, rtol=1e-4, atol=1e-5)
