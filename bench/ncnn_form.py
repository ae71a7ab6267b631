"""Rewrites a model into the form that ncnn runs best, with no more work in it, and says what changed."""

import numpy as np
import onnx
from onnx import helper, numpy_helper, shape_inference, version_converter

FIRST_OPSET_WITH_HALF_PIXEL = 11
OPSET_WITH_OPTIONAL_ROI = 13


def for_ncnn(model: onnx.ModelProto) -> tuple[onnx.ModelProto, list[str]]:
    changes: list[str] = []
    model = shape_inference.infer_shapes(with_half_pixel_resizes(model, changes))
    drop_boundary_transposes(model.graph, changes)
    replace_focus(model.graph, changes)
    drop_expanded_slopes(model.graph, changes)
    del model.graph.value_info[:]
    return model, changes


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
    changes.append("linear resizes use half-pixel centres")
    return model


def linear_resizes(model: onnx.ModelProto) -> list[onnx.NodeProto]:
    resizes = [node for node in model.graph.node if node.op_type in ("Upsample", "Resize")]
    return [node for node in resizes if attributes_of(node).get("mode") == b"linear"]


def drop_boundary_transposes(graph: onnx.GraphProto, changes: list[str]) -> None:
    """Makes the inputs and outputs of a model from TensorFlow NCHW, which is how ncnn holds them."""
    inner = {value.name: value for value in graph.value_info}
    uses = [name for node in graph.node for name in node.input]
    dropped = 0
    for node in [node for node in graph.node if node.op_type == "Transpose"]:
        source, result = node.input[0], node.output[0]
        ends = [(value, result) for value in graph.input if value.name == source and uses.count(source) == 1]
        ends += [(value, source) for value in graph.output if value.name == result and result not in uses]
        if len(ends) == 1 and ends[0][1] in inner:
            end, replacement = ends[0]
            end.CopyFrom(inner[replacement])
            graph.node.remove(node)
            dropped += 1
    if dropped:
        changes.append("no Transposes at the inputs and outputs")


def replace_focus(graph: onnx.GraphProto, changes: list[str]) -> None:
    """YOLOX opens with eight strided slices, which ncnn lacks; it has PixelUnshuffle, in another order."""
    if [node.op_type for node in graph.node[:10]] != ["Slice"] * 8 + ["Concat", "Conv"]:
        return
    image, concat, conv = graph.input[0], graph.node[8], graph.node[9]
    _, channels, height, width = (dim.dim_value for dim in image.type.tensor_type.shape.dim)
    weights = next(tensor for tensor in graph.initializer if tensor.name == conv.input[1])
    array = numpy_helper.to_array(weights)
    by_x_y_channel = array.reshape(len(array), 2, 2, channels, -1)
    reordered = by_x_y_channel.transpose(0, 3, 2, 1, 4).reshape(array.shape)
    weights.CopyFrom(numpy_helper.from_array(reordered, weights.name))
    shapes = {
        "focus_split": [-1, channels, height // 2, 2, width // 2, 2],
        "focus_join": [-1, channels * 4, height // 2, width // 2],
    }
    graph.initializer.extend(numpy_helper.from_array(np.array(sizes), name) for name, sizes in shapes.items())
    unshuffle = [
        helper.make_node("Reshape", [image.name, "focus_split"], ["focus_cells"]),
        helper.make_node("Transpose", ["focus_cells"], ["focus_planes"], perm=[0, 1, 3, 5, 2, 4]),
        helper.make_node("Reshape", ["focus_planes", "focus_join"], concat.output),
    ]
    del graph.node[:9]
    for position, node in enumerate(unshuffle):
        graph.node.insert(position, node)
    changes.append("the opening strided slices are one PixelUnshuffle")


def drop_expanded_slopes(graph: onnx.GraphProto, changes: list[str]) -> None:
    """pnnx takes a PRelu's slopes to be one for each channel, even after an Expand."""
    expands = {node.output[0]: node for node in graph.node if node.op_type == "Expand"}
    prelus = [node for node in graph.node if node.op_type == "PRelu" and node.input[1] in expands]
    for node in prelus:
        expand = expands[node.input[1]]
        node.input[1] = expand.input[0]
        if not any(expand.output[0] in other.input for other in graph.node):
            graph.node.remove(expand)
    if prelus:
        changes.append("PRelu slopes are not expanded")
