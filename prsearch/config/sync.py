"""The [sync] table."""

import re
from datetime import date
from typing import Annotated, Literal

from msgspec import Meta

from prsearch.config.section import Section

_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_TOKEN_PREFIXES = ("ghp_", "gho_", "ghs_", "ghu_", "github_pat_")
_MINUTES_A_YEAR = 525_600


class HostConfig(Section, frozen=True):
    """How to reach one forge."""

    name: str  # as in its pull requests' URLs, with the port if they have one
    kind: Literal["auto", "github", "gitea", "forgejo"] = "auto"
    api: str = ""
    token_env: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.:\[\]-]+", self.name):
            raise ValueError('`name` is a host without a scheme or path, such as "git.example.com"')
        if self.api and not re.fullmatch(r"https?://[\w.:\[\]-]+(/[^\s?#]*)?", self.api):
            raise ValueError('`api` is an address such as "https://git.example.com/api/v1"')
        _check_variable("token_env", self.token_env)


class SyncConfig(Section, frozen=True):
    repos: tuple[str, ...] = ()
    interval_minutes: Annotated[float, Meta(ge=0, le=_MINUTES_A_YEAR)] = 0
    since: date | None = None
    webhook_secret_env: str = ""
    hosts: tuple[HostConfig, ...] = ()

    def __post_init__(self) -> None:
        _check_variable("webhook_secret_env", self.webhook_secret_env)


def _check_variable(key: str, name: str) -> None:
    """Messages quote a variable's name, so a secret pasted in its place must not get that far."""
    is_token = name.startswith(_TOKEN_PREFIXES) or re.fullmatch(r"[0-9a-f]{32,}", name)
    if name and (is_token or not _VARIABLE.fullmatch(name)):
        raise ValueError(f"`{key}` is the name of an environment variable, not the secret itself")
