"""The driver's limits: how fast a kernel can multiply and add, or copy."""

from harness import Bench
from workers import Worker

# More than any cache, and within the least that a device must be able to bind.
COPY_BYTES = 96 << 20
ROUNDS = 3


def copier(bench: Bench, size: int) -> Worker:
    return Worker([bench.build / "vkc_bench_peaks", "--copy", str(size)])


def giga_per_second(worker: Worker) -> float:
    """A limit is the best that was seen."""
    with worker:
        return int(worker.facts["work"]) / min(worker.gpu_ms() for _ in range(ROUNDS)) / 1e6


def measure(bench: Bench) -> dict[str, float]:
    """GFLOP/s under each precision, and under "copy" the GB/s read plus written."""
    found = {"copy": giga_per_second(copier(bench, COPY_BYTES))}
    for precision in bench.args.precision:
        found[precision] = giga_per_second(
            Worker([bench.build / "vkc_bench_peaks", "--precision", precision])
        )
    return found
