"""The commands that say what is wrong with a model: check and compare."""

import numpy as np
import onnx
import pytest

from driving import NO_DRIVER, node, normal, refused, save_model, vkc

BASELINE = ("--profile", "android-baseline")


def lines_of(result, heading):
    return [line for line in result.stdout.splitlines() if line.startswith(heading + " ")]


def assert_lines(result, heading, *expected):
    """One line for each list of words, in order."""
    lines = lines_of(result, heading)
    assert len(lines) == len(expected), result.stdout
    for line, words in zip(lines, expected, strict=True):
        assert [word for word in words if word not in line] == [], line


def test_check_lists_every_problem_at_once():
    nodes = [
        node("Add", ["count", "huge"], ["sum"], name="add"),
        node("Frobnicate", ["x"], ["a"], name="first"),
        node("Twiddle", ["a"], ["b"], name="second", domain="acme"),
        node("Mish", ["b"], ["y"], name="early"),
        node("Relu", ["x"], ["c"], name="relu", colour=1, flavour=2),
        node("Reshape", ["x", "shape"], ["d"], name="reshape"),
        node("Identity", ["text"], ["e"], name="copy"),
    ]
    inputs = {"x": [2, 3], "shape": np.array([3, 2]), "text": np.array(["a"], object), "count": np.array([1])}
    save_model(nodes, inputs, ["sum", "y", "c", "d", "e"], huge=np.array([1 << 40]))
    result = vkc("check", "model.onnx", status=1)
    assert_lines(
        result,
        "problem",
        ['input "text"', "string"],
        ['"first"', "Frobnicate", "docs/operators.md"],
        ['"second"', "acme"],
        ['"early"', "opset 18"],
        ['"relu"', '"colour"', '"flavour"'],
        ['"reshape"', "--constant shape=FILE"],
        ['"add"', str(1 << 40)],
    )
    assert_lines(result, "unchecked", ['"copy"'])
    assert "7 problems" in result.stderr


def test_check_keeps_what_it_guesses_apart():
    nodes = [node("Frobnicate", ["x"], ["a"], name="odd"), node("Relu", ["a"], ["y"], name="relu", colour=1)]
    save_model(nodes, {"x": [2]})
    result = vkc("check", "model.onnx", status=1)
    assert_lines(result, "problem", ['"odd"'])
    assert_lines(result, "possibly", ['"relu"', '"colour"'])


def test_check_looks_into_functions_and_subgraphs():
    branch = onnx.helper.make_graph(
        [node("Twiddle", ["p"], ["r"], name="deep")], "branch", [], [onnx.ValueInfoProto(name="r")]
    )
    body = [node("Frobnicate", ["p"], ["c"], name="odd"), node("If", ["c"], ["q"], then_branch=branch)]
    save_model([node("Mine", ["x"], ["y"], name="call", domain="acme")], {"x": [2]})
    model = onnx.load("model.onnx")
    model.functions.append(onnx.helper.make_function("acme", "Mine", ["p"], ["q"], body, model.opset_import))
    onnx.save(model, "model.onnx")
    printed = vkc("check", "model.onnx", status=1).stdout
    assert printed.count('"call/odd"') == printed.count('"call/deep"') == 1


def subgraph(nodes, inputs, outputs):
    named = [[onnx.ValueInfoProto(name=name) for name in names] for names in (inputs, outputs)]
    return onnx.helper.make_graph(nodes, "body", *named)


@pytest.mark.parametrize(
    ("condition", "heading", "expected"),
    [
        ("given", "problem", ["foo", "relu", "celu"]),
        ("yes", "problem", ["foo"]),
        ("odd", "possibly", ["relu", "celu"]),
    ],
)
def test_a_problem_in_one_branch_hides_none_in_the_other(condition, heading, expected):
    unknown = subgraph([node("Foo", ["x"], ["foo"])], [], ["foo"])
    odd = [node("Relu", ["x"], ["relu"], colour=1), node("Celu", ["x"], ["celu"], flavour=1)]
    nodes = [node("If", [condition], ["y"], then_branch=unknown, else_branch=subgraph(odd, [], ["celu"]))]
    if condition == "odd":
        nodes.append(node("Frobnicate", ["given"], ["odd"]))
    save_model(nodes, {"x": [8], "given": np.array(True)}, yes=np.array(True))
    assert_lines(vkc("check", "model.onnx", status=1), heading, *([f'"{name}"'] for name in expected))


def save_loop(nodes, size=8):
    body = subgraph([*nodes, node("Identity", ["go"], ["on"])], ["i", "go", "v"], ["on", "next"])
    loop = node("Loop", ["n", "", "x"], ["y"], name="loop", body=body)
    save_model([loop], {"x": [size], "n": np.array(3)})


def test_check_says_what_it_leaves_out_of_a_loop():
    save_loop([node("Foo", ["v"], ["foo"]), node("Relu", ["v"], ["next"], colour=1)])
    result = vkc("check", "model.onnx", status=1)
    assert_lines(result, "problem", ['"foo"'])
    assert_lines(result, "unchecked", ['"next"'])


