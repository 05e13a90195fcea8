"""Installs what a project's tests need, with the project's own tool, and records how those tests are run.

Dependencies go into a cached environment. Projects that need only wheels from the registry share those.
"""

import configparser
import contextlib
import itertools
import json
import re
import shutil
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
import building
import choosing
import declared
import locking
import package
import places
import plan
import pythons
import style_tools
import tasks
import tox_settings
import with_pip
import with_poetry
import with_uv
from choosing import Lists, Optional
from installer import Installer, packages_in, tool
from places import OUT, PROJECT, ROOT, SCRATCH, NotSetUpError, cached, digest
from sources import ARCHIVES, declared_in, package_of, pyproject_in, text_of

# Projects often pass the options of these plugins, and leave installing them to the reader.
PLUGINS = {"pytest-cov": r"--cov\b", "pytest-xdist": r"-n[ =]?auto\b|--numprocesses", "pytest-timeout": r"--timeout\b"}
MANIFEST = re.compile(
    r"(^|/)(pyproject\.toml|setup\.(py|cfg)|(uv|poetry)\.(lock|toml)|tox\.(ini|toml)|toxfile\.py|Pipfile|pixi\.toml)$"
    r"|(requirements|constraints).*\.(txt|in)$"
)


@dataclass
class Recipe:
    """How to fill an environment."""

    # With the manifests, this decides what it will hold.
    facts: object
    # Returns the folders whose packages remain to be built.
    fill: Callable[[Installer], list[Path]]
    # Whether it takes only wheels from the registry, and so runs nobody's code.
    is_plain: bool = False
    uv: Callable[[], str | None] = lambda: None
    # The same, held to the versions in requirements.lock.
    pinned: "Recipe | None" = None


def tools_for(project: declared.Declared) -> list[str]:
    """What the steps `test` and `lint` need, whether or not the project lists it."""
    options = str(pyproject_in(PROJECT).get("tool", {}).get("pytest")) + str(tasks.read().commands)
    options += "".join(text_of(PROJECT / name) for name in ("pytest.ini", "setup.cfg"))
    plugins = [name for name, option in PLUGINS.items() if re.search(option, options)]
    return [name for name in ("pytest", "ruff", *plugins) if name != project.name]


def with_pip_recipe(project: declared.Declared, tox: tox_settings.Environment | None, pins: list[str]) -> Recipe:
    if tox and (tox.requirements or tox.lists):
        lists, more = tox.lists, tox.requirements
    else:
        more = list(declared.requirements_file(PROJECT / "requirements.txt"))
        lists = choosing.chosen(project.lists, [*project.required, *more])
    wanted = with_pip.plan_for(project, lists, more)
    wanted.constraints += pins
    tools = [name for name in tools_for(project) if name not in map(package_of, wanted.requirements)]
    folders = [(folder, sorted(extras)) for folder, extras in wanted.folders.items()]
    facts = (wanted.requirements, wanted.constraints, folders, tools)
    return Recipe(facts, lambda installer: with_pip.install(installer, wanted, tools), wanted.is_plain())


def locked_recipe(
    project: declared.Declared,
    tox: tox_settings.Environment | None,
    available: Lists,
    install: Callable[[Installer, list[Optional]], list[Path]],
) -> Recipe:
    lists = [key for key in tox.lists if key in available] if tox else []
    lists = lists or choosing.chosen(available, project.required)
    # tox may install the tool itself, only to call it.
    more = [
        line for line in (tox.requirements if tox else []) if package_of(line) not in ("uv", "poetry", project.name)
    ]

    def fill(installer: Installer) -> list[Path]:
        folders = install(installer, lists)
        added = plan.of(project, more)
        tools = [name for name in tools_for(project) if name not in packages_in(installer.venv)]
        return [*dict.fromkeys([*folders, *with_pip.install(installer, added, tools)])]

    return Recipe((PROJECT, lists, more, tools_for(project)), fill)


def recipe_for(
    project: declared.Declared, workspace: with_uv.Workspace | None, tox: tox_settings.Environment | None
) -> Recipe:
    if workspace:
        recipe = locked_recipe(project, tox, workspace.lists(), workspace.install)
        recipe.uv = workspace.program
        return recipe
    if with_poetry.is_used():
        available = {key: lines for key, lines in project.lists.items() if key.kind != "file"}
        return locked_recipe(project, tox, available, with_poetry.install)
    recipe = with_pip_recipe(project, tox, [])
    recipe.pinned = with_pip_recipe(project, tox, pins) if (pins := locking.pins()) else None
    return recipe


def is_as_pinned(kept: Path) -> bool:
    return (kept / "finished").exists() and locking.pins_of(packages_in(kept / "venv")) == locking.pins()


def environment(recipe: Recipe, python: pythons.Python, manifests: list[Path]) -> tuple[Path, list[Path]]:
    """The cached environment, which is made if there is none, and the folders that remain to be built."""

    def make(kept: Path) -> None:
        installer = Installer(kept / "venv", python, recipe.uv())
        building.prepare(installer)
        folders = [str(folder.relative_to(ROOT)) for folder in recipe.fill(installer)]
        (kept / "folders.json").write_text(json.dumps(folders), "utf-8")

    if not recipe.is_plain:
        places.require_own_cache()
    key = digest((python, recipe.facts), [] if recipe.is_plain else manifests)
    # The environment that the lock was written from serves for as long as the cache has it.
    if recipe.pinned and not is_as_pinned(places.CACHE / "environments" / key):
        try:
            return environment(recipe.pinned, python, manifests)
        except (SystemExit, NotSetUpError) as cause:
            if isinstance(cause, SystemExit) and cause.code == places.NEEDS_OWN_CACHE:
                raise
            places.note("The versions in requirements.lock could not be installed, so they were chosen afresh.")
    kept = cached("environments", key, make)
    return kept / "venv", [ROOT / folder for folder in json.loads(text_of(kept / "folders.json"))]


