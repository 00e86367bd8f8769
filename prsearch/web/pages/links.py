"""Addresses of the app's pages. The query is the whole state, so most links are an edited query."""

import re
from urllib.parse import quote_plus

from flask import request, url_for

from prsearch.model import PullRequest
from prsearch.query.editing import narrow

_PLAIN_ID = re.compile(r"(?:\w[\w.:-]*/)+\w[\w.-]*#[0-9]+", re.ASCII)


def search_page(query: str, *, page: int = 1, typing: bool = False) -> str:
    """The address of a search. `url_for` is too slow for the hundreds on one page."""
    parameters = [f"q={quote_plus(query, safe=':/,*@()')}"] if query else []
    parameters += ["typing=1"] if typing else []
    parameters += [f"page={page}"] if page > 1 else []
    return f"{request.script_root}/?{'&'.join(parameters)}".removesuffix("?")


def narrowed_page(query: str, qualifier: str, value: str) -> str:
    return search_page(narrow(query, qualifier, value))


def pull_page(pull: PullRequest | str, query: str = "") -> str:
    """The page of a pull request or an id. With a query, its words are marked there."""
    pull_id = pull if isinstance(pull, str) else pull.id
    if _PLAIN_ID.fullmatch(pull_id):
        return url_for("pull.page", path=pull_id.replace("#", "/"), q=query or None)
    return url_for("pull.page", id=pull_id, q=query or None)


def reference_in(path: str) -> str:
    """The inverse of `pull_page`. A bare number or a commit passes through."""
    place, _, number = path.rpartition("/")
    return f"{place}#{number}" if place else path


def web_address(url: str | None) -> str | None:
    """An address from a source, if it is safe to link to."""
    return url if url and re.fullmatch(r"https?://[^\s\x00-\x1f]+", url, re.IGNORECASE) else None


def forge_address(pull: PullRequest, kind: str, name: str) -> str | None:
    """The address of a "commit" or one of the "issues", as GitHub, Gitea and GitLab all form it."""
    repository = re.match(r"(.+)/(?:pulls?|merge_requests)/[0-9]+", pull.url or "")
    return web_address(f"{repository[1]}/{kind}/{name}") if repository else None


def site(url: str) -> str:
    """Where a link really leads, which need not be the host that the source claims."""
    return re.split(r"[/\\?#]", url)[2].rpartition("@")[2]
