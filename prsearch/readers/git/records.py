"""A commit, as the record of the pull request that it landed."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from prsearch.model import Commit, Problem, Record, Skipped
from prsearch.readers import limits
from prsearch.readers.git import conventions
from prsearch.readers.git.commits import GitCommit, Person
from prsearch.readers.git.conventions import MAX_LINE, Layout, Mention, approvers, split_message
from prsearch.readers.git.project import Project
from prsearch.text.reverts import claims

NO_PULL_REQUEST = Skipped(source="", reason="a commit that names no pull request")

_CUT_SUBJECT = re.compile(r"(.*)…( \(#[0-9]++\))?")
_ENDING = re.compile(r" \(#[0-9]{1,9}\)$")
_META_REVERT = re.compile(r"(?:Revert|Back out) D[0-9]++: ")
# A bot that carries a ghstack pull request over to the main branch is the commit's author.
_RELAYED = re.compile(r"ghstack PR number:\s\S*/([0-9]++)\sby\s@([\w-]++)")
_BRANCH_MERGE = re.compile(r"Merge branch '(?P<head>[^']++)' into '(?P<base>[^']++)'")


class Landing(NamedTuple):
    """A pull request that a commit names, and what its message says of it."""

    mention: Mention
    layout: Layout
    by_merge: bool = False  # so the commit's author is who merged
    weak: bool = False
    approved_by: tuple[str, ...] | None = None

    def doubted(self) -> "Landing":
        """The same for a commit that may be of another history, unless it names the repository."""
        return self._replace(weak=not self.mention.repo)


def landings(commit: GitCommit, project: Project) -> list[Landing]:
    """The pull requests that the commit lands: one or none, except for a batch by bors."""
    subject, body = _subject_and_body(commit.message)
    if batch := conventions.bors_batch(subject, body):
        return [
            Landing(mention, Layout(mention.title, text), by_merge=True) for mention, text in batch
        ]
    trailers, closes = conventions.trailer_mentions(commit.message)
    own, own_closes = list(filter(project.owns, trailers)), list(filter(project.owns, closes))
    foreign: set[int] = set()
    if own != trailers or own_closes != closes:
        foreign = {m.number for m in trailers + closes} - {m.number for m in own + own_closes}

    if merge := conventions.merge_mention(subject, commit.message, commit.is_merge):
        if not project.owns(merge) or merge.number in foreign:
            return []
        for trailer in own:
            if trailer.number == merge.number and trailer.owner and not merge.owner:
                merge = merge._replace(owner=trailer.owner, head=trailer.head)
        by_merge = commit.is_merge or not subject.startswith("PR #")
        reviewers = approvers(subject) if " merge of " in subject else None
        return [Landing(merge, split_message(body, merge.title), by_merge, approved_by=reviewers)]

    suffix = conventions.suffix_mention(subject)
    if suffix and not _can_be_own(suffix, commit, project, foreign):
        suffix = None
    agreeing = [m for m in own + own_closes if suffix and m.number == suffix.number]
    # People also write "Closes URL" about a pull request that theirs replaces.
    named = agreeing or own or ([] if suffix else own_closes)
    mention = named[-1] if named else suffix
    if not mention:
        return []
    if branches := _BRANCH_MERGE.match(subject):
        if not named:
            return []
        mention = mention._replace(head=branches["head"], base=branches["base"])
        return [Landing(mention, split_message(body, None), by_merge=True)]
    title = suffix.title if suffix and suffix.number == mention.number else subject
    return [Landing(mention, Layout(title or None, body), commit.is_merge, weak=not named)]


def needs_branch(landing: Landing, project: Project) -> bool:
    """Whether only the branch's own commits can tell the author or the title."""
    return landing.by_merge and not (
        _stated_author(landing.mention, project) and landing.layout.title
    )


def landing_record(
    commit: GitCommit,
    landing: Landing,
    project: Project,
    *,
    tip: GitCommit | None = None,
    branch: Sequence[GitCommit] = (),
    release: str | None = None,
) -> Record:
    """`tip` is the last commit of the merged branch, and `branch` all of them, where known."""
    mention, layout = landing.mention, landing.layout
    merger = commit.author if commit.is_merge and landing.by_merge else commit.committer
    author = _author(commit, landing, project, tip)
    title = layout.title or _stand_in_title(landing, tip)
    inferred = {
        "author": author.inferred,
        "merged_by": merger.inferred,
        "title": title and not layout.title,
        "merged": commit.authored_time and not commit.is_merge,
    }
    return Record(
        kind="commit",
        host=project.host,
        repo=project.repo,
        number=mention.number,
        url=project.url(mention),
        title=title,
        body=layout.body,
        author=author.login,
        merged=commit.time,
        merged_by=merger.login,
        merge_commit=commit.sha,
        base=mention.base or layout.base,
        head=mention.head,
        release=release,
        approved_by=landing.approved_by,
        files=commit.files and commit.files[: limits.MAX_PATHS],
        comments=layout.comments,
        commits=tuple(map(_commit, branch[: limits.MAX_BRANCH_COMMITS])) or layout.commits,
        landing=_commit(commit),
        inferred=tuple(filter(inferred.get, inferred)),
        weak_number=landing.weak,
    )


