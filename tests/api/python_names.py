"""The public names of a Python package, read from its source, with a line for each parameter and field."""

import ast
from collections.abc import Iterator
from pathlib import Path


def parameter_lines(name: str, parameters: ast.arguments) -> Iterator[str]:
    positional = parameters.posonlyargs + parameters.args
    defaults = [*[None] * (len(positional) - len(parameters.defaults)), *parameters.defaults]
    rows = zip(positional + parameters.kwonlyargs, defaults + parameters.kw_defaults, strict=True)
    for position, (parameter, default) in enumerate(rows):
        place = f"parameter {position}" if position < len(positional) else "keyword"
        yield f"{name} {place}: {parameter.arg}" + (f" = {ast.unparse(default)}" if default else "")


def is_public(name: str) -> bool:
    return not name.startswith("_") or name.endswith("__")


def member_lines(name: str, body: list[ast.stmt]) -> Iterator[str]:
    fields = [ast.unparse(member.target) for member in body if isinstance(member, ast.AnnAssign)]
    yield from (f"{name} field {position}: {field}" for position, field in enumerate(fields))
    for member in body:
        if isinstance(member, ast.FunctionDef) and is_public(member.name):
            yield from parameter_lines(f"{name}.{member.name}", member.args)
        for node in ast.walk(member):
            match node:
                case ast.Attribute(ast.Name("self"), attribute, ast.Store()) if is_public(attribute):
                    yield f"{name}.{attribute}"
                case ast.Name(attribute, ast.Store()) if isinstance(member, ast.Assign):
                    yield f"{name}.{attribute}"


def module_lines(prefix: str, source: str, names: list[str]) -> Iterator[str]:
    """The name "*" stands for those in `__all__`."""
    body = ast.parse(source).body
    for statement in body:
        match statement:
            case ast.Assign([ast.Name("__all__")], listed) if names == ["*"]:
                names = ast.literal_eval(listed)
    yield from (f"{prefix}.{name}" for name in names)
    for statement in body:
        if isinstance(statement, ast.FunctionDef) and statement.name in names:
            yield from parameter_lines(f"{prefix}.{statement.name}", statement.args)
        elif isinstance(statement, ast.ClassDef) and statement.name in names:
            yield from member_lines(f"{prefix}.{statement.name}", statement.body)


def public_lines(package: Path) -> Iterator[str]:
    for statement in ast.parse((package / "__init__.py").read_text()).body:
        if isinstance(statement, ast.ImportFrom) and (module := str(statement.module).partition(".")[2]):
            (file,) = package.glob(f"{module}.py*")
            yield from module_lines(package.name, file.read_text(), [alias.name for alias in statement.names])
    for file in sorted(package.glob("[!_]*.py")):
        yield from module_lines(f"{package.name}.{file.stem}", file.read_text(), ["*"])
