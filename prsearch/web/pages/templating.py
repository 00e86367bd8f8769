"""What every template can use."""

import mimetypes
import zlib
from pathlib import Path
from typing import Any

from flask import Flask, g, request

from prsearch.web.context import showing_sample
from prsearch.web.pages import display, links

STATIC_SECONDS = 365 * 86400


def static_path() -> str:
    """An address that changes with the files, so that browsers can keep them for good."""
    checksum = 0
    for file in sorted((Path(__file__).parents[1] / "static").rglob("*.*")):
        checksum = zlib.crc32(file.read_bytes(), checksum)
    return f"/static/{checksum:08x}"


def install(app: Flask) -> None:
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, and no module loads
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = STATIC_SECONDS
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    for function in (*display.FILTERS, links.web_address, links.forge_address, links.site):
        app.add_template_filter(function)
    for helper in (display.icon, links.search_page, links.narrowed_page, links.pull_page):
        app.add_template_global(helper)
    app.context_processor(_about_the_request)


def _about_the_request() -> dict[str, Any]:
    # Only a view that opened the index may tell of it: the sign-in form must not.
    info = g.index.info if "index" in g else None
    return {"typed": request.args.get("q", ""), "info": info, "sample": showing_sample()}
