"""Models and profiles for `vkc inspect --html`."""

import json
import re
from pathlib import Path

import numpy as np

from driving import node, save_model, vkc

MARKUP = "</script><img src=x onerror=alert(1)><!--&amp;"


def save_residual_blocks(count):
    """Each is three dispatches, whose last also reads the block's input. Names hold markup."""
    nodes, x = [], MARKUP
    for i in range(count):
        nodes += [
            node("Conv", [x, "dense"], [f"a{i}"], f"expand{i}{MARKUP}"),
            node("MaxPool", [f"a{i}"], [f"b{i}"], f"pool{i}", kernel_shape=[3, 3], pads=[1] * 4),
            node("Conv", [f"b{i}", "dense"], [f"c{i}"], f"project{i}"),
            node("Add", [f"c{i}", x], [x := f"d{i}"], f"add{i}"),
        ]
    save_model(nodes, {MARKUP: [1, 8, 32, 32]}, [x], dense=np.full((8, 8, 1, 1), 0.01, np.float32))


def data_of(page="page.html"):
    (text,) = re.findall(r'<script id="plan" type="application/json">(.*?)</script>', Path(page).read_text())
    return json.loads(text)


def save_profile(time_of):
    """As `vkc bench` would write it, had dispatch i taken time_of(i)."""
    vkc("inspect", "model.onnx", "--html", "page.html")
    rows = [{"label": row["label"], "median_ms": time_of(i)} for i, row in enumerate(data_of()["dispatches"])]
    profile = {"device": MARKUP, "precision": "fp32", "profile": rows}
    Path("profile.json").write_text(json.dumps(profile))
    return profile
