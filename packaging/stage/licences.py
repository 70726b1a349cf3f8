"""Gathers the licences of the conda packages that the shipped files come from."""

import json
import shutil
import sys
from pathlib import Path

COMPILED_IN = {"cli11", "libboost-headers", "nlohmann_json"}

INTRODUCTION = """\
Relaylens comes with these libraries, as built by conda-forge. Their licences are in the folders beside this
file. They were stripped, and the paths compiled into them were changed; their code was not. To use another
build of one, replace its file in lib/relaylens/lib. The conda-forge package of the name, version and build
given here holds its recipe, with the address of the source and any patches, in info/recipe.

Portions of this software are copyright The FreeType Project (www.freetype.org). All rights reserved.
"""


def packages_in(environment):
    records = (json.loads(file.read_bytes()) for file in sorted(environment.glob("conda-meta/*.json")))
    return {record["name"]: record for record in records}


def texts_of(package, environment):
    """The folder with the package's licence. A few leave that to a package of the same project."""
    if package["name"] in ("libgcc", "libstdcxx"):
        return environment / "share/licenses/libstdc++"
    if package["name"] == "libfreetype6":
        package = packages_in(Path(sys.prefix))["freetype"]
    return Path(package["extracted_package_dir"]) / "info/licenses"


def gather(shipped, environment, folder):
    folder.mkdir(parents=True)
    index = [INTRODUCTION]
    unclaimed = set(map(str, shipped))
    for name, package in packages_in(environment).items():
        if name not in COMPILED_IN and unclaimed.isdisjoint(package["files"]):
            continue
        unclaimed.difference_update(package["files"])
        index.append(f"{name:<20} {package['version']:<9} {package['build']:<19} {package['license']}")
        if package["license"] == "blessing":  # SQLite is in the public domain
            continue
        texts = texts_of(package, environment)
        if not texts.is_dir():
            raise SystemExit(f"dev: the licence of {name} is not in {texts}. If the package cache was cleaned, "
                             f"delete {environment} and {sys.prefix}, and run this again")
        shutil.copytree(texts, folder / name, copy_function=shutil.copyfile)
    if unclaimed:
        raise SystemExit(f"dev: no package, and so no licence, is known for {', '.join(sorted(unclaimed))}")
    (folder / "README").write_text("\n".join(index) + "\n", encoding="utf-8")
