"""The page that explains queries."""

from flask import Blueprint, render_template

from prsearch.errors import UnavailableError
from prsearch.search.examples import syntax_examples
from prsearch.web.context import current_index

blueprint = Blueprint("syntax", __name__)


@blueprint.get("/syntax")
def page() -> str:
    try:
        groups = syntax_examples(current_index())
    except UnavailableError:
        groups = syntax_examples(None)  # the syntax can be read before there is an index
    return render_template("syntax.html", groups=groups)