@pytest.mark.parametrize("size", [8, "length"])
@pytest.mark.parametrize(
    ("last", "is_steady"),
    [
        (node("Identity", ["kept"], ["next"]), False),
        (node("Concat", ["v", "kept"], ["next"], axis=0), False),
        (node("Where", ["mask", "v", "x"], ["next"]), True),
    ],
)
def test_check_doubts_a_loop_whose_carried_size_may_change(last, is_steady, size):
    save_loop([node("Greater", ["v", "x"], ["mask"]), node("Compress", ["v", "mask"], ["kept"]), last], size)
    result = vkc("check", "model.onnx")
    assert_lines(result, "possibly", *([] if is_steady else [['"loop"', "carried value 0", "scan output"]]))
    assert ("no problem found" in result.stdout) == is_steady


def save_counted_sequence(length):
    nodes = [
        node("Cast", ["flags"], ["mask"], to=onnx.TensorProto.BOOL),
        node("Compress", ["x", "mask"], ["kept"], axis=0),
        node("GRU", ["kept", "w", "r"], ["y"], name="gru", hidden_size=3),
        node("Transpose", ["kept"], ["turned"], perm=[1, 2, 0]),
        node("MaxPool", ["turned"], ["z"], name="pool", kernel_shape=[2]),
    ]
    inputs = {"flags": [length], "x": [length, 1, 4]}
    save_model(nodes, inputs, ["y", "z"], w=normal(1, 9, 4), r=normal(1, 9, 3))


def test_check_goes_on_past_a_refused_node_of_counted_size():
    save_counted_sequence(8)
    result = vkc("check", "model.onnx", status=1)
    assert_lines(result, "problem", ['"gru"'], ['"pool"'])
    assert_lines(result, "unchecked")


def test_check_tries_a_stand_in_for_a_symbolic_size():
    save_counted_sequence("length")
    result = vkc("check", "model.onnx")
    assert_lines(result, "possibly", ['"gru"', "--shape x=256x1x4"], ['"pool"'])
    assert result.stdout.endswith("no certain problem found in what was checked, but 2 possible\n")


def test_a_stand_in_that_the_model_does_not_take_is_no_problem():
    save_model([node("Reshape", ["x", "shape"], ["y"])], {"x": ["n"]}, shape=np.array([7, -1]))
    result = vkc("check", "model.onnx")
    assert_lines(result, "unchecked", ["does not take", "--shape x=256"])
    assert result.stdout.endswith("no problem found in what was checked\n")


def test_the_way_out_that_check_gives_works():
    save_model([node("Reshape", ["x", "shape"], ["y"])], {"x": [2, 3], "shape": np.array([3, 2])})
    np.save("shape.npy", np.array([3, 2]))
    assert "it fits" in vkc("check", "model.onnx", "--constant", "shape=shape.npy").stdout
    refused("check", "model.onnx", "--shape", "z=1", saying=['"z"'])


@pytest.mark.parametrize("model", ["model.onnx", "model.vkc"])
def test_the_baseline_is_checked_without_a_driver(model):
    nodes = [node("Softmax", ["x"], ["y"], name="one"), node("Softmax", ["x"], ["z"], name="two", axis=0)]
    save_model(nodes, {"x": ["n", 1024]}, ["y", "z"])
    vkc("compile", "model.onnx")
    assert_lines(vkc("check", model, *BASELINE, env=NO_DRIVER), "unchecked", ["fits", "--shape x="])
    small = vkc("check", model, *BASELINE, "--shape", "x=8x1024", env=NO_DRIVER)
    assert "fits android-baseline" in small.stdout and not lines_of(small, "unchecked")
    large = vkc("check", model, *BASELINE, "--shape", "x=40000x1024", env=NO_DRIVER, status=1)
    assert_lines(large, "problem", ['"one"', str(128 << 20)], ['"two"', str(128 << 20)])
    assert_lines(vkc("check", model, "--shape", "x=40000x1024", env=NO_DRIVER), "unchecked", ["driver"])


def test_compare_passes_a_model_that_is_right():
    nodes = [
        node("Conv", ["x", "w"], ["a"]),
        node("Relu", ["a"], ["b"]),
        node("ArgMax", ["b"], ["y"], axis=1),
    ]
    save_model(nodes, {"x": ["n", 3, 8, 8]}, w=normal(5, 3, 3, 3))
    assert "no node diverges" in vkc("compare", "model.onnx", "--shape", "x=2x3x8x8", "--validate").stdout
    refused("compare", "model.onnx", saying=["--shape x="])


@pytest.mark.parametrize("last", ["Floor", "ArgMax", "Softmax"])
def test_compare_allows_for_the_rounding_of_float16(last):
    nodes = [node("MatMul", ["x", "w"], ["a"]), node("MatMul", ["a", "w"], ["b"]), node(last, ["b"], ["y"])]
    save_model(nodes, {"x": [64, 64]}, dtype=np.float16, w=(normal(64, 64) / 4).astype(np.float16))
    assert "no node diverges" in vkc("compare", "model.onnx").stdout


def test_compare_names_the_node_that_overflows_32_bits():
    nodes = [
        node("Abs", ["x"], ["a"], name="before"),
        node("Mul", ["a", "a"], ["b"], name="square"),
        node("Neg", ["b"], ["y"], name="after"),
    ]
    save_model(nodes, {"x": [2]}, dtype=np.int64)
    np.save("x.npy", np.array([3, 1 << 16]))
    result = vkc("compare", "model.onnx", "--input", "x.npy", status=1)
    assert_lines(result, "diverges", ['"square" (Mul)', "1 of 2", f"expected {1 << 32}", "4.29e+09"])
    assert '"square"' in result.stderr
