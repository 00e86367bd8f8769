"""config.toml as a frozen `Config`. Each table has a module of its own."""

from pathlib import Path

from prsearch.config.areas import AreasConfig
from prsearch.config.cleaning import CleaningConfig
from prsearch.config.diffs import DiffsConfig
from prsearch.config.engine import EngineConfig
from prsearch.config.outcome import OutcomeConfig
from prsearch.config.section import Section
from prsearch.config.semantic import SemanticConfig
from prsearch.config.server import ServerConfig
from prsearch.config.sync import SyncConfig


class SourceConfig(Section, frozen=True):
    path: Path
    repo: str = ""


class Config(Section, frozen=True):
    index: Path = Path("index")
    me: str = ""
    sources: tuple[SourceConfig, ...] = ()
    engine: EngineConfig = EngineConfig()
    cleaning: CleaningConfig = CleaningConfig()
    areas: AreasConfig = AreasConfig()
    outcome: OutcomeConfig = OutcomeConfig()
    diffs: DiffsConfig = DiffsConfig()
    server: ServerConfig = ServerConfig()
    sync: SyncConfig = SyncConfig()
    semantic: SemanticConfig = SemanticConfig()
