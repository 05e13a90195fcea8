"""Turns a list of requirements into what pip is asked for, with each package from its own source."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import declared
import sources
from markers import holds
from places import PROJECT, ROOT, NotSetUpError
from sources import Local, Remote, Source, Unknown, package_of

# A name with extras, versions and a marker, and nothing that an installer could take for a place or an option.
PLAIN = re.compile(r"\w[\w.-]* *(\[[\w., -]*\])?[\w.*+!<>=~,() ]*(;[\w.*<>=!~()'\" -]*)?")


@dataclass
class Plan:
    requirements: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    # Packages in the project's own folders, with their extras.
    folders: dict[Path, set[str]] = field(default_factory=dict)

    def is_plain(self) -> bool:
        """Whether the usual registry has all of it, so that it can be installed without running anybody's code."""
        lines = [*self.requirements, *self.constraints]
        return not self.folders and all(map(PLAIN.fullmatch, lines))


class Planner:
    def __init__(self, project: declared.Declared) -> None:
        self.plan = Plan()
        self.placed: set[str] = set()
        # A package in one of its folders may depend on the project itself.
        itself: dict[str, Source] = {project.name: Local(PROJECT, ".")} if project.name else {}
        self.sources = {**sources.declared_in(PROJECT, itself), **itself}
        for line in [*project.references, *project.every_line()]:
            if direct := sources.reference(line.removeprefix("-c ").partition(";")[0], PROJECT):
                name, _, source = direct
                if not name and isinstance(source, Local) and source.path.is_dir():
                    name = declared.read(source.path).name
                # What lies outside the project cannot be asked for its name.
                name = name or (package_of(source.path.name) if isinstance(source, Local) else "")
                if name:
                    self.sources.setdefault(name, source)

    def add(self, line: str, folder: Path) -> None:
        """`line` is from one of the manifests in `folder`."""
        if links := re.fullmatch(r"(?:-f|--find-links)[= ]*(.+)", line):
            found = sources.place(links[1], folder)
            self.plan.requirements.append(
                f"-f {found.url if isinstance(found, Remote) else found.checked('').as_uri()}"
            )
            return
        wanted, marker = [*re.split(r";\s|\s;" if "://" in line else ";", line, maxsplit=1), ""][:2]
        bracketed = re.search(r"\[.*?\]", wanted)
        name, extras = "" if line.startswith("-") else package_of(line), bracketed[0] if bracketed else ""
        source = self.sources.get(name)
        if direct := sources.reference(wanted, folder):
            # uv's and Poetry's tables outrank the line.
            name, extras, source = direct[0], direct[1], self.sources.get(direct[0] or "-", direct[2])
        elif re.match(r"-e|--editable", line):
            source = sources.place(re.sub(r"^(-e|--editable)[= ]*|\[.*", "", wanted), folder)
        if source is None:
            # The installer reads the other folders' ordinary requirements for itself.
            self.plan.requirements += [line] if folder == PROJECT else []
        elif holds(marker):
            self.place(name, extras, source)

    def place(self, name: str, extras: str, source: Source) -> None:
        self.placed.add(name)
        if isinstance(source, Unknown):
            raise source.fault
        if isinstance(source, Local) and source.checked(name).is_dir():
            self.add_folder(source.path, set(re.findall(r"[\w.-]+", extras)))
        elif isinstance(source, Local):
            # A wheel's name starts with its package's, which a line must have if it asks for extras.
            name = name or (package_of(source.path.name.split("-")[0]) if source.path.suffix == ".whl" else "")
            self.placed.add(name)
            self.plan.requirements.append(f"{name}{extras} @ {source.path.as_uri()}" if name else source.path.as_uri())
        else:
            self.plan.requirements.append(f"{name}{extras} @ {source.url}" if name else source.url)

    def add_folder(self, folder: Path, extras: set[str]) -> None:
        if folder in self.plan.folders and extras <= self.plan.folders[folder]:
            return
        self.plan.folders.setdefault(folder, set()).update(extras)
        self.placed.add(sources.name_in(folder))
        self.sources = {**sources.declared_in(folder, self.sources), **self.sources}
        for line in sources.pyproject_in(folder).get("build-system", {}).get("requires", []):
            if package_of(line) in self.sources:
                raise NotSetUpError(
                    f"{folder.name} is built with {package_of(line)}, which has a source of its own that Tenon cannot "
                    "give to a build. Set install in .tenon/project.toml."
                )
        for line in declared.needs_of(folder, extras):
            self.add(line, folder)

    def guards(self) -> list[str]:
        """Constraints for the sources that no manifest asked for, in case a package's own metadata does."""
        lines = []
        for name, source in self.sources.items():
            if name and name not in self.placed:
                is_here = isinstance(source, Local) and source.path.is_relative_to(ROOT) and source.path.exists()
                if isinstance(source, Remote):
                    lines.append(f"{name} @ {source.url}")
                elif isinstance(source, Local) and is_here:
                    lines.append(f"{name} @ {source.path.as_uri()}")
                else:
                    # No version satisfies this.
                    lines.append(f"{name}<0,>1")
        return lines


def of(project: declared.Declared, lines: list[str]) -> Plan:
    planner = Planner(project)
    plan = planner.plan
    for line in lines:
        if not line.startswith("-c "):
            planner.add(line, PROJECT)
    plan.requirements = sorted(set(plan.requirements))
    # A constraint can have no extras.
    limits = [re.sub(r"\[.*?\]", "", line.removeprefix("-c ")) for line in lines if line.startswith("-c ")]
    plan.constraints = [line for line in limits if PLAIN.fullmatch(line) and package_of(line) not in planner.placed]
    if not plan.is_plain():
        plan.constraints += planner.guards()
    return plan