def revert_or_skipped(commit: GitCommit, project: Project) -> Record | Skipped:
    """A commit without a pull request matters only for what it reverts."""
    subject, body = _subject_and_body(commit.message)
    if not claims(subject, body):
        return NO_PULL_REQUEST
    return Record(
        kind="commit",
        host=project.host,
        repo=project.repo,
        title=subject,
        body=body,
        merged=commit.time,
        merged_by=commit.author.login,
        landing=_commit(commit),
    )


def past_limits(
    commit: GitCommit, landings: list[Landing], branch: Sequence[GitCommit] = ()
) -> Iterator[Problem]:
    """What is left out of a commit. Only its message matters if it lands nothing."""

    def problem(limit: int, what: str) -> Problem:
        cause = f"commit {commit.sha[:12]} has more than {limit:,} {what}; the rest is left out"
        return Problem(source="", cause=cause)

    if commit.message_is_cut:
        yield problem(limits.MAX_MESSAGE_CHARACTERS, "characters in its message")
    if landings and commit.patch_is_cut:
        yield problem(limits.MAX_PRINTED_CHARACTERS, "characters with its patch")
    if landings and len(commit.files or ()) > limits.MAX_PATHS:
        yield problem(limits.MAX_PATHS, "changed paths")
    if len(branch) > limits.MAX_BRANCH_COMMITS:
        yield problem(limits.MAX_BRANCH_COMMITS, "commits on its branch")


def _stand_in_title(landing: Landing, tip: GitCommit | None) -> str | None:
    """The branch's last subject; or the description's first line, for a subject of only "(#N)"."""
    text = tip.message if tip else "" if landing.by_merge else landing.layout.body
    return text.removeprefix("Summary:").lstrip().partition("\n")[0][:MAX_LINE] or None


def _commit(commit: GitCommit) -> Commit:
    return Commit(sha=commit.sha, message=commit.message, time=commit.time)


def _subject_and_body(message: str) -> tuple[str, str]:
    subject, _, body = message.partition("\n")
    subject, body = subject.strip(), body.strip()
    # GitHub cuts a long title in two, with an ellipsis on either side.
    if body.startswith("…") and (cut := _CUT_SUBJECT.fullmatch(subject)):
        rest, _, body = body[1:].partition("\n")
        number = cut[2] if cut[2] and not rest.endswith(cut[2]) else ""
        subject = cut[1] + rest.rstrip() + number
    if len(subject) > MAX_LINE:  # a whole message on one line, which may still end in its number
        ending = _ENDING.search(subject)
        subject, body = subject[:MAX_LINE] + (ending[0] if ending else ""), f"{subject}\n{body}"
    return subject, body.strip()


def _can_be_own(suffix: Mention, commit: GitCommit, project: Project, foreign: set[int]) -> bool:
    if not project.owns(suffix) or suffix.number in foreign:
        return False
    if project.forge == "gitlab":
        return f"(!{suffix.number})" in commit.message  # there, "#" is for issues
    # Meta's revert repeats a subject, number and all, and has a trailer if it has a pull request.
    repeats = _META_REVERT.match(commit.message) and "fbshipit-source-id" in commit.message
    return not repeats or f"/pull/{suffix.number}" in commit.message


def _author(commit: GitCommit, landing: Landing, project: Project, tip: GitCommit | None) -> Person:
    mention = landing.mention
    if login := _stated_author(mention, project):
        return Person(login)
    if not landing.by_merge:
        if relayed := _RELAYED.search(commit.message):
            return Person(relayed[2], inferred=relayed[1] != str(mention.number))
        return commit.author
    if (mention.head or "").startswith("dependabot/"):
        return Person("dependabot[bot]", inferred=True)
    if tip and tip.author.login:
        return Person(tip.author.login, inferred=True)
    # An organisation has no commits, so an owner who merged is a person.
    if mention.owner and mention.owner.lower() == (commit.author.login or "").lower():
        return Person(mention.owner, inferred=True)
    return Person()


def _stated_author(mention: Mention, project: Project) -> str | None:
    """A branch of the project itself says nothing about who pushed it."""
    project = (project.repo or "").partition("/")[0].lower()
    is_fork = mention.owner and mention.owner.lower() != project
    return mention.login or (mention.owner if is_fork else None)
