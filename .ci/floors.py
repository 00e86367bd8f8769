"""Print each dependency, with its extras', pinned to the lowest version that is declared."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + extras["opensearch"]:
    print(requirement.replace(">=", "=="))
