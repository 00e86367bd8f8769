"""A seeded corpus of any size, as `gh pr list --json` would give it, a pull request a line."""

import json
from datetime import UTC, datetime, timedelta
from itertools import product

import numpy as np

SYLLABLES = [c + v for c, v in product("bdfgklmnprstvz", "aeiou")]
VOCABULARY = 500_000
WORDS_PER_PULL = 240  # at most
START = datetime(2012, 1, 1, tzinfo=UTC)


def _word(rank):
    syllables = []
    while rank or not syllables:
        rank, digit = divmod(rank, len(SYLLABLES))
        syllables.append(SYLLABLES[digit])
    if len(syllables) > 2 and digit % 8 == 0:  # some of the rarer words are code names
        return "".join(map(str.title, syllables)) if digit % 16 else "_".join(syllables)
    return "".join(syllables)


def _zipf(rng, size, count):
    """Ranks below `size`, each about as likely as one over itself."""
    return (size ** rng.random(count)).astype(int) - 1


def _pull(number, rng, words):
    text = [words[rank] for rank in _zipf(rng, VOCABULARY, WORDS_PER_PULL).tolist()]
    author, label, area, folder, *commenters = _zipf(rng, 5000, 4 + rng.integers(4)).tolist()
    created = START + timedelta(minutes=int(rng.integers(7_000_000)))
    state = ("MERGED", "MERGED", "CLOSED", "OPEN")[rng.integers(4)]
    return {
        "url": f"https://github.com/generated/r{number % 10}/pull/{number}",
        "number": number,
        "title": f"[{words[area % 60]}] " + " ".join(text[:7]),
        "body": " ".join(text[7 : rng.integers(7, 120)]),
        "author": {"login": f"dev-{author}"},
        "state": state,
        "createdAt": created.isoformat(),
        "mergedAt": (created + timedelta(days=2)).isoformat() if state == "MERGED" else None,
        "labels": [{"name": f"kind-{label % 80}"}],
        "files": [{"path": f"src/{words[folder % 40]}/{words[folder]}.cc"}],
        "comments": [
            {"author": {"login": f"dev-{login}"}, "body": " ".join(text[120 + 40 * n :][:40])}
            for n, login in enumerate(commenters)
        ],
    }


def generate(path, size, seed=0):
    rng, words = np.random.default_rng(seed), [_word(rank) for rank in range(VOCABULARY)]
    with path.open("w") as file:
        for number in range(1, size + 1):
            file.write(json.dumps(_pull(number, rng, words)) + "\n")
    return path
