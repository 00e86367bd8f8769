"""Serve under the address that a proxy shows to the world."""

from collections.abc import Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from prsearch.web.guards.access import host_name, is_loopback


def mount(app: WSGIApplication, url: str) -> WSGIApplication:
    """Links follow `url`, and not forwarding headers, which any client can send."""
    public = urlsplit(url)
    prefix = public.path.rstrip("/")

    def mounted(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if f"{path}/".startswith(f"{prefix}/"):  # some proxies strip the prefix, and some do not
            path = path.removeprefix(prefix)
        environ.update(SCRIPT_NAME=prefix, PATH_INFO=path or "/")
        host = host_name(environ.get("HTTP_HOST", ""))
        if host == public.hostname or is_loopback(host):  # a proxy may send its upstream's name
            environ.update({"HTTP_HOST": public.netloc, "wsgi.url_scheme": public.scheme})
        return app(environ, start_response)

    return mounted
