"""Makes templates/shared/runtime the package `app`, with stand-ins for the two modules that are rendered."""

import sys
from pathlib import Path
from types import ModuleType

import pytest

HERE = Path(__file__).parent
package = sys.modules["app"] = ModuleType("app")
package.__path__ = [str(HERE.parents[2] / "templates/shared/runtime"), str(HERE / "stand_ins")]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("STATE_DIR", raising=False)
