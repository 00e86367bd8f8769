"""Requests to the cluster. Each gives a whole answer or raises `ClusterError`."""

import json
import logging
import os
import random
import ssl
import time
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import urllib3
from opensearchpy import Transport, Urllib3HttpConnection, exceptions

from prsearch.config import PASSWORD_VARIABLE, USER_VARIABLE, EngineConfig
from prsearch.deadline import NO_DEADLINE, Deadline
from prsearch.errors import UnavailableError
from prsearch.text.terminal import printable

READ_PATIENCE = 1.5  # seconds; someone is waiting for the answer
WRITE_PATIENCE = 120.0  # long enough for an election and for a replica to take over

TOO_MANY_CLAUSES = frozenset(("too_many_clauses", "too_many_nested_clauses"))  # with status 500

_FIRST_PAUSE = 0.1
_LONGEST_PAUSE = 8.0
_REASON_LENGTH = 300

CONNECT_SECONDS = 3
SLOW_WRITE_SECONDS = 300
_SOCKETS_PER_NODE = 32

# The client logs a traceback for each attempt, and we report the failure once.
logging.getLogger("opensearch").setLevel(logging.ERROR)


class ClusterError(UnavailableError):
    """`kinds` are OpenSearch's names for the failure and its causes."""

    def __init__(
        self, message: str, *, transient: bool = False, kinds: tuple[str, ...] = ()
    ) -> None:
        super().__init__(message)
        self.transient = transient
        self.kinds = kinds


def attempts(patience: float) -> Iterator[None]:
    """Yields at once, and again after ever longer pauses, until they add up to `patience`."""
    yield
    deadline = time.monotonic() + patience
    pause = _FIRST_PAUSE
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(left, pause * random.uniform(0.5, 1)))
        yield
        pause = min(2 * pause, _LONGEST_PAUSE)


def is_transient(status: int) -> bool:
    """Whether the status means overload, or a node that is leaving or joining."""
    return status == 429 or status >= 500


def causes(error: Any) -> list[dict[str, Any]]:
    """The exception in an error body and all that are nested in it, outermost first."""
    if isinstance(error, list):
        return [cause for each in error for cause in causes(each)]
    if not isinstance(error, dict):
        return []
    return ([error] if "type" in error else []) + causes(list(error.values()))


def explain(error: Any) -> str:
    """The innermost cause in an error body, fit to be shown."""
    cause = (causes(error) or [{"type": "no reason given"}])[-1]
    text = ": ".join(str(cause[key]) for key in ("type", "reason") if cause.get(key))
    return printable(" ".join(text.split())[:_REASON_LENGTH])


