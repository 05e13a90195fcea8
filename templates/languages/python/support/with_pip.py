"""Installs the dependencies of a project that has no lock file, as pip would."""

import json
import re
from pathlib import Path

import building
import choosing
import declared
import plan
from choosing import Optional
from installer import Installer, site_of
from places import PROJECT
from sources import package_of


def plan_for(project: declared.Declared, lists: list[Optional], more: list[str]) -> plan.Plan:
    """`more` are lines to install beside the project and those lists of its."""
    wanted, lines = [*project.required, *more], []
    extras: set[str] = set()
    for key in lists:
        own = f".[{key.name}]"
        wanted += [own] if key.kind == "extra" else choosing.without_tooling(key, project.lists.get(key, []))
    is_built = building.needs_build()
    # This grows as it is read, since an extra may name others.
    for line in wanted:
        is_itself = re.fullmatch(rf"(-e\s*)?(\.|{re.escape(str(PROJECT))})/?(\[.*\])?", line)
        if is_itself or (project.name and package_of(line) == project.name and "/" not in line):
            for name in sorted({*re.findall(r"[\w.-]+", line.partition("[")[2].partition("]")[0])} - extras):
                key = Optional("extra", name)
                listed = project.lists.get(key, [])
                extras.add(name)
                wanted += choosing.without_tooling(key, listed)
        else:
            lines.append(line.strip())
    found = plan.of(project, lines)
    if is_built:
        # Only the build knows what an extra holds that is not spelt out.
        found.folders.setdefault(PROJECT, set()).update(
            it for it in extras if not project.lists.get(Optional("extra", it))
        )
    return found


def editable_in(venv: Path) -> list[str]:
    return [
        package_of(path.parent.name.partition("-")[0])
        for path in site_of(venv).glob("*.dist-info/direct_url.json")
        if json.loads(path.read_text("utf-8")).get("dir_info", {}).get("editable")
    ]


def install(installer: Installer, wanted: plan.Plan, tools: list[str]) -> list[Path]:
    """Leaves out the packages in the repository's own folders, and returns those folders."""
    # Only a build can tell all that a package requires.
    editable = [
        f"-e {folder.as_uri()}{f'[{names}]' if (names := ','.join(sorted(extras))) else ''}"
        for folder, extras in wanted.folders.items()
    ]
    installer.install([*wanted.requirements, *editable, *tools], wanted.constraints)
    installer.uninstall(editable_in(installer.venv))
    return list(wanted.folders)
