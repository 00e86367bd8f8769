"""Queries drawn from a corpus, in a form that every contender can put in its own terms."""

import random
import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

from prsearch.fields import TEXT_FIELDS, login_key, plain_key
from prsearch.query.resolver import resolve
from prsearch.query.syntax import quote
from prsearch.query.tree import Word
from prsearch.text.folding import stem
from prsearch.text.tokenizer import tokens

_PLAIN_WORD = re.compile(r"(?<!\S)[a-z]{2,}(?!\S)")
_PLAIN_PAIR = re.compile(r"(?<!\S)([a-z]{2,}) ([a-z]{2,})(?!\S)")
EVERYDAY = "everyday"  # the other kinds are each heavy in their own way
EVERYDAY_QUESTIONS = 200
SENTENCE = "sentence"
_SAMPLE = 3000  # pull requests that words are drawn from


@dataclass(frozen=True)
class Question:
    """All the parts that are given must hold."""

    words: tuple[str, ...] = ()
    phrase: tuple[str, ...] = ()
    prefix: str = ""
    without: str = ""
    author: str = ""
    label: str = ""
    year: int = 0
    newest_first: bool = False

    @property
    def has_text(self):
        return bool(self.words or self.phrase or self.prefix)

    @property
    def by_date(self):
        return self.newest_first or not self.has_text

    @property
    def seconds(self):
        first, following = (datetime(self.year + n, 1, 1, tzinfo=UTC) for n in (0, 1))
        return int(first.timestamp()), int(following.timestamp()) - 1

    def __str__(self):
        parts = [
            *self.words,
            self.phrase and f'"{" ".join(self.phrase)}"',
            self.prefix and f"{self.prefix}*",
            self.without and f"-{self.without}",
            self.author and f"author:{quote(self.author)}",
            self.label and f"label:{quote(self.label)}",
            self.year and f"date:{self.year}",
            self.newest_first and "sort:date",
        ]
        return " ".join(filter(None, parts))


def draw(pulls, per_kind=30, seed=0):
    """Distinct questions by kind. `pulls` is a sample of the corpus."""
    rng = random.Random(seed)
    pulls = rng.sample(pulls, min(len(pulls), _SAMPLE))
    texts = [f"{pull.title}\n{pull.body}" for pull in pulls]
    words = [w for w, _ in Counter(w for t in texts for w in _plain_words(t)).most_common()]
    pairs = [p for p, _ in Counter(p for t in texts for p in _PLAIN_PAIR.findall(t)).most_common()]
    titles = [(p, found) for p in pulls if len(found := _plain_words(p.title.lower())) > 2]
    long_titles = [title for _, title in titles if len(title) >= 5]
    common, middling, rare = words[:100], words[100:1000] or words, words[1000:] or words
    authors = [login_key(p.author) for p in pulls if p.author]
    labels = [plain_key(label) for p in pulls for label in p.labels]
    years = [p.date.year for p in pulls if p.date]
    pick = rng.choice

    def everyday():
        """One to three words of a title, and for a quarter of them its author."""
        pull, title = pick(titles)
        author = login_key(pull.author or "") if rng.random() < 0.25 else ""
        return Question(tuple(rng.sample(title, rng.randint(1, 3))), author=author)

    makers = {
        EVERYDAY: everyday,
        SENTENCE: lambda: Question(tuple(pick(long_titles)[:8])),
        "rare word": lambda: Question((pick(rare),)),
        "common word": lambda: Question((pick(common),)),
        "phrase": lambda: Question(phrase=pick(pairs)),
        "common phrase": lambda: Question(phrase=pick(pairs[:50])),
        "prefix": lambda: Question(prefix=pick(middling)[:4]),
        "short prefix": lambda: Question(prefix=pick(common)[:2]),
        "filter alone": lambda: (
            Question(label=pick(labels))
            if labels and pick([0, 1])
            else Question(author=pick(authors))
        ),
        "negation": lambda: Question((pick(middling),), without=pick(common)),
        "date range": lambda: Question((pick(middling),), year=pick(years)),
        "sort": lambda: Question((pick(middling),), newest_first=True),
    }
    counts = dict.fromkeys(makers, per_kind) | {EVERYDAY: EVERYDAY_QUESTIONS}
    return {
        kind: list(dict.fromkeys(make() for _ in range(20 * counts[kind])))[: counts[kind]]
        for kind, make in makers.items()
    }


def _plain_words(text):
    return list(filter(_is_one_word, _PLAIN_WORD.findall(text)))


@cache
def _is_one_word(word):
    """Not one such as "dont", for which prsearch also seeks another spelling."""
    return isinstance(resolve(word).node, Word)


def count_by_brute_force(pulls, questions):
    """Read each pull request once, with no index, and ask it every question."""
    totals = Counter()
    wanted = {term for question in questions for term in question.phrase}
    lengths = {len(question.prefix) for question in questions}
    for pull in pulls:
        terms, pairs = set(), set()
        for text in (text for field in TEXT_FIELDS for text in field.texts(pull)):
            before = ()
            for token in tokens(text):
                terms.update(token.terms)
                here = wanted.intersection(token.terms)
                if here and before:
                    pairs.update((left, right) for left in before for right in here)
                before = here
        stems, prefixes = set(map(stem, terms)), {term[:n] for term in terms for n in lengths}
        totals.update(
            q
            for q in questions
            if (not q.phrase or q.phrase in pairs)
            and (not q.prefix or q.prefix in prefixes)
            and all(stem(word) in stems for word in q.words)
            and (not q.without or stem(q.without) not in stems)
            and (not q.author or q.author == login_key(pull.author or ""))
            and (not q.label or q.label in map(plain_key, pull.labels))
            and (not q.year or (pull.date and pull.date.year == q.year))
        )
    return totals
