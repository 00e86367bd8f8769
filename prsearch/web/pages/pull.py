"""The page of one pull request."""

import functools
import itertools
import re

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from prsearch.errors import NotFoundError, QueryError
from prsearch.model import PullRequest
from prsearch.search.discussion import turns
from prsearch.search.related import Related, marker, related
from prsearch.web import parameters
from prsearch.web.context import current_index
from prsearch.web.pages import links, markdown

blueprint = Blueprint("pull", __name__)


@blueprint.get("/pull")
@blueprint.get("/pull/<path:path>")
def page(path: str = "") -> ResponseReturnValue:
    reference = links.reference_in(path) or request.args.get("id", "").strip()
    if not reference:
        abort(404, "Name a pull request, as in `/pull/123`.")
    index = current_index()
    try:
        pull = index.get(reference)
    except NotFoundError:
        namesakes = f"number:{reference}"
        if re.fullmatch("[0-9]{1,9}", reference) and index.count(namesakes):
            return redirect(links.search_page(namesakes))  # one in each of several repositories
        raise
    try:
        find_words = marker(index, parameters.query())
    except QueryError:  # the query only decorates this page
        find_words = marker(index, "")

    relatives = related(index, pull)
    matching = [at for at, comment in enumerate(pull.comments) if find_words(comment.body)]
    return render_template(
        "pull.html",
        pull=pull,
        related=relatives,
        turns=turns(pull),
        matching=matching,
        next_match=dict(itertools.pairwise(matching)),
        matching_commits=[commit for commit in pull.commits if find_words(commit.message)],
        find_words=find_words,
        prose=functools.partial(
            markdown.render, marker=find_words, references=_references(pull, relatives)
        ),
    )


def _references(pull: PullRequest, relatives: Related) -> dict[str, str]:
    """Where "#123" and a pull request's URL lead: to our page if it is indexed, else the forge."""
    numbers = (reference.rpartition("#")[2] for reference in pull.references)
    targets = {f"#{number}": links.forge_address(pull, "issues", number) for number in numbers}
    for other in (*relatives.stack, *relatives.references):
        if other.url:
            targets[other.url] = links.pull_page(other)
        if other.repo == pull.repo:
            targets[f"#{other.number}"] = links.pull_page(other)
    return {text: address for text, address in targets.items() if address}
