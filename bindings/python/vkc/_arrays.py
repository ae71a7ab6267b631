"""What users pass, as NumPy arrays of the right type."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from vkc._native import Error

Array: TypeAlias = NDArray[Any]


def numbers(given: object, what: str) -> Array:
    array = np.asarray(given)
    if array.dtype.kind not in "biuf":
        found = f"{array.dtype} elements" if isinstance(given, np.ndarray) else f"{given!r:.100}"
        raise TypeError(f"{what}: expected floats, integers or booleans, found {found}")
    return array


def converted(given: object, dtype: DTypeLike, what: str) -> Array:
    """Rounds floats, but refuses to change an integer, drop a fraction or overflow."""
    array = numbers(given, what)
    if array.dtype == dtype:
        return array
    with np.errstate(all="ignore"):
        result = array.astype(dtype)
    may_round = array.dtype.kind == result.dtype.kind == "f"
    spoilt = np.isinf(array) != np.isinf(result) if may_round else array != result
    if spoilt.any():
        raise Error(
            f"{what}: expected {result.dtype} elements, found {array.dtype}, "
            f"whose value {array[spoilt][0]} does not fit {result.dtype}; convert the data"
        )
    return result


def literal(given: object, dtype: DTypeLike | None, what: str) -> Array:
    """Without a `dtype`, NumPy's types stay, and Python's floats and integers take 32 bits."""
    array = numbers(given, what)
    if dtype is None and not isinstance(given, np.ndarray | np.generic):
        dtype = {"float64": np.float32, "int64": np.int32}.get(array.dtype.name)
    return array if dtype is None else converted(array, dtype, what)
