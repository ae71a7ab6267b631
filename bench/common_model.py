"""Makes the one ONNX file that both runtimes get, and says how it differs from the original."""

from collections.abc import Sequence

import onnx
from onnx import helper, shape_inference, version_converter

FIRST_OPSET_WITH_HALF_PIXEL = 11
OPSET_WITH_OPTIONAL_ROI = 13


def attributes_of(node: onnx.NodeProto) -> dict[str, object]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}


def with_half_pixel_resizes(model: onnx.ModelProto, changes: list[str]) -> onnx.ModelProto:
    """Before opset 11 a linear resize samples from the corner, which ncnn cannot do."""
    opset = next(entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx"))
    if opset >= FIRST_OPSET_WITH_HALF_PIXEL or not linear_resizes(model):
        return model
    model = version_converter.convert_version(model, OPSET_WITH_OPTIONAL_ROI)
    for node in linear_resizes(model):
        # Spelled as PyTorch exports it, which is the form that pnnx knows.
        spelling = {"coordinate_transformation_mode": "half_pixel", "mode": "linear", "nearest_mode": "floor"}
        del node.attribute[:]
        node.attribute.extend(helper.make_attribute(name, value) for name, value in spelling.items())
        node.input[1] = ""
    changes.append(f"{len(linear_resizes(model))} linear resizes use half-pixel centres, as ncnn's do")
    return model


def linear_resizes(model: onnx.ModelProto) -> list[onnx.NodeProto]:
    resizes = [node for node in model.graph.node if node.op_type in ("Upsample", "Resize")]
    return [node for node in resizes if attributes_of(node).get("mode") == b"linear"]


def without_boundary_transposes(model: onnx.ModelProto, changes: list[str]) -> onnx.ModelProto:
    """Makes the inputs and outputs of a model from TensorFlow NCHW, which is how ncnn holds them."""
    model = shape_inference.infer_shapes(model)
    graph = model.graph
    inner = {value.name: value for value in graph.value_info}
    uses = [name for node in graph.node for name in node.input]
    for node in [node for node in graph.node if node.op_type == "Transpose"]:
        source, result = node.input[0], node.output[0]
        ends = [(value, result) for value in graph.input if value.name == source and uses.count(source) == 1]
        ends += [(value, source) for value in graph.output if value.name == result and result not in uses]
        if len(ends) == 1 and ends[0][1] in inner:
            end, replacement = ends[0]
            changes.append(f"{end.name} has lost its Transpose")
            end.CopyFrom(inner[replacement])
            graph.node.remove(node)
    del graph.value_info[:]
    return model


def real_inputs(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    weights = {tensor.name for tensor in model.graph.initializer}
    return [value for value in model.graph.input if value.name not in weights]


def fix_shape(value: onnx.ValueInfoProto, sizes: Sequence[int]) -> None:
    value.CopyFrom(helper.make_tensor_value_info(value.name, value.type.tensor_type.elem_type, sizes))
