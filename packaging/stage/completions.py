"""Writes a program's completion for bash, zsh and fish."""

import re
from shlex import quote


def plain_names(option):
    """Without -?, which shells take for a pattern."""
    return [name for name in option.names if name != "-?"]


def bash(program):
    def function_body(usage):
        lines = ["case $prev in"]
        for option in usage.options:
            if option.takes_file:
                lines.append(f"{'|'.join(option.names)}) compopt -o default; return ;;")
            elif option.value:
                lines.append(f"{'|'.join(option.names)}) words={quote(' '.join(option.words))} ;;")
        names = " ".join(option.names[-1] for option in usage.options)
        others = f"words={quote(' '.join(command.word for command in usage.commands))}"
        if usage.takes_files:
            others = "compopt -o default"
        return [*lines, f"*) if [[ $cur == -* ]]; then words={quote(names)}; else {others}; fi ;;", "esac"]

    function = "_" + program.name.replace("-", "_")
    lines = [
        "local cur=$2 prev=$3 words=",
        "[[ $prev != = ]] || prev=${COMP_WORDS[COMP_CWORD - 2]}",
        "[[ ${COMP_WORDS[COMP_CWORD]} != = ]] || cur=",
        'case "$((COMP_CWORD > 1)) ${COMP_WORDS[1]}" in',
    ]
    for pattern, usage in [*((f"'1 {command.word}'", command) for command in program.commands), ("*", program)]:
        lines += [f"{pattern})", *(f"  {line}" for line in function_body(usage)), "  ;;"]
    lines += ["esac", 'mapfile -t COMPREPLY < <(compgen -W "$words" -- "$cur")']
    body = "".join(f"  {line}\n" for line in lines)
    return f"{function}() {{\n{body}}}\ncomplete -F {function} {program.name}\n"


def zsh(program):
    def arguments(usage):
        specs = []
        for option in usage.options:
            text = re.sub(r"[][:\\]", r"\\\g<0>", option.summary)
            action = "_files" if option.takes_file else f"({' '.join(option.words)})" if option.words else " "
            for name in plain_names(option):
                joint = "=" if name.startswith("--") else "+"
                specs.append(f"*{name}{joint}[{text}]:{option.value}:{action}" if option.value else f"{name}[{text}]")
        if usage.takes_files:
            specs.append("*:source:_files")
        elif "SERVER" in usage.synopsis:
            specs.append("*:server:_hosts")
        return " \\\n    ".join(["_arguments", *map(quote, specs)])

    if not program.commands:
        return f"#compdef {program.name}\n{arguments(program)}\n"
    commands = " ".join(quote(f"{command.word}:{command.summary}") for command in program.commands)
    cases = "".join(f"{command.word})\n  {arguments(command)}\n  ;;\n" for command in program.commands)
    return f"""#compdef {program.name}
if ((CURRENT == 2)); then
  local -a commands=({commands})
  _describe command commands || {arguments(program)}
  return
fi
shift words
((CURRENT--))
case $words[1] in
{cases}esac
"""


def fish(program):
    def completions(usage, condition):
        start = f"complete -c {program.name}" + (f" -n {quote(condition)}" if condition else "")
        lines = [] if usage.takes_files else [f"{start} -f"]
        lines += [f"{start} -a {command.word} -d {quote(command.summary)}" for command in usage.commands]
        for option in usage.options:
            names = " ".join(f"-l {name[2:]}" if name[1] == "-" else f"-s {name[1:]}" for name in plain_names(option))
            value = " -rF" if option.takes_file else f" -xa {quote(' '.join(option.words))}" if option.value else ""
            lines.append(f"{start} {names}{value} -d {quote(option.summary)}")
        return lines

    lines = completions(program, "__fish_use_subcommand" if program.commands else "")
    for command in program.commands:
        lines += completions(command, f"__fish_seen_subcommand_from {command.word}")
    return "\n".join(lines) + "\n"
