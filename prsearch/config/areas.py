"""The [areas] table. The shipped rules in assemble/areas/areas.toml have the same form."""

from prsearch.config.section import Section


class AreaRule(Section, frozen=True):
    """The signs of one area. Any one of them is enough."""

    area: str
    words: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    repos: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        signs = (*self.words, *self.paths, *self.labels, *self.aliases)
        if not signs:
            raise ValueError(f"the area `{self.area}` needs words, paths, labels or aliases")
        if not all(text.strip() for text in (self.area, *signs)):
            raise ValueError(f"the area `{self.area}` has a blank value")


class AreasConfig(Section, frozen=True):
    label_families: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    shipped_rules: bool = True
    learn: bool = True
    rules: tuple[AreaRule, ...] = ()
