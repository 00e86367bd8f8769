"""The [server] table."""

import re
from typing import Annotated

from msgspec import Meta

from prsearch.config.section import Section

_HOST = r"(?:[A-Za-z0-9_.-]+|\[[0-9A-Fa-f:.]+\])"


class ServerConfig(Section, frozen=True):
    host: Annotated[str, Meta(min_length=1)] = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8000
    url: str = ""  # where people reach it through a proxy; it may end in a path prefix
    allowed_hosts: tuple[str, ...] = ()
    token_env: str = "PRSEARCH_TOKEN"  # a name, so that the file can be shared
    public: bool = False
    show_source: bool = False  # whether `why` may show code from the clones on a shared server

    def __post_init__(self) -> None:
        address = rf"https?://{_HOST}(?::[0-9]{{1,5}})?(?:/[A-Za-z0-9_.~-]+)*/?"
        if self.url and not re.fullmatch(address, self.url):
            raise ValueError("`url` must look like https://tools.example.com/prsearch")
        for name in self.allowed_hosts:
            if not re.fullmatch(_HOST, name):
                raise ValueError(
                    f"`allowed_hosts` takes bare names such as prs.example.com, not {name!r}"
                )
