"""The page of one pull request."""

import functools

from flask import Blueprint, abort, render_template, request

from prsearch.errors import QueryError
from prsearch.search.explore import marker, related
from prsearch.web import links, markdown, parameters
from prsearch.web.context import current_index
from prsearch.web.conversation import turns

SIMILAR_SHOWN = 5

blueprint = Blueprint("pull", __name__)


@blueprint.get("/pull")
@blueprint.get("/pull/<path:path>")
def page(path: str = "") -> str:
    reference = links.reference_in(path) or request.args.get("id", "").strip()
    if not reference:
        abort(404, "Name a pull request, as in `/pull/123`.")
    index = current_index()
    pull = index.get(reference)
    try:
        find_words = marker(index, parameters.query())
    except QueryError:  # the query only decorates this page
        find_words = marker(index, "")

    relatives = related(index, pull)
    local = {
        text: links.pull_page(other)
        for other in (*relatives.stack, *relatives.references)
        for text in (other.url, f"#{other.number}" if other.repo == pull.repo else None)
        if text
    }
    return render_template(
        "pull.html",
        pull=pull,
        related=relatives,
        similar=[hit.pull for hit in index.similar(pull, limit=SIMILAR_SHOWN).hits],
        turns=turns(pull),
        matching=[at for at, comment in enumerate(pull.comments) if find_words(comment.body)],
        commits_match=any(find_words(commit.message) for commit in pull.commits),
        find_words=find_words,
        prose=functools.partial(markdown.render, marker=find_words, references=local),
    )
