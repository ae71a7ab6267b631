"""fp16 against fp32 on every model of the corpus: what a user would see on its photos."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import detections
import protocol
import workloads
from harness import Bench, Target, in_parallel
from protocol import Array

PHOTOS = ("astronaut.jpg", "baby_bear.jpg", "chelsea.png", "coffee.png", "jockey.jpg")
CLASSIFIERS = ("squeezenet_fp16", "antispoof_int8", "mnist_cntk", "mnist_keras")
DEEPLAB, DEEPLAB_CLASSES = "deeplabv3_mnv2_257", 21

Pair = tuple[list[Array], list[Array]]


def outputs_in_both(bench: Bench, name: str) -> dict[str, Pair]:
    """By photo."""
    entry = workloads.manifest(bench.args.models)[name]
    folder = bench.prepare(*workloads.load(name, bench.args.models))
    like = protocol.read_arrays(folder / "expected.npz")

    def outputs(precision: str) -> list[Array]:
        with bench.vkc(folder, precision) as worker:
            return worker.outputs(like)

    pairs = {}
    for photo in PHOTOS if name in (DEEPLAB, *CLASSIFIERS, *detections.DETECTORS) else [entry["photo"]]:
        workloads.write_inputs(folder, workloads.photo_inputs(entry, bench.args.models / "images" / photo))
        pairs[photo] = outputs("fp32"), outputs("fp16")
    return pairs


def mask_agreement(pair: Pair) -> float:
    full, half = (outputs[0].reshape(-1, DEEPLAB_CLASSES).argmax(1) for outputs in pair)
    return float(np.mean(full == half)) * 100


def none_of(measure: str, offenders: list[str]) -> Target:
    return Target(measure + "".join(f"; {name}" for name in offenders), len(offenders), "none", not offenders)


def compare(name: str, pairs: dict[str, Pair]) -> Iterator[Target]:
    if name == DEEPLAB:
        worst = min(map(mask_agreement, pairs.values()))
        yield Target.at_least(f"{name}: % of mask pixels that agree, on the worst photo", worst, 99.5)
    elif name in CLASSIFIERS:
        changed = [photo for photo, (full, half) in pairs.items() if full[0].argmax() != half[0].argmax()]
        yield none_of(f"{name}: photos with another top class", changed)
    elif name in detections.DETECTORS:
        found = {
            photo: [detections.detect(name, outputs) for outputs in pair] for photo, pair in pairs.items()
        }
        changed = [photo for photo, (full, half) in found.items() if not detections.are_same(full, half)]
        count = sum(len(full) for full, _ in found.values())
        yield none_of(f"{name}: photos with other detections, of {count} in fp32", changed)


def fp16(bench: Bench) -> Iterator[Target]:
    names = [
        name for name in workloads.manifest(bench.args.models) if not bench.args.only or name in bench.names
    ]
    results = dict(zip(names, in_parallel(partial(outputs_in_both, bench), names, bench.jobs), strict=True))
    for name, pairs in results.items():
        yield from compare(name, pairs)
    spoilt = [
        name
        for name, pairs in results.items()
        if not all(np.isfinite(output).all() for _, half in pairs.values() for output in half)
    ]
    yield none_of(f"models with NaN or infinity in fp16, of {len(names)}", spoilt)
