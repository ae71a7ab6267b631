"""The public builder can express whatever the importer can, and docs/builder.md says how."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def public_functions():
    headers = (ROOT / "compiler" / "include" / "vkc").rglob("*.h")
    declaration = re.compile(r"^ *[\w:<>]+ (\w+|operator\S)\(", re.MULTILINE)
    return {name for header in headers for name in declaration.findall(header.read_text())}


def renamed_operators():
    table = (ROOT / "docs" / "builder.md").read_text().split("| operator | function |\n| --- | --- |\n")[1]
    rows = [line[2:].split(" | ") for line in table.replace("\\|", "|").splitlines()]
    return {
        operator: re.findall("`(.+?)`", names) for listed, names in rows for operator in listed.split(", ")
    }


def test_each_operator_has_a_public_function():
    operators = re.findall(r"^\| (\w+) \| \d+", (ROOT / "docs" / "operators.md").read_text(), re.MULTILINE)
    renamed = renamed_operators()
    assert set(renamed) < set(operators)
    functions = public_functions()
    for operator in operators:
        snake_case = re.sub("(?<=[a-z])(?=[A-Z])", "_", operator).lower()
        assert set(renamed.get(operator, [snake_case])) <= functions, operator


def test_the_importer_adds_no_primitive_by_itself():
    sources = list((ROOT / "onnx" / "operators").glob("*.cpp"))
    assert sources
    assert [source.name for source in sources if re.search(r"\bapply\(", source.read_text())] == []
