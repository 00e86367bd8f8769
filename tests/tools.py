"""Outside programs and packages that some tests need. `.ci/run` installs them into .tools/."""

import os
import shutil
import socket
from pathlib import Path

import pytest

TOOLS = Path(__file__).parent.parent / ".tools"


def missing(what):
    """A user's machine may lack a tool, but CI must never pass for want of one."""
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    stop(f"{what} is not installed; see .ci/run")


def program(*names):
    folders = os.pathsep.join([str(TOOLS / "conda" / "bin"), os.environ.get("PATH", "")])
    found = (shutil.which(name, path=folders) for name in names)
    return next(filter(None, found), None) or missing(names[0])


def node_package(name):
    folder = Path(os.environ.get("PRSEARCH_NODE_MODULES", TOOLS / "node_modules")) / name
    return folder if folder.is_dir() else missing(name)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
