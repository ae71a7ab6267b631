"""Running a model on NumPy arrays."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from vkc import _native
from vkc._arrays import Array, converted
from vkc._model import Model, Named, Port
from vkc._native import Error, UnsupportedError

T = TypeVar("T")

_CHANNELS = {"rgb8": 3, "rgba8": 4, "r8": 1, "bgr8": 3, "bgra8": 4}
_YUV = ("nv12", "nv21", "i420")


@dataclass(frozen=True)
class DeviceInfo:
    name: str
    driver: str
    vulkan_version: str
    kind: str


def devices() -> list[DeviceInfo]:
    """The usable Vulkan devices. Fails, saying what to install, when there is none."""
    return [DeviceInfo(*fields) for fields in _native.list_devices()]


class Device:
    """A Vulkan device, by its position in `devices()`; by default the most capable."""

    def __init__(self, index: int | None = None) -> None:
        if index is not None and index < 0:
            raise ValueError(f"expected a position in vkc.devices(), found {index}")
        self._handle = _native.open_device(index)
        self.info = DeviceInfo(*self._handle.info())

    def __repr__(self) -> str:
        return f"<vkc.Device {self.info.name}, {self.info.driver}>"


@dataclass(frozen=True)
class Pixels:
    """An image that is not RGB, RGBA or grey. YUV is one array of [height * 3 / 2, width], as in OpenCV."""

    array: ArrayLike
    format: Literal["rgba8", "bgra8", "rgb8", "bgr8", "r8", "nv12", "nv21", "i420"]


Input: TypeAlias = ArrayLike | Pixels


def _image(given: object, what: str) -> tuple[Array, str, int, int]:
    """The bytes, format, width and height."""
    format: str | None
    pixels, format = (given.array, given.format) if isinstance(given, Pixels) else (given, None)
    # As an array, Pillow's image of a palette or of CMYK would pass for grey or RGBA.
    if getattr(pixels, "mode", "L") not in ("L", "RGB", "RGBA") and hasattr(pixels, "convert"):
        pixels = pixels.convert("RGBA")
    array = np.asarray(pixels)
    if array.dtype != np.uint8:
        raise Error(f"{what}: expected uint8 pixels, found {array.dtype}; convert them, as 0 to 255")
    if format in _YUV:
        if array.ndim != 2 or array.shape[0] % 3 or array.shape[1] % 2:
            raise Error(
                f"{what}: expected {format} as [height * 3 / 2, even width], found {list(array.shape)}"
            )
        return array, format, array.shape[1], array.shape[0] // 3 * 2
    channels = 1 if array.ndim == 2 else array.shape[2] if array.ndim == 3 else 0
    format = format or next((name for name, count in _CHANNELS.items() if count == channels), "rgb8")
    if format not in _CHANNELS:
        raise ValueError(
            f"{what}: expected a format among {', '.join([*_CHANNELS, *_YUV])}, found {format!r}"
        )
    if channels != _CHANNELS[format]:
        expected = f"{format} as [height, width, {_CHANNELS[format]}]"
        raise Error(f"{what}: expected {expected}, found {list(array.shape)}")
    return array, format, array.shape[1], array.shape[0]


def by_name(
    names: Sequence[str], required: Sequence[str], given: Sequence[T], named: Mapping[str, T]
) -> dict[str, T]:
    """Positional inputs go to the names that are left, passing over optional ones if they are too few."""
    for name in named:
        if name not in names:
            raise Error(f"the model has no input named {name!r}; use one of {', '.join(map(repr, names))}")
    vacant = [name for name in names if name not in named]
    if len(given) < len(vacant):
        vacant = [name for name in vacant if name in required]
    if len(given) < len(vacant):
        raise Error(f"input {vacant[len(given)]!r} has no value; pass one, by position or by name")
    if len(given) > len(vacant):
        raise Error(
            f"expected {len(vacant)} input(s) by position, found {len(given)}; name the optional ones"
        )
    return dict(zip(vacant, given, strict=True)) | dict(named)


class Session:
    """A model bound to a back end.

    It runs on `device`, or on one of its own, and never on the CPU instead. `backend="cpu"` is the slow
    reference, which is there to check results. Threads may share a session, and take turns at it.
    """

    def __init__(
        self,
        model: Model,
        device: Device | None = None,
        *,
        backend: Literal["vulkan", "cpu"] = "vulkan",
        precision: Literal["fp32", "fp16", "auto"] = "fp32",
    ) -> None:
        if not isinstance(model, Model):
            raise TypeError(f"expected a Model from vkc.compile or vkc.load, found {model!r:.100}")
        if not isinstance(device, Device | None):
            raise TypeError(f"expected a vkc.Device, found {device!r:.100}; for the CPU pass backend='cpu'")
        if backend == "vulkan":
            self._handle = _native.vulkan_session(model._handle, (device or Device())._handle, precision)
        elif backend != "cpu":
            raise ValueError(f"backend: expected 'vulkan' or 'cpu', found {backend!r}")
        elif device is not None or precision not in ("fp32", "auto"):
            raise UnsupportedError(
                "the CPU reference takes no device and computes in fp32; use backend='vulkan'"
            )
        else:
            self._handle = _native.cpu_session(model._handle)
        self.model = model
        self._lock = threading.Lock()
        self._given_before: set[str] = set()

    def run(self, /, *inputs: Input | Mapping[str, Input], **named: Input) -> Named[Array]:
        """Runs once, and lets other threads run meanwhile. Later runs do not change the arrays returned.

        Inputs go by position, by name, or in one mapping. One that is left out takes its default. The first
        run for a set of shapes also plans the model and creates its pipelines.
        """
        positional: Sequence[object] = inputs
        if len(inputs) == 1 and isinstance(inputs[0], Mapping):
            positional, named = (), {**inputs[0], **named}
        ports = self.model.inputs
        given = by_name(
            ports.keys(), [port.name for port in ports if port.default is None], positional, named
        )
        with self._lock:
            self._given_before |= given.keys()
            for port in ports:
                if port.name in self._given_before:
                    self._set(port, given.get(port.name, port.default))
            self._given_before = set(given)
            self._handle.run()
            names = self.model.outputs.keys()
            return Named(names, map(self._handle.output, names))

    def _set(self, port: Port, given: object) -> None:
        what = f"input {port.name!r}"
        if port.is_image:
            self._handle.set_pixels(port.name, *_image(given, what))
        elif isinstance(given, Pixels):
            raise Error(f"{what}: expected an array, found Pixels; give the model a Builder.image_input")
        else:
            self._handle.set_input(port.name, converted(given, port.dtype, what))
