"""What views need from the app that they run in."""

from flask import Flask, current_app, g

from prsearch.config import Config
from prsearch.errors import NoIndexError
from prsearch.search import Index

SAMPLE_NOTICE = (
    "These are invented sample pull requests. To search your own, run `prsearch index PATH` "
    "or `prsearch sync OWNER/NAME`."
)


class Service:
    """The index that an app answers from, and the sample that stands in until there is one."""

    def __init__(self, config: Config, sample: Config | None) -> None:
        self.config = config
        self.own = Index(config)
        self.sample = Index(sample) if sample else None

    def choose(self) -> Index:
        if self.sample:
            try:
                _ = self.own.info
            except NoIndexError:
                return self.sample
        return self.own

    def close(self) -> None:
        self.own.close()
        if self.sample:
            self.sample.close()


def service_of(app: Flask) -> Service:
    service: Service = app.extensions["prsearch"]
    return service


def current_config() -> Config:
    return service_of(current_app).config


def current_index() -> Index:
    """The same for a whole request, even if the user's first index appears meanwhile."""
    if "index" not in g:
        g.index = service_of(current_app).choose()
    index: Index = g.index
    return index


def showing_sample() -> bool:
    """Whether this request has been answered from the sample."""
    return "index" in g and g.index is service_of(current_app).sample
