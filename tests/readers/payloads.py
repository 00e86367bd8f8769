"""Invented pull requests in the forges' shapes, and a quick way to read bytes as a file."""

import json

from prsearch.model import Problem, Record
from prsearch.readers.files import read_file

SHA = "5e" * 20
OTHER_SHA = "7a" * 20
SITE = "https://github.com/acme/kiln"


def user(login, kind="User"):
    return {"login": login, "type": kind}


def rest_pull(number=7, **changes):
    return {
        "url": f"https://api.github.com/repos/acme/kiln/pulls/{number}",
        "html_url": f"{SITE}/pull/{number}",
        "number": number,
        "state": "open",
        "title": "Cool the kiln slowly",
        "user": user("ada"),
        "body": "Glazes crack otherwise.",
        "created_at": "2023-04-01T10:00:00Z",
        "merged_at": None,
        "merge_commit_sha": SHA,
        "head": {"ref": "slow", "repo": {"full_name": "ada/kiln"}},
        "base": {"ref": "main", "repo": {"full_name": "acme/kiln"}},
    } | changes


def gh_pull(number=7, **changes):
    return {
        "number": number,
        "title": "Cool the kiln slowly",
        "url": f"{SITE}/pull/{number}",
        "state": "OPEN",
        "author": {"login": "ada", "is_bot": False},
    } | changes


def json_lines(*values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def read(folder, content, *, named=True, repo=None):
    path = folder / "input"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_file(path, source="input", repo=repo, named=named))


def numbers(items):
    return [item.number for item in items if isinstance(item, Record)]


def problems(items):
    return [str(item) for item in items if isinstance(item, Problem)]
