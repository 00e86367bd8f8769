"""Requests to the cluster. Each gives a whole answer or raises `ClusterError`."""

import json
import logging
import os
import ssl
from collections.abc import Mapping
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import urllib3
from opensearchpy import Transport, Urllib3HttpConnection, exceptions

from prsearch.config.engine import PASSWORD_VARIABLE, USER_VARIABLE, EngineConfig
from prsearch.deadline import NO_DEADLINE, Deadline
from prsearch.engines.opensearch.failures import (
    READ_PATIENCE,
    TOO_MANY_CLAUSES,
    ClusterError,
    attempts,
    causes,
    explain,
    may_pass,
)

CONNECT_SECONDS = 3
SLOW_WRITE_SECONDS = 300
_SOCKETS_PER_NODE = 32

# The client logs a traceback for each attempt, and we report the failure once.
logging.getLogger("opensearch").setLevel(logging.ERROR)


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
        """A failure that may pass is tried again, so the request must be safe to repeat."""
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
                return self._whole(self._send(method, path, data, parameters, patience))
            except ClusterError as error:
                deadline.check()
                failure = error
                if not error.passing:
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
            self._pass_over(error)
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

    def _pass_over(self, timeout: exceptions.ConnectionTimeout) -> None:
        """The client rests a silent node only if it may also repeat the request on each other."""
        for node in list(self._transport.connection_pool.connections):
            if node.pool is getattr(timeout.info, "pool", None):
                self._transport.mark_dead(node)

    def _whole(self, answer: Any) -> dict[str, Any]:
        if not isinstance(answer, dict):
            raise self.stranger()
        # A status of 200 does not mean that every shard took part.
        shards = answer.get("_shards", {})
        unanswered = "hits" in answer and shards.get("successful") != shards.get("total")
        if shards.get("failed") or unanswered or answer.get("timed_out"):
            raise ClusterError(
                f"{self.name} answered from only some of its shards ({explain(shards)}).",
                passing=True,
            )
        for part in answer.get("responses", ()):
            if "error" in part:
                raise self._refusal(part["status"], part)
            self._whole(part)
        return answer

    def stranger(self) -> ClusterError:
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
            passing=True,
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
        if not kinds and not may_pass(status):
            return self.stranger()
        return ClusterError(
            f"{self.name} cannot answer (status {status}, {explain(body)}).",
            passing=may_pass(status) and TOO_MANY_CLAUSES.isdisjoint(kinds),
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
