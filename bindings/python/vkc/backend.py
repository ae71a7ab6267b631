"""vkc as an `onnx.backend`, so that ONNX's test runner can drive it.

The device "VULKAN" is the default, and "VULKAN:1" is the second of `vkc.devices()`. ONNX's runner knows a GPU
only as "CUDA", so that means Vulkan too. "CPU" is the reference.
"""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper
from onnx.backend import base

from vkc import _native
from vkc._arrays import Array
from vkc._compile import as_file
from vkc._model import Model
from vkc._session import Device, Session, by_name

__all__ = ["Backend", "BackendRep", "prepare", "run_model", "run_node", "supports_device"]

_DEVICE = re.compile(r"CPU|(?:VULKAN|CUDA)(?::(\d+))?", re.IGNORECASE)
# Sessions on one device share their pipelines.
_open_device = functools.cache(Device)


class BackendRep(base.BackendRep):
    """Compiles when it first runs, because inputs that decide structure, such as axes, must be frozen.

    It compiles again when one of those, or a shape, changes.
    """

    def __init__(self, model: onnx.ModelProto, device: Device | None) -> None:
        self._onnx = model.SerializeToString()
        self._device = device
        weights = {tensor.name for tensor in model.graph.initializer}
        self._names = [given.name for given in model.graph.input if given.name not in weights]
        self._session: Session | None = None
        self._compiled_for: object = None

    def run(
        self, inputs: ArrayLike | Sequence[ArrayLike] | Mapping[str, ArrayLike], **_: Any
    ) -> tuple[Any, ...]:
        listed = inputs if isinstance(inputs, list | tuple) else [inputs]
        given, named = ([], inputs) if isinstance(inputs, Mapping) else (listed, {})
        arrays = {name: np.asarray(x) for name, x in by_name(self._names, self._names, given, named).items()}
        session = self._session_for(arrays)
        outputs = session.run({name: x for name, x in arrays.items() if name in session.model.inputs})
        return base.namedtupledict("Outputs", outputs.keys())(*outputs)

    def _session_for(self, arrays: dict[str, Array]) -> Session:
        if self._session is None or self._structure(self._session, arrays) != self._compiled_for:
            with as_file(self._onnx) as path:
                model = Model(_native.import_onnx_for_inputs(path, [arrays[name] for name in self._names]))
            self._session = Session(model, self._device, backend="vulkan" if self._device else "cpu")
            self._compiled_for = self._structure(self._session, arrays)
        return self._session

    @staticmethod
    def _structure(session: Session, arrays: dict[str, Array]) -> object:
        return {name: (x.shape, name in session.model.inputs or x.tobytes()) for name, x in arrays.items()}


class Backend(base.Backend):
    @classmethod
    def supports_device(cls, device: str) -> bool:
        """True even without a driver, so that tests then fail and do not skip."""
        return _DEVICE.fullmatch(device) is not None

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "VULKAN", **_: Any) -> BackendRep:
        if not (match := _DEVICE.fullmatch(device)):
            raise ValueError(f"expected the device VULKAN, CUDA or CPU, found {device!r}")
        index = int(match[1]) if match[1] else None
        return BackendRep(model, None if device.upper() == "CPU" else _open_device(index))

    @classmethod
    def run_model(
        cls, model: onnx.ModelProto, inputs: Any, device: str = "VULKAN", **_: Any
    ) -> tuple[Any, ...]:
        return cls.prepare(model, device).run(inputs)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "VULKAN",
        outputs_info: Any = None,
        **options: Any,
    ) -> tuple[Any, ...]:
        """Takes an array for each input that the node names, and the option `opset_version`."""
        arrays = dict(zip(filter(None, node.input), map(np.asarray, inputs), strict=True))
        declared = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in arrays.items()
        ]
        outputs = [helper.make_empty_tensor_value_info(name) for name in node.output if name]
        opset = helper.make_opsetid("", options.get("opset_version", onnx.defs.onnx_opset_version()))
        model = helper.make_model(helper.make_graph([node], "node", declared, outputs), opset_imports=[opset])
        return cls.run_model(model, arrays, device)


prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
