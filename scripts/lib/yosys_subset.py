"""Rewrites the SystemVerilog that the RTL uses, and that Debian's Yosys 0.23 cannot read.

    import p::*;              each name from p becomes p::name
    x inside {A, B}           (x == A || x == B)
    '{low: a, high: b}        {4'(b), 8'(a)}, as the struct with those fields lays them out
    array[i].field            array[i][11:8]
    state_e'(x)               (x)
    return x;                 function_name = x;

Anything else is left as it is, so Yosys refuses what it does not know. Line numbers are kept.
"""

import re
from collections.abc import Iterator

Fields = dict[str, int]  # Their widths, with the most significant field first.


def without_comments(text: str) -> str:
    return re.sub(r"//.*", "", text)


def only_newlines(text: str) -> str:
    return "\n" * text.count("\n")


def split_at_commas(text: str) -> Iterator[str]:
    """Commas within brackets do not count."""
    depth = start = 0
    for at, letter in enumerate(text):
        if letter in "([{":
            depth += 1
        elif letter in ")]}":
            depth -= 1
        elif letter == "," and depth == 0:
            yield text[start:at]
            start = at + 1
    yield text[start:]


def structs_in(text: str) -> dict[str, Fields]:
    widths = {"logic": 1}
    for top, name in re.findall(r"typedef enum logic *(?:\[(\d+):0\])? *{[^}]*} *(\w+);", text):
        widths[name] = int(top or 0) + 1
    structs = {}
    for body, name in re.findall(r"typedef struct packed {([^}]*)} *(\w+);", text):
        members = re.findall(r"(\w+) *(?:\[ *(\d+):0\])? +(\w+);", body)
        # One with a width that is not a number is left out, and so cannot be rewritten.
        if len(members) == body.count(";") and all(kind in widths for kind, _, _ in members):
            structs[name] = {field: widths[kind] * (int(top or 0) + 1)
                             for kind, top, field in members}
            widths[name] = sum(structs[name].values())
    return structs


def rewrite_patterns(text: str, structs: dict[str, Fields]) -> str:
    def concatenation(match: re.Match[str]) -> str:
        items = (item.split(":", 1) for item in split_at_commas(match[1]))
        values = {field.strip(): " ".join(value.split()) for field, value in items}
        layouts = [fields for fields in structs.values() if fields.keys() == values.keys()]
        if len(layouts) != 1:
            return match[0]
        parts = ", ".join(f"{width}'({values[field]})" for field, width in layouts[0].items())
        return f"{{{parts}}}{only_newlines(match[0])}"

    return re.sub(r"'{(\s*\w+:[^;]*)}(?=;)", concatenation, text)


def rewrite_arrays(text: str, structs: dict[str, Fields]) -> str:
    for kind, fields in structs.items():
        for names in re.findall(rf"\b{kind} +(\w+ *\[.*);", text):
            low = sum(fields.values())
            text = text.replace(f"{kind} {names};", f"logic [{low - 1}:0] {names};")
            arrays = "|".join(re.findall(r"(\w+) *\[", names))
            for field, width in fields.items():
                low -= width
                text = re.sub(rf"\b((?:{arrays})\[[^]]*\])\.{field}\b",
                              rf"\1[{low + width - 1}:{low}]", text)
    return text


def rewrite_inside(text: str) -> str:
    def comparisons(match: re.Match[str]) -> str:
        tests = [f"{match[1]} == {item}" for item in split_at_commas(match[2])]
        return f"({' || '.join(tests)})"

    return re.sub(r"([\w.]+(?:\[[^]]*\])?) inside\s*{([\w\s,']*)}", comparisons, text)


def rewrite_returns(text: str) -> str:
    """Only a return that ends its function."""
    return re.sub(r"(?s)(function [^(]*?(\w+)\((?:(?!endfunction).)*)return ([^;]*;\s*endfunction)",
                  r"\1\2 = \3", text)


def qualify(text: str, name: str, package: str) -> str:
    declared = set(re.findall(r"} *(\w+);", package))
    for listing in re.findall(r"typedef enum[^{]*{([^}]*)}|localparam([^;]*);", package):
        declared |= set(re.findall(r"\b[A-Z]\w*", "".join(listing)))
    # A dot comes before the name of a port, a parameter or a field.
    return re.sub(rf"(?<![\w.:])({'|'.join(sorted(declared))})\b", rf"{name}::\1", text)


def for_yosys(source: str, packages: dict[str, str]) -> str:
    """`packages` has the text of each, by its name."""
    text = without_comments(source)
    imported = {name: without_comments(packages[name])
                for name in re.findall(r"\bimport (\w+)::\*;", text)}
    structs = structs_in("".join(imported.values()) + text)
    text = re.sub(r"\bimport \w+::\*;", "", text)
    text = re.sub(r"\b\w+_e'\(", "(", text)
    text = rewrite_returns(rewrite_inside(text))
    text = rewrite_arrays(rewrite_patterns(text, structs), structs)
    for name, package in imported.items():
        text = qualify(text, name, package)
    return text
