"""Print each run-time requirement pinned to the lowest version that pyproject.toml allows."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for requirement in project["dependencies"]:
    if not requirement.startswith("torch"):  # CI has one CPU build of it
        print(requirement.split(",")[0].replace(">=", "=="))
