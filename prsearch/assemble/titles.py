"""The names that a title begins with: `[a][b] …`, `a, b: …` and `fix(a): …`."""

import re
from collections.abc import Iterator

MAX_NAME_WORDS = 3

# What may stand before a name: an emoji, its shortcode, or the verb of a revert or a reland.
_LEAD = re.compile(
    r"(?:[^\w\[【:]|:[a-z_]{2,30}+:"
    r"|(?i:Revert|Back out|Re-?apply|Re-?land:?|Resubmit)(?: D\d++:)? )*+"
)
_TAG = re.compile(r"[\[【]([^\[\]【】]{1,60}+)[\]】](?!\()[ :-]*+")
# In a script without spaces, what stands before a colon is mostly a whole phrase, and no name.
_PREFIX = re.compile(
    r"(?P<name>[A-Za-z0-9_][A-Za-z0-9_ ,/&+.-]{0,40}+)(?:\((?P<scopes>[^()]{1,60}+)\))?!?"
    r"(?::(?: ++|(?=[^\x00-\x7f]))|：)"
)
_PATH = re.compile(r"[\w.-]++(?:/[\w.-]++)++")
_SEPARATOR = re.compile(r"[,|;&\\]|/(?!\d)| \+ | and ")

# The type of a conventional commit says what kind of change it is, and its scope says where.
_TYPES = {
    *("build", "chore", "ci", "doc", "docs", "feat", "feature", "fix", "perf", "refactor"),
    *("revert", "style", "test", "tests"),
}
# Words that begin a sentence, as in "Fix crash: …", and no name.
_VERBS = {
    *("add", "added", "adding", "adds", "allow", "apply", "avoid", "back", "bump", "change"),
    *("correct", "create", "disable", "do", "don't", "enable", "fix", "fixed", "fixes", "fixing"),
    *("follow", "implement", "improve", "introduce", "make", "merge", "move", "port", "re"),
    *("refactor", "reland", "remove", "rename", "replace", "revert", "support", "update", "use"),
}


def leading_names(title: str) -> Iterator[str]:
    position = 0
    after_prefix = False
    while True:
        if lead := _LEAD.match(title, position):
            position = lead.end()
        if found := _TAG.match(title, position):
            yield from _names(found[1])
        elif found := _PREFIX.match(title, position):
            name = found["name"].strip()
            # In "wallet: report error: …" only the first is a prefix; in "test: p2p: …" both are.
            if after_prefix and " " in name:
                return
            if not (found["scopes"] and name.lower() in _TYPES):
                yield from _with_paths(name)
            yield from _with_paths(found["scopes"] or "")
            after_prefix = True
        else:
            return
        position = found.end()


def _with_paths(text: str) -> list[str]:
    """A prefix such as "net/http" is a name too, besides its parts."""
    names = _names(text)
    return [*_PATH.findall(text), *names] if names and "/" in text else names


def _names(text: str) -> list[str]:
    names = [name.split() for name in _SEPARATOR.split(text.replace(":", ","))]
    if any(len(words) > MAX_NAME_WORDS or _is_sentence(words) for words in names):
        return []
    return [" ".join(words) for words in names if words]


def _is_sentence(words: list[str]) -> bool:
    return len(words) > 1 and words[0].lower() in _VERBS