class Connection:
    def __init__(self, config: EngineConfig) -> None:
        self._config = config
        self.name = f"OpenSearch at {', '.join(config.urls)}"

    def ask(
        self,
        method: str,
        path: str,
        body: Mapping[str, Any] | bytes | None = None,
        *,
        patience: float = READ_PATIENCE,
        deadline: Deadline = NO_DEADLINE,
        **parameters: Any,
    ) -> dict[str, Any]:
        """A transient failure is tried again, so the request must be safe to repeat."""
        # JSON's escapes carry a lone surrogate, which UTF-8 cannot.
        data = json.dumps(body).encode() if isinstance(body, Mapping) else body
        for _ in attempts(patience):
            deadline.check()
            if deadline.remaining() < self._config.timeout_seconds:
                # The cluster has to stop the work itself, and not before the deadline has passed.
                parameters["cancel_after_time_interval"] = (
                    f"{deadline.remaining() * 1000 + 1:.0f}ms"
                )
            try:
                return self._complete(self._send(method, path, data, parameters, patience))
            except ClusterError as error:
                deadline.check()
                failure = error
                if not error.transient:
                    break
        raise failure

    def close(self) -> None:
        if transport := self.__dict__.pop("_transport", None):
            transport.close()

    @cached_property
    def _transport(self) -> Transport:
        config = self._config
        user, password = (os.environ.get(n, "") for n in (config.user_env, config.password_env))
        login = urllib3.make_headers(basic_auth=f"{user}:{password}", basic_auth_encoding="utf-8")
        hosts = [_host(url) for url in config.urls]
        return Transport(
            hosts,
            connection_class=Urllib3HttpConnection,
            max_retries=len(hosts) - 1,  # each node once
            pool_maxsize=_SOCKETS_PER_NODE,
            headers=login if user else None,
            ssl_context=_tls(config) if hosts[0]["use_ssl"] else None,
        )

    def _send(
        self,
        method: str,
        path: str,
        data: bytes | None,
        parameters: dict[str, str],
        patience: float,
    ) -> Any:
        # A cluster goes on with a slow write, so sending it again would only add to the load.
        seconds = self._config.timeout_seconds
        seconds = max(seconds, SLOW_WRITE_SECONDS) if patience > READ_PATIENCE else seconds
        timeout: Any = urllib3.Timeout(connect=CONNECT_SECONDS, read=seconds)
        try:
            return self._transport.perform_request(method, path, dict(parameters), data, timeout)
        except exceptions.ConnectionTimeout as error:
            self._avoid_silent_node(error)
            raise ClusterError(
                f"{self.name} did not answer within {seconds:g} seconds. "
                "It may be overloaded; [engine] timeout_seconds allows it longer."
            ) from None
        except exceptions.ConnectionError as error:
            raise self._unreachable(error) from None
        except exceptions.TransportError as error:
            if isinstance(error.info, dict) and error.info.get("found") is False:
                return error.info
            raise self._refusal(int(error.status_code), error.info) from None
        except exceptions.SerializationError:
            return None

    def _avoid_silent_node(self, timeout: exceptions.ConnectionTimeout) -> None:
        """The client would do so itself only if it could also send the request to other nodes."""
        for node in list(self._transport.connection_pool.connections):
            if node.pool is getattr(timeout.info, "pool", None):
                self._transport.mark_dead(node)

    def _complete(self, answer: Any) -> dict[str, Any]:
        if not isinstance(answer, dict):
            raise self.not_opensearch()
        # A status of 200 does not mean that every shard took part.
        shards = answer.get("_shards", {})
        unanswered = "hits" in answer and shards.get("successful") != shards.get("total")
        if shards.get("failed") or unanswered or answer.get("timed_out"):
            raise ClusterError(
                f"{self.name} answered from only some of its shards ({explain(shards)}).",
                transient=True,
            )
        for part in answer.get("responses", ()):
            if "error" in part:
                raise self._refusal(part["status"], part)
            self._complete(part)
        return answer

    def not_opensearch(self) -> ClusterError:
        return ClusterError(f"No {self.name}: something else answers there. Check [engine] url.")

    def _unreachable(self, error: exceptions.ConnectionError) -> ClusterError:
        if isinstance(error, exceptions.SSLError):
            return ClusterError(
                f"Cannot make a secure connection to {self.name} ({error.error}). "
                "Check [engine] url, ca_file and client_cert."
            )
        origin = error.info.__cause__ if isinstance(error.info, Exception) else None
        cause = getattr(origin, "strerror", None) or "no connection"
        return ClusterError(
            f"Cannot reach {self.name} ({cause}). Check that it runs, and [engine] url.",
            transient=True,
        )

    def _refusal(self, status: int, body: Any) -> ClusterError:
        kinds = tuple(str(cause["type"]) for cause in causes(body))
        # The server's own words are left out, since they name the user.
        if status == 401:
            return ClusterError(
                f"{self.name} wants a valid user and password. Set ${USER_VARIABLE} and "
                f"${PASSWORD_VARIABLE}, or the variables that [engine] names in their place."
            )
        if status == 403 and "cluster_block_exception" not in kinds:
            return ClusterError(f"{self.name} denies this user access to the index (status 403).")
        if status == 413:
            return ClusterError(
                f"{self.name} finds a request too large (status 413). Raise the limit of the "
                "proxy before it, or its own http.max_content_length."
            )
        if not kinds and not is_transient(status):
            return self.not_opensearch()
        return ClusterError(
            f"{self.name} cannot answer (status {status}, {explain(body)}).",
            transient=is_transient(status) and TOO_MANY_CLAUSES.isdisjoint(kinds),
            kinds=kinds,
        )


def _host(url: str) -> dict[str, Any]:
    parts = urlsplit(url)
    secure = parts.scheme == "https"
    port = parts.port or (443 if secure else 80)
    return {"host": parts.hostname, "port": port, "use_ssl": secure, "url_prefix": parts.path}


def _tls(config: EngineConfig) -> ssl.SSLContext:
    files = [config.ca_file]
    try:
        context = ssl.create_default_context(cafile=config.ca_file)
        if config.client_cert:
            files = [config.client_cert, config.client_key]
            # Without a password to try, an encrypted key would prompt for one.
            context.load_cert_chain(config.client_cert, config.client_key, password="")
    except OSError as error:
        names = " and ".join(str(file) for file in files if file)
        cause = "not plain PEM" if isinstance(error, ssl.SSLError) else error.strerror
        raise ClusterError(f"Cannot use the [engine] certificate in {names}: {cause}.") from None
    return context
