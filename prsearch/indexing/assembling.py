"""Turn stored records into a batch for the engine. This may run in a worker process."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from prsearch.assemble import Assembler
from prsearch.config import Config
from prsearch.errors import PrsearchError
from prsearch.model import Problem, PullRequest
from prsearch.store.entries import unpack
from prsearch.store.records import Dossier


class Assembled(NamedTuple):
    batch: Any  # None if there is nothing to add
    gone: list[str]
    problems: list[Problem]  # each names its pull request as the source


_assembler = lru_cache(maxsize=1)(Assembler)  # what it remembers serves the next batch too


def assemble_batch(
    config: Config, encode: Callable[[Sequence[PullRequest]], Any], dossiers: list[Dossier]
) -> Assembled:
    assembler = _assembler(config)
    pulls, gone, problems = [], [], []
    for pull, records, undoers in dossiers:
        if not records:
            gone.append(pull)
            continue
        try:
            pulls.append(assembler.assemble([*map(unpack, records)], [*map(unpack, undoers)]))
        except PrsearchError as error:
            problems.append(Problem(source=pull, cause=str(error)))
        except Exception as error:  # a fault of ours in one must not hold up all the others
            cause = f"it could not be assembled ({type(error).__name__}: {error})"
            problems.append(Problem(source=pull, cause=cause))
    return Assembled(encode(pulls) if pulls else None, gone, problems)
