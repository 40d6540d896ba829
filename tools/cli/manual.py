"""Writes the man page, the completion for Bash and docs/commands.md from the command's own help.

Usage: manual.py RVDLA FOLDER
"""

import gzip
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

Table = list[tuple[str, str]]


@dataclass
class Command:
    name: str
    usage: str
    purpose: str
    options: Table  # Each as "-o, --output FILE", with its help.


@dataclass
class Manual:
    version: str
    summary: str
    notes: str
    commands: list[Command]
    tables: dict[str, Table]


def read_options(text: str) -> Table:
    options = []
    for entry in re.split(r"\n(?=  -)", text)[1:]:
        words = re.sub(r"^(-\w) \[ (\S+) \]", r"\1, \2", entry.strip()).split()
        names = 2 if words[0].endswith(",") else 1
        length = names + bool(re.match(r"[A-Z[]|.*\|", words[names]))
        options.append((" ".join(words[:length]), " ".join(words[length:])))
    return [option for option in options if option[0] != "-h, --help"]


def read_manual(program: str) -> Manual:
    def ask(*words: str) -> str:
        return subprocess.run([program, *words], check=True, text=True,
                              stdout=subprocess.PIPE).stdout

    summary, usages, notes, *tables = ask("--help").split("\n\n")
    return Manual(
        ask("--version").strip(), summary.removeprefix("rvdla: "), notes,
        [Command(name, usage, purpose, read_options(ask(name, "--help")))
         for usage, name, purpose in re.findall(r"(rvdla (\w+).*)\n +(.*)", usages)],
        {table.split(":")[0]: re.findall(r"\n  (\S+)  (.*)", table) for table in tables})


def man_page(manual: Manual) -> str:
    def text(words: str) -> str:
        return "\\&" + re.sub("`(.*?)`", r"\\fB\1\\fR", words.replace("-", "\\-"))

    def table(rows: Table) -> list[str]:
        return [f".TP\n.B {text(term)}\n{text(meaning)}" for term, meaning in rows]

    lines = [f'.TH RVDLA 1 "" "{manual.version}"', ".nh", ".ad l", ".SH NAME",
             f"rvdla \\- {manual.summary}", ".SH SYNOPSIS",
             *(f"{text(command.usage)}\n.br" for command in manual.commands),
             ".SH DESCRIPTION", text(manual.notes)]
    for command in manual.commands:
        lines += [f".SS rvdla {command.name}", text(command.purpose), *table(command.options)]
    for title, rows in manual.tables.items():
        lines += [f".SH {title.upper()}", *table(rows)]
    lines += [".SH SEE ALSO", "The manual, in share/doc/rvdla of the same prefix."]
    return "\n".join(lines) + "\n"


def markdown(manual: Manual) -> str:
    def table(heading: str, rows: Table) -> str:
        return "\n".join([f"| {heading} | meaning |", "|---|---|", *(
            "| `{}` | {} |".format(term.replace("|", "\\|"), meaning) for term, meaning in rows)])

    parts = ["# The command line", "<!-- A copy of build/manual/commands.md, which is made from "
             "`rvdla --help`. -->", manual.notes]
    for command in manual.commands:
        parts += [f"## {command.name}", f"```\n{command.usage}\n```", command.purpose]
        own = command.options
        if "(the options of" in command.usage:
            own = [option for option in own if option not in manual.commands[0].options]
        parts.append(table("option", own))
    for title, rows in manual.tables.items():
        parts += [f"## {title}", table(title.lower(), rows)]
    return "\n\n".join(parts) + "\n"


def completion(manual: Manual) -> str:
    cases = []
    for command in manual.commands:
        flags = []
        for term, _ in command.options:
            flag, _, value = term.split(", ")[-1].partition(" ")
            flags.append(flag)
            if "|" in value:
                cases.append(f'    {command.name},{flag},*) words="{value.replace("|", " ")}" ;;')
        cases.append(f'    {command.name},*,-*) words="--help {" ".join(flags)}" ;;')
    return "\n".join([
        "_rvdla() {",
        '  local words=""',
        '  case "${COMP_WORDS[1]},$3,$2" in', *cases, "  esac",
        '  [ "$COMP_CWORD" -gt 1 ] || words="--help --version '
        + " ".join(command.name for command in manual.commands) + '"',
        '  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")',
        "}",
        "complete -o default -F _rvdla rvdla\n"])


def main() -> None:
    manual = read_manual(sys.argv[1])
    folder = Path(sys.argv[2])
    folder.mkdir(exist_ok=True)
    (folder / "rvdla.1.gz").write_bytes(gzip.compress(man_page(manual).encode(), mtime=0))
    (folder / "completion.bash").write_text(completion(manual))
    (folder / "commands.md").write_text(markdown(manual))


if __name__ == "__main__":
    main()
