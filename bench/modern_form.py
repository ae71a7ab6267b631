"""The same model in a recent opset and the precision asked for, which IREE and WebGPU need to do well."""

from pathlib import Path

import onnx
from onnx import helper, numpy_helper, shape_inference, version_converter
from onnxruntime.transformers.float16 import DEFAULT_OP_BLOCK_LIST, convert_float_to_float16

OPSET, IR_VERSION = 17, 8
FIRST_OPSET_WITH_COORDINATE_MODES = 11


def modern_form(path: Path, precision: str) -> onnx.ModelProto:
    model = onnx.load(path)
    opset = next(entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx"))
    model.ir_version = max(model.ir_version, IR_VERSION)
    if opset < OPSET:
        model = version_converter.convert_version(model, OPSET)
    for node in model.graph.node:
        # The converter leaves an old resize with the new defaults, which sample elsewhere.
        if node.op_type == "Resize" and opset < FIRST_OPSET_WITH_COORDINATE_MODES:
            node.attribute.append(helper.make_attribute("coordinate_transformation_mode", "asymmetric"))
            node.attribute.append(helper.make_attribute("nearest_mode", "floor"))
    weights = {tensor.name for tensor in model.graph.initializer}
    for value in [value for value in model.graph.input if value.name in weights]:
        model.graph.input.remove(value)
    model = shape_inference.infer_shapes(model, data_prop=True)
    if precision == "fp16":
        # IREE cannot import a ConstantOfShape of halves.
        kept = [*DEFAULT_OP_BLOCK_LIST, "ConstantOfShape"]
        model = convert_float_to_float16(model, keep_io_types=True, op_block_list=kept)
        sort_nodes(model.graph)
        store_halves_as_bytes(model.graph)
    return model


def store_halves_as_bytes(graph: onnx.GraphProto) -> None:
    """IREE cannot import halves from `int32_data`."""
    attributes = [attribute.t for node in graph.node for attribute in node.attribute]
    for tensor in [*graph.initializer, *attributes]:
        if tensor.data_type == onnx.TensorProto.FLOAT16 and tensor.int32_data:
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor), tensor.name))


def sort_nodes(graph: onnx.GraphProto) -> None:
    """The conversion to fp16 puts its Casts at the end, wherever they are needed."""
    known = {"", *(value.name for value in graph.input), *(tensor.name for tensor in graph.initializer)}
    pending, ordered = list(graph.node), []
    while pending:
        ordered.append(pending.pop(next(i for i, node in enumerate(pending) if known.issuperset(node.input))))
        known.update(ordered[-1].output)
    del graph.node[:]
    graph.node.extend(ordered)
