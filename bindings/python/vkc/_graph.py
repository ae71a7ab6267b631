"""The builder, its values, and the way from a Python signature to a function of the C++ builder."""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NoReturn, ParamSpec, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from vkc import _native
from vkc._arrays import converted, literal, numbers
from vkc._model import Model, Named
from vkc._native import Dim, Error, UnsupportedError

P = ParamSpec("P")
R = TypeVar("R")

Size: TypeAlias = int | Dim | str
Sizes: TypeAlias = Size | Sequence[Size]
Axes: TypeAlias = int | Sequence[int]
# Arrays and numbers become constants.
Data: TypeAlias = "Value | Dim | ArrayLike"


class Builder:
    """Builds a graph for `vkc.compile`. A call that fails raises at once, and the builder stays usable."""

    def __init__(self) -> None:
        self._handle = _native.Builder()

    def input(self, name: str, dtype: DTypeLike, shape: Sizes) -> "Value":
        """A string in `shape` is a symbolic size."""
        return apply("input", builder=self, name=name, dtype=dtype, shape=shape)

    def image_input(self, name: str) -> "Value":
        """uint8 [height, width, RGBA] of any size. A session takes it in any pixel format."""
        return apply("image_input", builder=self, name=name)

    def parameter(self, name: str, default: ArrayLike, dtype: DTypeLike | None = None) -> "Value":
        """An input that need not be given. It can change with every run, and no new plan is made."""
        return apply("parameter", builder=self, name=name, default=literal(default, dtype, "parameter"))

    def constant(self, array: ArrayLike, dtype: DTypeLike | None = None) -> "Value":
        """Without a `dtype`, NumPy's types stay, and Python's floats and integers take 32 bits."""
        return apply("constant", builder=self, array=literal(array, dtype, "constant"))

    def call(self, model: Model, /, *inputs: Data, **named: Data) -> Named["Value"]:
        """Applies a model. An input that is left to its default becomes a parameter of this graph."""
        arguments = {"builder": self, "model": model, "inputs": [*inputs, *named.values()], "names": [*named]}
        outputs = _call("call", arguments)
        return Named(model.outputs.keys(), outputs)

    def output(self, name: str, value: Data) -> None:
        apply("output", builder=self, name=name, value=value, is_image=False)

    def image_output(self, name: str, value: Data) -> None:
        """Pixels: uint8 [H, W, 4] or [H, W], float32 [H, W], or float16 [H, W, 4]."""
        apply("output", builder=self, name=name, value=value, is_image=True)


def _operator(function: str, reflected: bool = False) -> Callable[["Value", Data], "Value"]:
    return lambda x, other: apply(function, a=other, b=x) if reflected else apply(function, a=x, b=other)


class Value:
    """A tensor in a graph under construction, with NumPy's operators and indexing."""

    # Makes `array + value` come here.
    __array_ufunc__ = None

    def __init__(self, builder: Builder, handle: _native.Value) -> None:
        self.builder = builder
        self._handle = handle
        self._is_part = False

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._handle.dtype())

    @property
    def shape(self) -> tuple[int | Dim, ...]:
        return tuple(self._handle.shape())

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def T(self) -> "Value":
        return self.transpose()

    def astype(self, dtype: DTypeLike) -> "Value":
        return apply("cast", x=self, dtype=dtype)

    def reshape(self, *shape: Sizes) -> "Value":
        return apply("reshape", x=self, shape=shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes: Axes) -> "Value":
        return apply("transpose", x=self, axes=axes[0] if len(axes) == 1 else axes or range(self.ndim)[::-1])

    def copy(self) -> "Value":
        """A value that assignments to parts of this one do not change. It costs nothing."""
        return Value(self.builder, self._handle)

    def __getitem__(self, key: object) -> "Value":
        if (mask := self._mask(key)) is None:
            part = apply("part_of", x=self, index=_entries(key))
        else:
            rows = self.reshape((-1, *self.shape[mask.ndim :]))
            part = apply("compress", x=rows, mask=mask.reshape(-1), axis=0)
        part._is_part = True
        return part

    def __setitem__(self, key: object, update: Data) -> None:
        """Points this object at a new value. What was computed from the old one keeps that."""
        if self._is_part:
            raise Error(
                "this is a part of another value, which the assignment would not change; "
                "write x[0, 1] = y and not x[0][1] = y, or assign to a copy() of the part"
            )
        if (mask := self._mask(key)) is None:
            self._handle = apply("with_part", x=self, index=_entries(key), update=update)._handle
            return
        rest = self.ndim - mask.ndim
        if (update.ndim if isinstance(update, Value) else np.ndim(cast(Any, update))) > rest:
            raise UnsupportedError("a mask takes one update for all that it selects; use vkc.where")
        changed = apply("where", condition=mask.reshape((*mask.shape, *[1] * rest)), a=update, b=self)
        self._handle = changed.reshape(self.shape)._handle

    def _mask(self, key: object) -> "Value | None":
        if isinstance(key, list | np.ndarray) and np.asarray(key).dtype == bool:
            key = self.builder.constant(key)
        if not isinstance(key, Value) or key.dtype != bool:
            return None
        if key.shape != self.shape[: key.ndim]:
            raise Error(f"expected a mask like the first axes of {self.shape}, found {key.shape}")
        return key

    def __len__(self) -> int:
        if not self.shape or isinstance(self.shape[0], Dim):
            raise TypeError(f"expected a first axis of fixed size, found shape {self.shape}")
        return self.shape[0]

    def __iter__(self) -> Iterator["Value"]:
        return (self[row] for row in range(len(self)))

    def __bool__(self) -> NoReturn:
        raise TypeError("a Value has no contents until its model runs; use vkc.where, and &, | and ~")

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("a Value has no contents until its model runs; use vkc's functions and not NumPy's")

    def __repr__(self) -> str:
        return f"<vkc.Value {self.dtype}{list(self.shape)}>"

    def __neg__(self) -> "Value":
        return apply("negative", x=self)

    def __invert__(self) -> "Value":
        return apply("invert", x=self)

    def __abs__(self) -> "Value":
        return apply("abs", x=self)

    def __truediv__(self, other: Data) -> "Value":
        return apply("divide", a=_floats(self), b=_floats(other))

    def __rtruediv__(self, other: Data) -> "Value":
        return apply("divide", a=_floats(other), b=_floats(self))

    def __floordiv__(self, other: Data) -> "Value":
        return _floor_divide(self, other)

    def __rfloordiv__(self, other: Data) -> "Value":
        return _floor_divide(other, self)

    __add__, __radd__ = _operator("add"), _operator("add", reflected=True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", reflected=True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", reflected=True)
    __mod__, __rmod__ = _operator("mod"), _operator("mod", reflected=True)
    __pow__, __rpow__ = _operator("pow"), _operator("pow", reflected=True)
    __matmul__, __rmatmul__ = _operator("matmul"), _operator("matmul", reflected=True)
    __and__, __rand__ = _operator("and"), _operator("and", reflected=True)
    __or__, __ror__ = _operator("or"), _operator("or", reflected=True)
    __xor__, __rxor__ = _operator("xor"), _operator("xor", reflected=True)
    __lshift__, __rlshift__ = _operator("left_shift"), _operator("left_shift", reflected=True)
    __rshift__, __rrshift__ = _operator("right_shift"), _operator("right_shift", reflected=True)
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")  # type: ignore[assignment]


