"""Lays out an installation that works under any prefix: stage PROGRAMS ENVIRONMENT TREE. Run by tools/package.sh."""

import gzip
import sys
import time
from pathlib import Path

import completions
import libraries
import licences
from man_page import man_page
from usage import read_usage

CHECKOUT = Path(__file__).parents[2]

# Nothing goes into share/relaylens: under the prefix ~/.local, that is the user's history.
COPIES = {
    "packaging/desktop/*.desktop": "applications",
    "packaging/desktop/*.metainfo.xml": "metainfo",
    "resources/icons/*.svg": "icons/hicolor/scalable/apps",
    "packaging/systemd/*": "doc/relaylens/packaging/systemd",
    "packaging/prometheus/*": "doc/relaylens/packaging/prometheus",
    "*.md": "doc/relaylens",
    "LICENSE": "doc/relaylens",
    "docs/*.md": "doc/relaylens/docs",
    "docs/images/*": "doc/relaylens/docs/images",
}


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)


def copy_data(share):
    for pattern, folder in COPIES.items():
        for file in CHECKOUT.glob(pattern):
            write(share / folder / file.name, file.read_bytes())


def describe(program, share):
    usage = read_usage(program)
    version = libraries.output_of(program, "--version").split()[-1]
    page = man_page(usage, version, time.strftime("%Y-%m-%d"))
    write(share / f"man/man1/{usage.name}.1.gz", gzip.compress(page.encode(), mtime=0))
    write(share / f"bash-completion/completions/{usage.name}", completions.bash(usage).encode())
    write(share / f"zsh/site-functions/_{usage.name}", completions.zsh(usage).encode())
    write(share / f"fish/vendor_completions.d/{usage.name}.fish", completions.fish(usage).encode())


def refuse_paths(tree, paths):
    for file in filter(Path.is_file, tree.rglob("*")):
        content = file.read_bytes()
        for path in paths:
            if bytes(path) in content:
                raise SystemExit(f"dev: {file} names {path}, which other machines do not have")


def main(built, environment, tree):
    programs = [built / "relaylens", built / "relaylens-gui"]
    shipped = libraries.bundle(programs, environment, tree)
    licences.gather(shipped, environment, tree / "share/doc/relaylens/licenses")
    copy_data(tree / "share")
    for program in programs:
        describe(program, tree / "share")
    refuse_paths(tree, [environment, built.resolve()])


main(*map(Path, sys.argv[1:]))
