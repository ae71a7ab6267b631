"""The table's figures, its targets, and its Markdown."""

import argparse
import statistics
from collections import defaultdict
from dataclasses import dataclass

import harness
from harness import Target, rounded


@dataclass
class Entry:
    """One runtime on one model: a time, or why there is none."""

    ms: float | None = None
    error: float | None = None  # Relative, against onnxruntime on the CPU.
    failure: str = ""
    note: str = ""
    version: str = ""


@dataclass
class Row:
    model: str
    precision: str
    flops: int
    least_bytes: int  # The inputs, weights and outputs.
    ncnn_changes: list[str]
    runtimes: dict[str, Entry]

    def ratio(self, peer: str) -> float | None:
        ours, theirs = self.runtimes["vkc"].ms, self.runtimes[peer].ms
        return theirs / ours if ours and theirs else None

    def share_of(self, peaks: dict[str, float]) -> float | None:
        """The least time that the driver's multiply-adds or its memory allow, over vkc's time."""
        least_ms = max(self.flops / peaks[self.precision], self.least_bytes / peaks["copy"]) / 1e6
        ms = self.runtimes["vkc"].ms
        return least_ms / ms if ms else None


def mean_ratio(rows: list[Row], peer: str) -> float | None:
    ratios = [ratio for row in rows if (ratio := row.ratio(peer))]
    return statistics.geometric_mean(ratios) if ratios else None


def by_precision(rows: list[Row]) -> dict[str, list[Row]]:
    return {row.precision: [other for other in rows if other.precision == row.precision] for row in rows}


def targets(rows: list[Row], device: dict[str, str], defaults: str | None) -> list[Target]:
    software = device["kind"] == "software"
    failed = sum(row.runtimes["vkc"].ms is None for row in rows)
    found = [Target("models that vkc fails", failed, "none", failed == 0)]
    for precision, group in by_precision(rows).items():
        if "ncnn" in group[0].runtimes:
            least = 1.0 if defaults else 2.0 if software else 1.5
            found.append(
                Target.at_least(
                    f"ncnn ÷ vkc in {precision}, geometric mean", mean_ratio(group, "ncnn"), least
                )
            )
            if software and not defaults:
                worst = min((ratio for row in group if (ratio := row.ratio("ncnn"))), default=None)
                found.append(Target.at_least(f"ncnn ÷ vkc in {precision}, worst model", worst, 1.0))
        for peer in group[0].runtimes:
            if peer not in ("vkc", "ncnn", "cpu") and (mean := mean_ratio(group, peer)):
                found.append(
                    Target(f"{peer} ÷ vkc in {precision}, geometric mean", mean, "above 1.0", mean > 1)
                )
    return found


def one_line(row: Row) -> str:
    times = (f"{name} {rounded(entry.ms) if entry.ms else 'failed'}" for name, entry in row.runtimes.items())
    return f"{row.model} {row.precision}: {', '.join(times)}"


def time_cell(row: Row, runtime: str) -> str:
    ms, ratio = row.runtimes[runtime].ms, row.ratio(runtime)
    if ms is None:
        return "-"
    return rounded(ms) + (f" ({ratio:.2f}×)" if ratio and runtime != "vkc" else "")


def times_table(rows: list[Row], peaks: dict[str, float]) -> str:
    """A peer that runs nothing gets no column."""
    peers = [peer for peer in list(rows[0].runtimes)[1:] if any(row.runtimes[peer].ms for row in rows)]
    lines: list[list[str]] = []
    for precision, group in by_precision(rows).items():
        for row in group:
            share = row.share_of(peaks)
            ours = [time_cell(row, "vkc"), f"{share:.0%}" if share else "-"]
            lines.append([row.model, precision, *ours, *(time_cell(row, peer) for peer in peers)])
        means = [f"**{mean:.2f}×**" if (mean := mean_ratio(group, peer)) else "-" for peer in peers]
        lines.append(["**geometric mean**", precision, "", "", *means])
    return harness.markdown(["model", "precision", "vkc", "of the limit", *peers], lines)


def peaks_line(peaks: dict[str, float]) -> str:
    arithmetic = [f"{rounded(peak)} GFLOP/s in {name}" for name, peak in peaks.items() if name != "copy"]
    return f"The driver's peaks: {', '.join(arithmetic)}, and {rounded(peaks['copy'])} GB/s in a copy.\n"


def remarks(rows: list[Row]) -> str:
    """One line for each thing to be said of a runtime, with the models that it is true of."""
    cases = defaultdict(list)
    for row in rows:
        for runtime, entry in row.runtimes.items():
            if entry.failure:
                cases[f"{runtime} cannot run", entry.failure].append(f"{row.model} {row.precision}")
            elif entry.note:
                cases[f"{runtime} on", entry.note].append(f"{row.model} {row.precision}")
    for model, changes in {row.model: row.ncnn_changes for row in rows}.items():
        for change in changes:
            cases["ncnn's form of", change].append(model)
    return "".join(
        f"- {subject} {', '.join(models) if len(models) < len(rows) else 'any model'}: {text}\n"
        for (subject, text), models in sorted(cases.items())
    )


def markdown(
    rows: list[Row],
    found: list[Target],
    peaks: dict[str, float],
    device: dict[str, str],
    args: argparse.Namespace,
) -> str:
    versions = {
        f"{name} {entry.version}" for row in rows for name, entry in row.runtimes.items() if entry.version
    }
    heading = [f"{device['name']}, {device['driver']}", *sorted(versions)]
    heading += [f"vkc with the {args.defaults} defaults"] if args.defaults else []
    return "\n".join(
        [
            f"{'; '.join(heading)}. Medians of {args.rounds} turns in ms, and each peer's time ÷ vkc's.\n",
            times_table(rows, peaks),
            peaks_line(peaks),
            harness.targets_table(found),
            remarks(rows),
        ]
    )
