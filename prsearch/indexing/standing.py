"""How the index stands to the store and the rules."""

from prsearch.config import Config
from prsearch.engines.protocol import Engine
from prsearch.errors import NoIndexError, UnavailableError
from prsearch.model import IndexInfo
from prsearch.query.tree import Everything
from prsearch.store import Store

MIXED_RULES = "mixed"  # equals no digest, so going back to the old rules asks for a rebuild too

RULES_CHANGED = (
    "the rules for cleaning, areas or outcomes have changed since the index was built; "
    "`prsearch rebuild` applies them to every pull request"
)
FOREIGN = (
    "the index was not made from this folder's store, and is left as it is; restore the store, "
    "or run `prsearch rebuild` to replace the index with what the store holds"
)
OUT_OF_STEP = "the index reflects another state of the store; `prsearch index` brings it in line"


def notices(config: Config, store: Store, info: IndexInfo) -> list[str]:
    """What an index that does answer is lacking."""
    from prsearch.assemble import rules_digest

    found = []
    if mismatch := _mismatch(store, info):
        found.append(mismatch)
    elif pending := store.backlog.count():
        found.append(f"changes waiting to be indexed: {pending:,}; `prsearch index` catches up")
    if info.rules != rules_digest(config):
        found.append(RULES_CHANGED)
    return found


def damage(store: Store, engine: Engine) -> list[str]:
    """Read all of the store and the index, and compare them. Pending work is no damage."""
    if found := store.verify():
        return found
    try:
        snapshot = engine.snapshot()
        if found := snapshot.verify():
            return found
        if mismatch := _mismatch(store, snapshot.info):
            return [mismatch]
        listed = snapshot.ids(Everything())
    except NoIndexError:
        return ["there is no index"] if store.backlog.ever_published() else []
    except UnavailableError as error:
        return [str(error)]
    indexed, stored = set(listed), set(store.records.ids())
    pending = {pull for _, pull in store.backlog.after(0)}
    differences = {
        "missing from the index": stored - indexed - pending,
        "in the index but not in the store": indexed - stored - pending,
    }
    found = [
        f"pull requests {what}: {len(ids):,}, such as {min(ids)}"
        for what, ids in differences.items()
        if ids
    ]
    if len(listed) > len(indexed):
        found.append(f"pull requests indexed twice: {len(listed) - len(indexed):,}")
    return found


def _mismatch(store: Store, info: IndexInfo) -> str | None:
    if not store.backlog.is_ours(info.revision):
        return FOREIGN
    return None if store.backlog.continues(info.revision) else OUT_OF_STEP
