"""Runs what a project does between its install and its tests: tox's earlier commands, and Django's collectstatic."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from tenon_runner import commands

# What the install has done, and checks that are no tests.
SKIPPED = re.compile(
    r"pip3?|uv|poetry|pdm|pipenv|coverage|black|flake8|isort|mypy|pre-commit|pylint|pyright|ruff|twine|check.*|sphinx.*"
    r"|setup\.py|--check|--version"
)


def steps() -> Iterator[tuple[list[str], str]]:
    """Each with its folder."""
    facts = commands.installed()
    os.environ.update(facts.get("variables", {}))
    named = facts.get("commands", [])
    first_test = next((index for index, words in enumerate(named) if commands.parse(words)), 0)
    for words in named[:first_test]:
        if not any(SKIPPED.fullmatch(Path(word).name) for word in words[:5]):
            yield [word for word in words if word != "-"], facts["folder"]
    manage = commands.manage_script(commands.PROJECT)
    settings = [*manage.parent.glob("*/settings.py"), *manage.parent.glob("*/settings/*.py")] if manage else []
    # With this storage no page can be rendered before the files are collected, and git never has them.
    if manage and any(b"ManifestStaticFilesStorage" in path.read_bytes() for path in settings):
        yield ["python", "manage.py", "collectstatic", "--noinput"], str(manage.parent)


for words, folder in steps():
    try:
        subprocess.run(words, cwd=folder, check=True)
    except (OSError, subprocess.CalledProcessError) as cause:
        # Static files fail under settings that the tests may not use, and then the tests have the last word.
        if "collectstatic" not in words:
            print(
                f"{cause}\nIt comes before the tests. Install what it needs, or give a test command.", file=sys.stderr
            )
            sys.exit(69)
