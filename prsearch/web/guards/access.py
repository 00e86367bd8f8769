"""Who may read the index, and under which address.

An index may hold private repositories, so by default only this machine may read it.
"""

import hmac
import ipaddress
import os
from collections.abc import Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, abort, current_app, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from prsearch.config import Config
from prsearch.errors import ConfigError
from prsearch.web.guards.sessions import Sessions

MIN_TOKEN_LENGTH = 16

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")
# The webhook checks a signature of its own.
_NEEDS_NO_TOKEN = ("signin", "webhook")


class Access:
    """The rules of one server. Raises `ConfigError` if they would expose the index by accident."""

    def __init__(self, config: Config) -> None:
        server = config.server
        self.sessions = Sessions(config.index)
        self.token = os.environ.get(server.token_env, "").strip()
        self.hosts = {
            host_name(name) for name in (*server.allowed_hosts, urlsplit(server.url).netloc) if name
        }
        self.may_be_shared = bool(self.token) or server.public
        self.how_to_share = (
            f"put an access token in the environment variable {server.token_env}, "
            "or set `public = true` under [server] in config.toml"
        )
        # The names that lead to a network address cannot be known, unless they are listed.
        self.any_host = not self.hosts and not is_loopback(server.host)
        if self.token and len(self.token) < MIN_TOKEN_LENGTH:
            raise ConfigError(
                f"the token in {server.token_env} needs at least {MIN_TOKEN_LENGTH} characters"
            )
        outside = sorted(name for name in {server.host, *self.hosts} if not is_loopback(name))
        if outside and not self.may_be_shared:
            raise ConfigError(
                f"serving on {outside[0]} lets others read the index: {self.how_to_share}"
            )

    def install(self, app: Flask) -> None:
        app.extensions["prsearch.access"] = self
        app.before_request(self._check)
        if self.token:
            self.sessions.install(app, self.token)

    def accepts(self, token: str) -> bool:
        given, right = (text.encode(errors="replace") for text in (token.strip(), self.token))
        return bool(right) and hmac.compare_digest(given, right)

    def _check(self) -> None:
        if request.endpoint in ("api.health", "static"):
            return
        # Without this, any web page could point a name of its own at 127.0.0.1 and read the index.
        host = host_name(request.host)
        if not (is_loopback(host) or host in self.hosts or (host and self.any_host)):
            abort(400, "This host name is not allowed. Add it to `allowed_hosts` under [server].")
        if not self.may_be_shared and not _is_local_request():
            abort(
                403, f"This server answers only its own machine. To share it, {self.how_to_share}."
            )
        if not self.token or request.blueprint in _NEEDS_NO_TOKEN:
            return
        if not (self.sessions.is_signed_in() or self.accepts(_sent_token())):
            raise Unauthorized(
                "Send the access token in the header `Authorization: Bearer TOKEN`.",
                www_authenticate=WWWAuthenticate(
                    "basic" if request.blueprint == "feeds" else "bearer", {"realm": "prsearch"}
                ),
            )


def current_access() -> Access:
    access: Access = current_app.extensions["prsearch.access"]
    return access


def _sent_token() -> str:
    """Scripts say Bearer, gh says token, and feed readers know only Basic."""
    scheme, _, value = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "basic" and request.authorization:
        return request.authorization.password or ""
    return value if scheme.lower() in ("bearer", "token") else ""


def _is_local_request() -> bool:
    """Another WSGI server may listen anywhere, and a proxy may pass strangers off as local."""
    if any(header in request.headers for header in _PROXY_HEADERS):
        return False
    peer = request.remote_addr
    return not peer or is_loopback(peer)  # a Unix socket has no peer address


def host_name(host: str) -> str:
    try:
        return (urlsplit(f"//{host}").hostname or "").removesuffix(".")
    except ValueError:
        return ""


def is_loopback(name: str) -> bool:
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return name.lower().rpartition(".")[2] == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def mount(app: WSGIApplication, url: str) -> WSGIApplication:
    """Serve under a proxy's address. Forwarding headers are ignored: any client can send them."""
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
