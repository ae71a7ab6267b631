"""The public declarations of a C or C++ header, one a line, whatever its comments and formatting.

Fields and enumerators have their position, since callers' initialisers and binaries depend on it.
"""

import re
from collections import deque
from collections.abc import Iterator
from itertools import pairwise

TOKEN = re.compile(
    r'//.*|/\*[\s\S]*?\*/|^\s*#(?:.*\\\n)*.*|"(?:\\.|[^"\\])*"|[\w.]+|::|[^\s\w]', re.MULTILINE
)
CLOSERS = {"(": ")", "[": "]", "{": "}"}
TYPE_HEAD = re.compile(
    r"(?:^|\s|>)(enum class|enum|class|struct|union)\b ?(?:\[\[\w+\]\] ?)?(\w*)"
    r"(?:<\w+>)?(?: final)?(?::[^(=]*)?$"
)
C_LINKAGE = ("VKC_C_BEGIN", "VKC_C_END")
Tokens = deque[str]


def text_of(words: list[str]) -> str:
    return re.sub(r"(?<![\w,]) | (?!\w)", "", " ".join(words))


def bracketed(opener: str, tokens: Tokens) -> list[str]:
    words = [opener]
    while (word := tokens.popleft()) != CLOSERS[opener]:
        words += bracketed(word, tokens) if word in CLOSERS else [word]
    return [*words, word]


def split_at_commas(words: list[str]) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    depth = 0
    for word in words:
        depth += (word in "([{<") - (word in ")]}>")
        if word == "," and depth == 0:
            parts.append([])
        else:
            parts[-1].append(word)
    return [part for part in parts if part]


def is_function(words: list[str]) -> bool:
    """A parenthesis counts unless it is in a type, as in a std::function or a pointer, or in a default."""
    depth = 0
    for word, following in pairwise([*words, ""]):
        depth += (word == "<") - (word == ">")
        if word == "operator" or (depth == 0 and word in "(="):
            return word != "=" and (word == "operator" or following != "*")
    return False


def next_head(tokens: Tokens) -> tuple[list[str], str]:
    """The words up to a semicolon, a label or a body, and which of `;`, `:` and `{` ended them."""
    words: list[str] = []
    while True:
        word = tokens.popleft()
        is_label = word == ":" and words in (["public"], ["private"], ["protected"])
        opens_scope = "namespace" in words or words[:1] == ["extern"] or TYPE_HEAD.search(text_of(words))
        if word == ";" or is_label or (word == "{" and (opens_scope or is_function(words))):
            return words, word
        words += bracketed(word, tokens) if word in CLOSERS else [word]


def without_initialisers(function: list[str]) -> list[str]:
    ends = [i for i, word in enumerate(function) if word == ":" and function[i - 1] in (")", "noexcept")]
    return function[: ends[0]] if ends else function


def scope_lines(tokens: Tokens, scope: str, is_type: bool = False, is_public: bool = True) -> Iterator[str]:
    fields = 0
    while tokens and tokens[0] != "}":
        words, end = next_head(tokens)
        lines = [f"{scope}: {text_of(words)}"]
        if end == ":":
            is_public, lines = words == ["public"], []
        elif end == "{" and is_function(words) and not TYPE_HEAD.search(text_of(words)):
            bracketed("{", tokens)
            lines = [f"{scope}: {text_of(without_initialisers(words))}"]
        elif end == "{":
            lines = list(nested_lines(words, tokens, scope))
        elif not words or (words[-2:-1] in (["class"], ["struct"]) and "typedef" not in words):
            lines = []  # A forward declaration or a friend.
        elif is_type and not is_function(words) and not {"using", "static", "typedef"} & {*words}:
            lines = [f"{scope}: field {fields}: {text_of(words)}"]
            fields += len(split_at_commas(words))
        yield from lines if is_public else []
    if tokens:
        tokens.popleft()


def nested_lines(head: list[str], tokens: Tokens, scope: str) -> Iterator[str]:
    found = TYPE_HEAD.search(text_of(head))
    if found is None:
        names = "".join(head[head.index("namespace") + 1 :]) if "namespace" in head else ""
        lines = list(scope_lines(tokens, f"{scope}::{names}".strip(":")))
        yield from [] if names == "detail" else lines
        return
    yield f"{scope}: {text_of(head)}"
    # An unnamed type is known by the name of its typedef.
    body = bracketed("{", tokens)[1:-1]
    inner = f"{scope}::{found[2] or tokens[0]}".strip(":;")
    if found[1].startswith("enum"):
        yield from (f"{inner}: value {i}: {text_of(part)}" for i, part in enumerate(split_at_commas(body)))
    else:
        yield from scope_lines(deque(body), inner, is_type=True, is_public=found[1] != "class")


def declarations(header: str) -> list[str]:
    words = [word.strip() for word in TOKEN.findall(header)]
    macros = [f"macro {found[1]}" for word in words if (found := re.match(r"#\s*define (\w+)", word))]
    code = deque(word for word in words if not word.startswith(("//", "/*", "#", *C_LINKAGE)))
    return macros + [line.removeprefix(": ") for line in scope_lines(code, "")]
