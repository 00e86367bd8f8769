"""The [engine] table. All keys but `name` are for OpenSearch."""

import re
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from prsearch.config.section import Section

USER_VARIABLE = "PRSEARCH_OPENSEARCH_USER"
PASSWORD_VARIABLE = "PRSEARCH_OPENSEARCH_PASSWORD"

_URL = re.compile(r"https?://(?:[\w.-]+|\[[0-9a-f:.]+\])(?::([0-9]{1,5}))?(?:/[\w.~-]+)*/?", re.I)
_INDEX = re.compile(r"[a-z0-9][a-z0-9_-]{0,99}")


class EngineConfig(Section, frozen=True):
    name: Literal["whoosh", "opensearch"] = "whoosh"
    url: str | tuple[str, ...] = "http://127.0.0.1:9200"
    index: str = ""
    shards: Annotated[int, Meta(ge=1, le=1024)] = 1
    replicas: Annotated[int, Meta(ge=0, le=100)] = 1
    timeout_seconds: Annotated[float, Meta(gt=0, le=3600)] = 30
    user_env: str = USER_VARIABLE  # names, so that the file can be shared
    password_env: str = PASSWORD_VARIABLE
    ca_file: Path | None = None
    client_cert: Path | None = None
    client_key: Path | None = None

    @property
    def urls(self) -> tuple[str, ...]:
        return (self.url,) if isinstance(self.url, str) else self.url

    def __post_init__(self) -> None:
        # No message quotes a value, since it may hold a password.
        if any("@" in url for url in self.urls):
            raise ValueError(
                f"`url` must not hold credentials; set ${USER_VARIABLE} and ${PASSWORD_VARIABLE}"
            )
        if not self.urls or not all(map(_is_address, self.urls)):
            raise ValueError('`url` is an address such as "https://os.example.com:9200", or a list')
        if len({url.lower().startswith("https") for url in self.urls}) > 1:
            raise ValueError("`url` mixes http and https")
        if self.index and not _INDEX.fullmatch(self.index):
            raise ValueError("`index` is up to 100 small letters, digits, hyphens and underscores")
        if self.client_key and not self.client_cert:
            raise ValueError("`client_key` needs `client_cert`")


def _is_address(url: str) -> bool:
    found = _URL.fullmatch(url)
    return found is not None and 0 < int(found[1] or 1) < 65536
