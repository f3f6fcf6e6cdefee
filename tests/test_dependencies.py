"""The source imports nothing that only another dependency happens to bring along."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parent.parent
GIVEN = {"pandas", "distributed", "_typeshed"}
"""pandas is imported only to read a user's own frame, distributed is named as an extra of Dask, and
_typeshed is the type checker's own."""


def test_every_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    declared = {
        re.match(r"[\w-]+", each)[0] for each in project["dependencies"] + extras["dask"] + extras["sklearn"]
    }
    source = "\n".join(path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.py"))
    statements = re.findall(
        r"^ *(?:from (\w+)[\w.]* import |import (\w+)[\w.]*(?: as \w+)?$)", source, re.MULTILINE
    )
    imported = set(map("".join, statements)) - sys.stdlib_module_names - GIVEN - {"ridgelab"}
    providers = packages_distributions()
    assert {"anyio", "xlrd"} <= imported
    assert not {
        module
        for module in imported
        if not {name.lower().replace("_", "-") for name in providers[module]} & declared
    }
