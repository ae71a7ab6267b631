"""Checks three models from Hugging Face against onnxruntime, each at two sizes from one blob."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

Feeds = dict[str, NDArray[Any]]
BUILD = Path(__file__).resolve().parents[1] / "build"
MOST_RELATIVE_ERROR = 1e-3


def sentences(length: int) -> Feeds:
    """Two of them, the second padded."""
    mask = (np.arange(length) < np.array([[length], [length // 2]])).astype(np.int64)
    tokens = np.random.default_rng(length).integers(1000, 30000, mask.shape) * mask
    return {"input_ids": tokens, "attention_mask": mask, "token_type_ids": np.zeros_like(mask)}


def photos(count: int) -> Feeds:
    return {"photos": np.random.default_rng(count).normal(size=(count, 3, 224, 224)).astype(np.float32)}


# The libraries below take long to load, and are not needed once the models are there.
def download_onnx(name: str, path: Path) -> None:
    from huggingface_hub import hf_hub_download

    shutil.copyfile(hf_hub_download(name, "onnx/model.onnx"), path)


def export_classifier(module: Any, path: Path) -> None:
    import torch

    example = (torch.from_numpy(photos(2)["photos"]),)
    batch = {0: torch.export.Dim("batch")}
    torch.onnx.export(module.eval(), example, path, input_names=["photos"], dynamic_shapes=[batch])


def export_timm(name: str, path: Path) -> None:
    import timm

    export_classifier(timm.create_model(f"hf_hub:{name}", pretrained=True), path)


def export_transformers(name: str, path: Path) -> None:
    from transformers import AutoModelForImageClassification

    export_classifier(AutoModelForImageClassification.from_pretrained(name), path)


MODELS: dict[str, tuple[Callable[[str, Path], None], list[Feeds]]] = {
    "Xenova/all-MiniLM-L6-v2": (download_onnx, [sentences(9), sentences(64)]),
    "timm/resnet18.a1_in1k": (export_timm, [photos(1), photos(2)]),
    "google/vit-base-patch16-224": (export_transformers, [photos(1), photos(2)]),
}


def onnx_file(name: str, write: Callable[[str, Path], None]) -> Path:
    folder = BUILD / "hub" / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as partial:
            write(name, Path(partial, "model.onnx"))
            Path(partial).rename(folder)
    return folder / "model.onnx"


def vkc(*arguments: str | Path) -> None:
    if subprocess.run([BUILD / "vkc", *arguments], stdout=subprocess.DEVNULL, check=False).returncode != 0:
        sys.exit(1)


def run_blob(blob: Path, feeds: Feeds, flags: list[str]) -> list[NDArray[Any]]:
    with tempfile.TemporaryDirectory() as folder:
        for name, array in feeds.items():
            np.save(f"{folder}/{name}.npy", array)
        inputs = [f"--input={name}={folder}/{name}.npy" for name in feeds]
        vkc("run", blob, *inputs, "--output-dir", f"{folder}/out", *flags)
        return [np.load(path) for path in sorted(Path(folder, "out").glob("*.npy"))]


def relative_error(got: NDArray[Any], want: NDArray[Any]) -> float:
    return float(np.linalg.norm(got - want) / np.linalg.norm(want)) if got.shape == want.shape else np.inf


def main() -> int:
    _, flags = argparse.ArgumentParser(description=f"{__doc__} Flags go to `vkc run`.").parse_known_args()
    verdicts = []
    for name, (write, runs) in MODELS.items():
        model = onnx_file(name, write)
        blob = model.with_suffix(".vkc")
        vkc("compile", model, "-o", blob)
        reference = onnxruntime.InferenceSession(model)
        for feeds in runs:
            for got, want in zip(run_blob(blob, feeds, flags), reference.run(None, feeds), strict=True):
                error = relative_error(got, want)
                verdicts.append("passed" if error <= MOST_RELATIVE_ERROR else "WRONG")
                print(f"{name}: {verdicts[-1]}  output {want.shape}, relative error {error:.1e}", flush=True)
    return 1 if "WRONG" in verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