def link_to(target: Path, link: Path) -> None:
    if sys.platform == "win32":
        import _winapi

        _winapi.CreateJunction(str(target), str(link))
    else:
        link.symlink_to(target)


def install_builder(python: pythons.Python) -> None:
    """Installs what builds the project's package, for the check that a project with a receipt gets."""
    pyproject = package.read_pyproject()
    system = package.build_system(pyproject)
    if not system or not Path(".tenon/receipt.json").exists() or package.shipped_without_building(pyproject):
        return
    # A setuptools before 70.1, such as the one that comes with Python, asks for wheel only once the build has begun.
    more = ["wheel"] if system["build-backend"].startswith(package.SETUPTOOLS) else []
    wanted = plan.Plan(requirements=sorted({*system["requires"], *more}))
    # A package with a source of its own must not come from the registry.
    if wanted.is_plain() and not declared_in(PROJECT, {}).keys() & set(map(package_of, wanted.requirements)):
        recipe = Recipe(wanted.requirements, lambda installer: with_pip.install(installer, wanted, []), is_plain=True)
        # The tests do not need it, and the check says so if it is absent.
        with contextlib.suppress(SystemExit, NotSetUpError):
            link_to(environment(recipe, python, [])[0], SCRATCH / "builder")


def fetch_style_tools() -> None:
    choices = style_tools.Choices()
    for wanted, _ in [*choices.formatters(), *choices.linters()]:
        # The step that needs it says so if it is absent.
        with contextlib.suppress(NotSetUpError):
            if not style_tools.program_of(wanted):
                program = tool(wanted.name, wanted.requirements)
                wanted.record().write_text(str(program), "utf-8")


def configures_pytest(folder: Path) -> bool:
    has_file = any((folder / name).exists() for name in ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"))
    has_section = "[pytest]" in text_of(folder / "tox.ini") or "[tool:pytest]" in text_of(folder / "setup.cfg")
    return has_file or has_section or "pytest" in pyproject_in(folder).get("tool", {})


def clear(path: Path) -> None:
    """An install that asked for a cache of its own may have got this far before."""
    if path.is_symlink():
        path.unlink()
    shutil.rmtree(path, ignore_errors=True)


def install() -> None:
    project, root = declared.read(PROJECT), with_uv.find_root()
    workspace = with_uv.Workspace(root) if root and not (PROJECT / "poetry.lock").exists() else None
    sources = list(places.files_in(ROOT))
    manifests = [path for path in sources if MANIFEST.search(path.relative_to(ROOT).as_posix())]
    allowed = pythons.allowed(list(dict.fromkeys(workspace.pythons() if workspace else project.pythons)))
    python = next(allowed)
    tox = tox_settings.read(python, itertools.chain([python], allowed), manifests)
    python = tox.python if tox else python
    recipe = recipe_for(project, workspace, tox)
    for name in ("venv", "site", "builder"):
        clear(SCRATCH / name)

    archives = [path for path in sources if path.name.endswith(ARCHIVES)]
    with places.put_back(*manifests):
        venv, folders = environment(recipe, python, manifests + archives)
        if folders:
            building.build(
                folders, venv, sources, lambda: Installer(building.VENV, python, recipe.uv(), with_pip=False)
            )
        else:
            link_to(venv, building.VENV)
    building.add_commands(project)
    if PROJECT not in folders:
        building.add_metadata(project)
    install_builder(python)

    if Path(".tenon/fetch-tools").exists():
        fetch_style_tools()

    packages = packages_in(venv)
    locking.write(packages)
    (OUT / "packages").write_text("\n".join(f"{name} {packages[name]}" for name in sorted(packages)), "utf-8")
    lines = [*project.every_line(), *declared.requirements_file(PROJECT / "requirements.txt")]
    names = {*map(package_of, lines + (tox.requirements if tox else []))}
    facts = {
        **vars(tox.task if tox else tasks.read()),
        "is_built": PROJECT in folders,
        "members": [str(member) for member in with_uv.members_of(PROJECT) if member != PROJECT],
        "configures_pytest": any(map(configures_pytest, places.folders_up())),
        "installed": sorted(packages),
        "declared": sorted(names | tasks.installed_by_automation()),
    }
    (SCRATCH / "installed.json").write_text(json.dumps(facts), "utf-8")


try:
    install()
except NotSetUpError as cause:
    print(cause, file=sys.stderr)
    sys.exit(places.NOT_SET_UP)
except (ValueError, TypeError, AttributeError, SyntaxError, configparser.Error) as cause:
    sys.exit(f"The project's list of dependencies cannot be read: {cause}")
except Exception:
    print(f"Tenon's installer failed, which is no fault of the project.\n{traceback.format_exc()}", file=sys.stderr)
    print("Please report this. Until it is mended, name the commands in .tenon/project.toml.", file=sys.stderr)
    sys.exit(places.NOT_SET_UP)
