import subprocess
from pathlib import Path

import numpy as np

from driving import VKC

SOURCE = Path(__file__).resolve().parents[2] / "examples" / "edges.comp"


def run_blob(*options):
    """The vkc command has no part of vkc::custom."""
    command = [VKC, "run", "edges.vkc", "--input", "rgb=rgb.npy", "--output-dir", "out", *options]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_blob_runs_its_shader_but_only_when_allowed(example):
    subprocess.run(["glslc", "--target-env=vulkan1.1", SOURCE, "-o", "edges.spv"], check=True)
    example("custom_shader", "edges.spv", "edges.vkc")
    rgb = np.random.default_rng(1).random((21, 37, 3), np.float32)
    np.save("rgb.npy", rgb)

    refused = run_blob()
    assert refused.returncode == 1 and "--allow-shaders" in refused.stderr and "edges.spv" in refused.stderr
    on_cpu = run_blob("--allow-shaders", "--backend", "cpu")
    assert on_cpu.returncode == 1 and "edges.spv" in on_cpu.stderr and "Vulkan" in on_cpu.stderr

    grey = np.pad(rgb.mean(2), 1, "edge")
    slope = np.hypot(grey[1:-1, 2:] - grey[1:-1, :-2], grey[2:, 1:-1] - grey[:-2, 1:-1])
    result = run_blob("--allow-shaders", "--validate")
    assert result.returncode == 0, result.stderr
    np.testing.assert_allclose(np.load("out/0_edges.npy"), np.minimum(0.5 * slope, 0.25), atol=1e-5)