def _entries(key: object) -> tuple[object, ...]:
    return key if isinstance(key, tuple) else (key,)


def _floats(x: Data) -> Data:
    return x.astype(np.float32) if isinstance(x, Value) and x.dtype.kind != "f" else x


def _floor_divide(a: Data, b: Data) -> Value:
    # The builder's division of integers cuts toward zero, so it is given a multiple.
    quotient = apply("divide", a=a - apply("mod", a=a, b=b), b=b)
    return apply("round", x=quotient) if quotient.dtype.kind == "f" else quotient


def _graph_parts(items: Iterable[object]) -> Iterator[Builder | Value]:
    for item in items:
        if isinstance(item, Builder | Value):
            yield item
        elif isinstance(item, list | tuple):
            yield from _graph_parts(item)


class _Scope:
    """The builder of one call. The native module asks it for the handle of each argument that is data."""

    def __init__(self, function: str, arguments: Iterable[object]) -> None:
        parts = list(_graph_parts(arguments))
        if not parts:
            raise TypeError(f"{function}: expected a vkc.Value among the arguments; see Builder.constant")
        self.builder = parts[0] if isinstance(parts[0], Builder) else parts[0].builder
        types = (part.dtype for part in parts if isinstance(part, Value))
        self._dtype = next((dtype for dtype in types if dtype.kind != "b"), None)

    def value(self, given: object, what: str) -> _native.Value:
        if isinstance(given, Dim):
            given = apply("from_dim", builder=self.builder, size=given, dtype=np.int32)
        if not isinstance(given, Value):
            floats = self._dtype if self._dtype is not None and self._dtype.kind == "f" else np.float32
            is_double = numbers(given, what).dtype == np.float64
            given = self.builder.constant(literal(given, floats if is_double else None, what))
        if given.builder is not self.builder:
            raise Error(f"{what}: expected a value of the same Builder as the others, found one of another")
        return given._handle

    def operand(self, given: object, what: str) -> _native.Value | float:
        """What is not yet a value takes the type of the other operand."""
        if isinstance(given, Dim):
            if self._dtype is not None:
                given = apply("from_dim", builder=self.builder, size=given, dtype=self._dtype)
        elif not isinstance(given, Value):
            array = numbers(given, what)
            if array.ndim == 0 and float(array) == array.item():
                return float(array)
            if self._dtype is not None:
                given = self.builder.constant(converted(array, self._dtype, what))
        return self.value(given, what)


def _call(function: str, arguments: dict[str, Any], returns: object = None) -> Any:
    scope = _Scope(function, arguments.values())

    def wrapped(result: object, kind: Any) -> object:
        if isinstance(result, _native.Value):
            return Value(scope.builder, result)
        if isinstance(result, list) and hasattr(kind, "_fields"):
            return kind(*map(wrapped, result, kind.__annotations__.values()))
        return [wrapped(item, None) for item in result] if isinstance(result, list) else result

    return wrapped(scope.builder._handle.apply(function, scope, arguments), returns)


def apply(function: str, /, **arguments: object) -> Value:
    """The arguments are in the order of the C++ function. native/call.h names those that are options."""
    return cast(Value, _call(function, arguments))


def native(declaration: Callable[P, R]) -> Callable[P, R]:
    """Makes a signature without a body a call of the C++ function of its name, as `apply` does."""
    signature = inspect.signature(declaration)

    @functools.wraps(declaration)
    def call(*positional: P.args, **named: P.kwargs) -> R:
        declaration(*positional, **named)  # Raises Python's own errors for wrong arguments.
        bound = signature.bind(*positional, **named)
        bound.apply_defaults()
        return cast(R, _call(declaration.__name__, dict(bound.arguments), signature.return_annotation))

    return call
