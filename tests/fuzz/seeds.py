"""Writes files for the fuzz targets to start from, into onnx/ and npy/ of the folder named.

A line of onnx_seeds.txt may start with @OPSET. The name of an operand says what it is:

    x                        float32 1x4x5x6; a line that has it also gives a model with symbolic sizes
    f2x3, n2x3, u2x3, b2x3   inputs of float32, int64, uint8 and bool; scalars without a shape
    w2x3, q2x3               constants of float32 and uint8
    e2x3, t2x3               constants of float32 in an external file, and in the typed field
    i_1_m2, j_1, v_0p5_2     constant vectors of int64, int32 and float32; m is minus, and p the point
    s_3, r_0p5               constant scalars of int64 and float32
"""

import re
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper, parser

HERE = Path(__file__).resolve().parent
NEWEST_OPSET = 27
SHAPED = re.compile(r"([fnub])((?:\d+x)*\d+)?|([wqet])((?:\d+x)*\d+)")
LISTED = re.compile(r"([ijvsr])((?:_m?[\dp]+)+)")
INPUT_TYPES = {"f": TensorProto.FLOAT, "n": TensorProto.INT64, "u": TensorProto.UINT8, "b": TensorProto.BOOL}
LISTED_TYPES = {"i": np.int64, "j": np.int32, "v": np.float32, "s": np.int64, "r": np.float32}
FUNCTIONS = """
<domain: "local", opset_import: ["" : 27]>
Leaky <slope: float = 0.1> (a) => (c) { c = LeakyRelu<alpha: float = @slope>(a) }
<domain: "local", opset_import: ["" : 27, "local" : 1]>
Twice <slope> (a) => (d) { c = local.Leaky<slope: float = @slope>(a) d = local.Leaky(c) }
"""


def shaped_constant(name: str, kind: str, shape: list[int]) -> TensorProto:
    steps = np.arange(np.prod(shape)).reshape(shape) % 5 + 1
    if kind == "t":
        return helper.make_tensor(name, TensorProto.FLOAT, shape, steps.flatten().tolist())
    if kind != "e":
        return numpy_helper.from_array(steps.astype(np.uint8) if kind == "q" else steps.astype("f") / 8, name)
    tensor = TensorProto(
        name=name, data_type=TensorProto.FLOAT, dims=shape, data_location=TensorProto.EXTERNAL
    )
    for key, value in {"location": "weights.bin", "offset": "4", "length": str(4 * steps.size)}.items():
        tensor.external_data.add(key=key, value=value)
    return tensor


def declare(graph: onnx.GraphProto, name: str, x_shape: list[int | str]) -> None:
    if name == "x":
        graph.input.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, x_shape))
    elif listed := LISTED.fullmatch(name):
        numbers = [float(word) for word in listed[2].replace("m", "-").replace("p", ".").split("_")[1:]]
        array = np.array(numbers[0] if listed[1] in "sr" else numbers, LISTED_TYPES[listed[1]])
        graph.initializer.append(numpy_helper.from_array(array, name))
    elif shaped := SHAPED.fullmatch(name):
        shape = [int(size) for size in re.findall(r"\d+", name)]
        if shaped[1]:
            graph.input.append(helper.make_tensor_value_info(name, INPUT_TYPES[shaped[1]], shape))
        else:
            graph.initializer.append(shaped_constant(name, shaped[3], shape))


def spell_out_defaults(node: onnx.NodeProto, opset: int) -> None:
    """A mutation can only change an attribute that is there."""
    given = {attribute.name for attribute in node.attribute}
    for name, attribute in onnx.defs.get_schema(node.op_type, opset).attributes.items():
        if name not in given and attribute.default_value.name:
            node.attribute.append(attribute.default_value)


def model_of(line: str, x_shape: list[int | str]) -> onnx.ModelProto:
    first, rest = line.split(maxsplit=1)
    opset, nodes = (int(first[1:]), rest) if first.startswith("@") else (NEWEST_OPSET, line)
    header = f'<ir_version: 10, opset_import: ["" : {opset}, "local" : 1]>'
    model = parser.parse_model(
        f"{header} seed () => () {{ {nodes} }} {FUNCTIONS if 'local.' in line else ''}"
    )
    graph = model.graph
    for name in sorted(set(re.findall(r"\w+", nodes))):
        declare(graph, name, x_shape)
    read = {name for node in graph.node for name in node.input}
    for node in graph.node:
        graph.output.extend(
            helper.make_empty_tensor_value_info(name) for name in node.output if name not in read
        )
        if not node.domain:
            spell_out_defaults(node, opset)
    return model


def all_lines() -> list[str]:
    text = (HERE / "onnx_seeds.txt").read_text()
    lines = [line for line in text.splitlines() if line and not line.startswith("#")]
    page = (HERE.parents[1] / "docs" / "operators.md").read_text()
    for operator in re.findall(r"^\| ([A-Z]\w+) \| \d", page, re.MULTILINE):
        if not re.search(rf"= {operator}\b", text):
            lines.append(f"y = {operator}({', '.join(['x'] * onnx.defs.get_schema(operator).min_input)})")
    return lines


def write_arrays(folder: Path) -> None:
    for number, dtype in enumerate(["<f4", ">f8", "<f2", "|b1", "|u1", ">i2", "<i8"]):
        array = np.arange(24).astype(dtype).reshape(2, 3, 4)
        for name, variant in {"plain": array, "fortran": array.T, "empty": array[:0]}.items():
            np.save(folder / f"{number}-{name}.npy", variant)


def write_models(folder: Path) -> None:
    (folder / "weights.bin").write_bytes(bytes(256))
    for number, line in enumerate(all_lines()):
        (folder / f"{number}.onnx").write_bytes(model_of(line, [1, 4, 5, 6]).SerializeToString())
        if re.search(r"\bx\b", line):
            (folder / f"{number}-symbolic.onnx").write_bytes(
                model_of(line, ["n", 4, "h", "w"]).SerializeToString()
            )


if __name__ == "__main__":
    write_models(Path(sys.argv[1], "onnx"))
    write_arrays(Path(sys.argv[1], "npy"))
