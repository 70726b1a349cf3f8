"""Reads the programs' --help, so that the man pages and completions cannot drift from the real options."""

import re
import subprocess
from dataclasses import dataclass, field

HEADING = re.compile(r"(?:[A-Z]+|[A-Z][a-z ]* options):")
DESCRIPTION_COLUMN = 30


@dataclass
class Entry:
    """An option, a positional argument or a command."""

    names: list[str]
    value: str  # as in FILE; empty for a flag
    choices: list[str]
    default: str
    required: bool
    text: str = ""

    @property
    def takes_file(self):
        return self.value in ("FILE", "PATH")

    @property
    def words(self):
        """The values that it accepts, where those are few. A MODE lists them in its first sentence."""
        return re.findall(r"[A-Z_]{3,}", self.text.split(".")[0]) if self.value == "MODE" else self.choices

    @property
    def summary(self):
        return re.split(r"[.;] |, as in | \(", self.text)[0] or f"One of {', '.join(self.choices)}"


@dataclass
class Usage:
    name: str  # as in "relaylens status"
    summary: str
    synopsis: str
    sections: dict[str, list[Entry]] = field(default_factory=dict)
    footer: list[str] = field(default_factory=list)
    commands: list["Usage"] = field(default_factory=list)

    @property
    def word(self):
        return self.name.split()[-1]

    @property
    def options(self):
        return [entry for entries in self.sections.values() for entry in entries if entry.names[0][0] == "-"]

    @property
    def takes_files(self):
        return "SOURCE" in self.synopsis


def parse_entry(line):
    has_text = line[DESCRIPTION_COLUMN - 1 : DESCRIPTION_COLUMN] == " " and not line.endswith(" ")
    head, text = (line[:DESCRIPTION_COLUMN], line[DESCRIPTION_COLUMN:]) if has_text else (line, "")
    parts = re.fullmatch(
        r" +(?P<names>(?:-[\w?], +)?[-\w]+) *(?P<value>[^ :]*?)(?::\{(?P<choices>.*)\}|:\S.*?)?(?: \[(?P<default>.*)\])?"
        r"(?: +(?:\.\.\.|(?P<required>REQUIRED)|(?:Excludes|Needs):.*))* *",
        head,
    )
    if not parts:
        raise SystemExit(f"dev: cannot read this line of --help: {line}")
    choices = parts["choices"].split(",") if parts["choices"] else []
    return Entry(re.split(", +", parts["names"]), "|".join(choices) or parts["value"], choices,
                 parts["default"] or "", bool(parts["required"]), text.strip())


def read_usage(program, *command):
    printed = subprocess.run([program, *command, "--help"], check=True, stdout=subprocess.PIPE, encoding="utf-8")
    summary, synopsis, *blocks = re.split(r"\n\n+", printed.stdout.strip("\n"))
    usage = Usage(" ".join([program.name, *command]), " ".join(summary.split()), synopsis)
    for block in blocks:
        heading, *lines = block.split("\n")
        if not HEADING.fullmatch(heading):
            usage.footer += [heading, *lines]
            continue
        entries = usage.sections[heading.rstrip(":").capitalize()] = []
        for line in filter(str.strip, lines):
            if line.startswith(" " * DESCRIPTION_COLUMN):
                entries[-1].text = f"{entries[-1].text} {line.strip()}".strip()
            else:
                entries.append(parse_entry(line))
    usage.commands = [read_usage(program, entry.names[0]) for entry in usage.sections.pop("Subcommands", [])]
    return usage
