"""How the CPU time to compile, load and plan a graph grows from 2,000 nodes to 20,000."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import helper

import onnx_graph

SIZES = (2_000, 20_000)
MOST_GROWTH = 15
STAGES = ("compile", "load", "plan")


class Graph(onnx_graph.Graph):
    def weight(self, *shape: int) -> str:
        return self.constant(self.random.standard_normal(shape, np.float32))

    def conv(self, x: str) -> str:
        return self.node("Conv", x, self.weight(4, 4, 1, 1))


def chain(graph: Graph, x: str) -> str:
    return graph.node("Relu", graph.conv(x))


def wide(graph: Graph, _: str) -> str:
    return chain(graph, "x")


def residual(graph: Graph, x: str) -> str:
    return graph.node("Add", x, graph.conv(chain(graph, x)))


def constants(graph: Graph, x: str) -> str:
    return graph.node("Add", x, graph.node("Mul", graph.weight(4, 1, 1), graph.weight(1, 8)))


def branches(graph: Graph, x: str) -> str:
    def branch(operator: str) -> onnx.GraphProto:
        result = helper.make_empty_tensor_value_info("result")
        return helper.make_graph([helper.make_node(operator, [x], ["result"])], operator, [], [result])

    largest = graph.node("ReduceMax", graph.conv(chain(graph, x)))
    condition = graph.node("Less", largest, graph.weight())
    return graph.node("If", condition, then_branch=branch("Neg"), else_branch=branch("Abs"))


Block = Callable[[Graph, str], str]
BLOCKS: tuple[Block, ...] = (chain, wide, residual, constants, branches)


def model_of(block: Block, size: int) -> onnx.ModelProto:
    """Each result that no later block reads is an output."""
    graph = Graph()
    results = ["x"]
    while len(graph.nodes) < size:
        results.append(block(graph, results[-1]))
    outputs = [helper.make_empty_tensor_value_info(name) for name in results[1 if block is wide else -1 :]]
    return graph.model(block.__name__, {"x": (1, 4, 8, 8)}, outputs)


def stage_times(program: Path, model: onnx.ModelProto, rounds: int) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")
        onnx.save(model, path)
        runs = [subprocess.check_output([program, "--model", path]).split() for _ in range(rounds)]
    return [min(map(float, stage)) for stage in zip(*runs, strict=True)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--rounds", type=int, default=3, help="the least time of so many counts")
    args = parser.parse_args()
    print(f"| graph | {' | '.join(f'{stage}, ms' for stage in STAGES)} |\n|{' --- |' * (1 + len(STAGES))}")
    worst = 0.0
    for block in BLOCKS:
        small, large = (
            stage_times(args.build / "vkc_bench_stages", model_of(block, n), args.rounds) for n in SIZES
        )
        pairs = list(zip(small, large, strict=True))
        worst = max(worst, *(after / before for before, after in pairs))
        cells = [f"{before:.0f} to {after:.0f} ({after / before:.1f}×)" for before, after in pairs]
        print(f"| {block.__name__} | {' | '.join(cells)} |", flush=True)
    print(f"\nThe worst growth is {worst:.1f}×; the target is at most {MOST_GROWTH}×.")
    return 0 if worst <= MOST_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
