"""Writes a sample for trying vkc without a trained model: a drawing, and a model that sorts it by colour."""

import argparse
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from PIL import Image, ImageDraw

COLOURS = {"sky": (135, 190, 235), "grass": (60, 150, 60), "sun": (250, 215, 70), "house": (175, 70, 55)}
MODEL_SIDE = 128


def true_classes() -> NDArray[np.uint8]:
    _, grass, sun, house = range(len(COLOURS))
    scene = Image.new("L", (480, 360))
    draw = ImageDraw.Draw(scene)
    draw.rectangle((0, 250, 480, 360), fill=grass)
    draw.ellipse((350, 30, 440, 120), fill=sun)
    draw.polygon([(70, 290), (70, 170), (160, 95), (250, 170), (250, 290)], fill=house)
    return np.asarray(scene)


def picture() -> Image.Image:
    pixels = np.array(list(COLOURS.values()))[true_classes()]
    noisy = pixels + np.random.default_rng(0).normal(0, 20, pixels.shape)
    return Image.fromarray(noisy.clip(0, 255).astype(np.uint8))


def model() -> onnx.ModelProto:
    """Takes RGB from -1 to 1. Blurs and halves it, scores how near each colour is, and doubles it again."""
    colours = np.array(list(COLOURS.values())) / 127.5 - 1
    weights = {
        "blur": np.tile(np.outer([1, 3, 3, 1], [1, 3, 3, 1]) / 64, (3, 1, 1, 1)),
        # The nearest colour c to x is the one with the largest 2 c.x - c.c.
        "directions": 2 * colours[:, :, None, None],
        "offsets": -(colours**2).sum(axis=1),
        "doubling": np.array([1, 1, 2, 2]),
    }
    nodes = [
        helper.make_node("Conv", ["image", "blur"], ["smooth"], group=3, strides=[2, 2], pads=[1, 1, 1, 1]),
        helper.make_node("Conv", ["smooth", "directions", "offsets"], ["coarse"]),
        helper.make_node("Resize", ["coarse", "", "doubling"], ["classes"], mode="linear"),
    ]
    graph = helper.make_graph(
        nodes,
        "sample",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, MODEL_SIDE, MODEL_SIDE])],
        [
            helper.make_tensor_value_info(
                "classes", TensorProto.FLOAT, [1, len(COLOURS), MODEL_SIDE, MODEL_SIDE]
            )
        ],
        [numpy_helper.from_array(array.astype(np.float32), name) for name, array in weights.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)


def write_sample(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(model(), folder / "sample.onnx")
    picture().save(folder / "sample.png")
    (folder / "labels.txt").write_text("".join(f"{name}\n" for name in COLOURS))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    write_sample(parser.parse_args().folder)
