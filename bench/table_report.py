"""The table's figures, its targets, and its Markdown."""

import argparse
import statistics
from collections import defaultdict
from dataclasses import dataclass

import harness
from harness import rounded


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


@dataclass
class Target:
    measure: str
    found: float | None
    target: str
    met: bool


def mean_ratio(rows: list[Row], peer: str) -> float | None:
    ratios = [ratio for row in rows if (ratio := row.ratio(peer))]
    return statistics.geometric_mean(ratios) if ratios else None


def by_precision(rows: list[Row]) -> dict[str, list[Row]]:
    return {row.precision: [other for other in rows if other.precision == row.precision] for row in rows}


def at_least(measure: str, found: float | None, least: float) -> Target:
    return Target(measure, found, f"at least {least}", found is not None and found >= least)


def targets(rows: list[Row], device: dict[str, str], defaults: str | None) -> list[Target]:
    software = device["kind"] == "software"
    failed = sum(row.runtimes["vkc"].ms is None for row in rows)
    found = [Target("models that vkc fails", failed, "none", failed == 0)]
    for precision, group in by_precision(rows).items():
        if "ncnn" in group[0].runtimes:
            least = 1.0 if defaults else 2.0 if software else 1.5
            found.append(
                at_least(f"ncnn ÷ vkc in {precision}, geometric mean", mean_ratio(group, "ncnn"), least)
            )
            if software and not defaults:
                worst = min((ratio for row in group if (ratio := row.ratio("ncnn"))), default=None)
                found.append(at_least(f"ncnn ÷ vkc in {precision}, worst model", worst, 1.0))
    return found


def one_line(row: Row) -> str:
    times = (f"{name} {rounded(entry.ms) if entry.ms else 'failed'}" for name, entry in row.runtimes.items())
    return f"{row.model} {row.precision}: {', '.join(times)}"


def time_cell(row: Row, runtime: str) -> str:
    ms, ratio = row.runtimes[runtime].ms, row.ratio(runtime)
    if ms is None:
        return "-"
    return rounded(ms) + (f" ({ratio:.2f}×)" if ratio and runtime != "vkc" else "")


def times_table(rows: list[Row]) -> str:
    runtimes = list(rows[0].runtimes)
    lines: list[list[str]] = []
    for precision, group in by_precision(rows).items():
        lines += [[row.model, precision, *(time_cell(row, runtime) for runtime in runtimes)] for row in group]
        means = [mean_ratio(group, peer) for peer in runtimes[1:]]
        lines.append(
            ["**geometric mean**", precision, "", *(f"**{mean:.2f}×**" if mean else "-" for mean in means)]
        )
    return harness.markdown(["model", "precision", *runtimes], lines)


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
        f"- {subject} {', '.join(models)}: {text}\n" for (subject, text), models in sorted(cases.items())
    )


def markdown(rows: list[Row], found: list[Target], device: dict[str, str], args: argparse.Namespace) -> str:
    versions = {
        f"{name} {entry.version}" for row in rows for name, entry in row.runtimes.items() if entry.version
    }
    heading = [f"{device['name']}, {device['driver']}", *sorted(versions)]
    heading += [f"vkc with the {args.defaults} defaults"] if args.defaults else []
    target_lines = [
        [
            target.measure,
            "-" if target.found is None else f"{target.found:.3g}",
            target.target,
            harness.verdict(target.met),
        ]
        for target in found
    ]
    return "\n".join(
        [
            f"{'; '.join(heading)}. Medians of {args.rounds} turns in ms, and each peer's time ÷ vkc's.\n",
            times_table(rows),
            harness.markdown(["measure", "found", "target", ""], target_lines),
            remarks(rows),
        ]
    )
