"""The code of docs/c.md runs, and the names in docs/migrating.md exist."""

import re
from pathlib import Path

import numpy as np
from c_library import LIBRARIES, array_of, c, core, image, invoke, model_of, run_on_cpu, tensor
from headers import INCLUDE, ROOT, ffi
from numpy.testing import assert_array_equal
from programs import run, save_networks

from code_blocks import code_of
from driving import normal


def test_the_c_code_runs(device):
    code = code_of("c.md", "c")
    Path("manual.c").write_text(code)
    run(
        "cc",
        "-std=c99",
        "-Wall",
        "-Werror",
        "-shared",
        "-fPIC",
        "-I",
        INCLUDE,
        "manual.c",
        LIBRARIES[0],
        "-o",
        "manual.so",
    )
    ffi.cdef("".join(f"{head};" for head in re.findall(r"^(vkc_.*\)) \{$", code, re.M)))
    manual = ffi.dlopen("./manual.so")

    save_networks()
    red_and_blue = np.uint8([[[255, 0, 0, 255], [0, 0, 255, 255]]])
    mask = ffi.gc(manual.segment(b"mask.vkc", red_and_blue.tobytes(), 2, 1), core.vkc_release)
    assert array_of(mask).tolist() == [[0, 2]]

    x = normal(2, 5)
    model = invoke(manual.with_threshold, [model_of(lambda b, x: c.unary(b, c.NEG, x), x)])
    assert_array_equal(run_on_cpu(model, {"0": x})[0], -x > 0.5)

    logits, classes = c.device_upload(device, tensor(x)), c.device_zeros(device, c.I32, [2], 1)
    readback = invoke(manual.start_classifying, [c.eager_create(device, 0), logits, classes])
    assert_array_equal(array_of(c.readback_get(readback)), x.argmax(1))

    scheduler = c.scheduler_create(device, None)
    stream = c.stream_create(c.model_load("mask.vkc", None), scheduler, None)
    for _ in range(1000):
        if result := invoke(manual.each_frame, [scheduler, stream, image(red_and_blue)]):
            break
        c.scheduler_wait(scheduler)
    assert array_of(c.result_read(result, "mask")).tolist() == [[0, 2]]


def test_the_table_for_newcomers_names_only_what_vkc_has():
    rows = [
        line.split("|")[4:6]
        for line in (ROOT / "docs" / "migrating.md").read_text().splitlines()
        if "|" in line
    ]
    for column, pattern in enumerate(["bindings/csharp/*.cs", "*/include/vkc/**/*.h"]):
        files = [set(re.findall(r"\w+", path.read_text())) for path in ROOT.glob(pattern)]
        names = re.findall(r"`(.+?)`", "".join(row[column] for row in rows))
        assert len(names) > 30
        assert [
            name for name in names if not any(set(re.findall(r"\w+", name)) <= words for words in files)
        ] == []
