import json
from datetime import UTC, datetime

import pytest

from prsearch.model import Commit
from prsearch.readers.pages import read_page
from tests.readers.pages.samples import (
    URL,
    WINDOW_TITLE,
    bodies,
    html_comment,
    html_event,
    html_page,
    html_stamp,
)

SHA = "4be11a0" + "c" * 33


def march(day):
    return datetime(2025, 3, day, 8, tzinfo=UTC)


def test_the_description_and_the_comments():
    timeline = html_comment("mirela", "issue-1", "<p>Thick walls crack.</p>")
    timeline += html_comment("sorter", "issuecomment-2", "Small", day=5, badge="<span>Bot</span>")
    record = read_page(html_page(timeline), "other/repo")
    assert (record.url, record.title, record.author) == (URL, "Cool the kiln slowly", "mirela")
    assert (record.state, record.base, record.head) == ("open", "main", "slow-cool")
    assert (record.body, record.created) == ("Thick walls crack.", march(4))
    [comment] = record.comments
    assert (comment.author, comment.bot, comment.created) == ("sorter", True, march(5))
    assert (comment.body, comment.url) == ("Small", f"{URL}#issuecomment-2")


def test_no_description_is_an_empty_one():
    placeholder = html_comment("mirela", "issue-1", "<p><em>No description provided.</em></p>")
    assert read_page(html_page(placeholder)).body == ""


@pytest.mark.parametrize(
    ("badge", "state", "draft"),
    [
        ('<div class="state state-closed">Closed</div>', "closed", None),
        ('<span class="State" title="Status: Draft">Draft</span>', "open", True),
    ],
)
def test_the_badge_gives_the_state_whatever_the_byline_says(badge, state, draft):
    header = f'<div class="gh-header-meta">{badge} mirela wants to merge 1 commit into</div>'
    record = read_page(html_page(header=header))
    assert (record.state, record.draft) == (state, draft)


def test_who_merged_is_not_the_author():
    header = f"""<div class="gh-header-meta"><span class="State">Merged</span>
        <a class="author">tomasz</a> merged 2 commits into main {html_stamp("", 6)}</div>"""
    merge = html_event("tomasz", f'merged commit <a href="/c/{SHA}"><code>4be11a0</code></a> into')
    record = read_page(html_page(merge, header=header))
    assert (record.author, record.merged_by, record.merge_commit) == ("mirela", "tomasz", SHA)
    assert (record.created, record.merged, record.closed) == (None, march(6), march(6))


def test_the_react_header_is_read_from_its_data():
    pull = {"state": "MERGED", "baseBranch": "main", "mergedBy": "tomasz", "headBranch": 7}
    pull["mergedTime"] = "2025-03-06T08:00:00Z"
    data = json.dumps({"payload": {"pullRequestsLayoutRoute": {"pullRequest": pull}}})
    script = f'<script data-target="react-app.embeddedData">{data}</script>'
    record = read_page(html_page(header=script))
    assert (record.state, record.merged_by, record.merged) == ("merged", "tomasz", march(6))
    assert (record.base, record.head) == ("main", None)


def test_closing_and_reopening_are_events():
    timeline = html_event("tomasz", "closed this in <code>4be11a0</code>", day=5)
    timeline += html_event("mirela", "reopened this") + html_event("odile", "self-assigned this")
    record = read_page(html_page(timeline))
    assert [(event.kind, event.actor, event.time, event.commit) for event in record.events] == [
        ("closed", "tomasz", march(5), "4be11a0"),
        ("reopened", "mirela", march(6), None),
    ]
    assert record.closed is None
    assert "odile self-assigned this" in record.dropped[0].text


def test_a_review_has_its_verdict_its_text_and_its_threads():
    timeline = html_event("tomasz", "approved these changes", "pullrequestreview-3")
    timeline += html_comment("tomasz", "pullrequestreview-3", "Lovely.")
    timeline += f"""<details class="js-resolvable-timeline-thread-container">
        <a class="text-mono">kiln/ramp.py</a><table><tr><td>rate = limit</td></tr></table>
        {html_comment("tomasz", "discussion_r4", "Why?")}</details>"""
    review, inline = read_page(html_page(timeline)).comments
    assert (review.kind, review.verdict, review.body) == ("review", "approved", "Lovely.")
    assert (inline.kind, inline.path, inline.body) == ("inline", "kiln/ramp.py", "Why?")


def test_a_comment_that_the_page_holds_twice_is_read_once():
    timeline = f"""<div class="minimized-comment">{html_comment("tomasz", "", "Hm")}</div>
        <div class="unminimized-comment">{html_comment("tomasz", "issuecomment-2", "Hm")}</div>"""
    [comment] = read_page(html_page(timeline)).comments
    assert comment.url == f"{URL}#issuecomment-2"


def test_the_branchs_commits_are_kept_and_referring_ones_are_not():
    def row(subject, rest):
        return f"""<div class="js-details-container">
            <code><a class="markdown-title" href="/c/{SHA}">{subject}</a></code>
            <code>4be11a0</code><pre>{rest}</pre></div>"""

    timeline = f"""<div class="TimelineItem">{row("Hold the hea…", "…t")}</div>
        <div class="TimelineItem"><div id="ref-commit-1"></div>{row("Bump kiln", "")}</div>"""
    assert read_page(html_page(timeline)).commits == (Commit(sha=SHA, message="Hold the heat"),)


def test_the_sidebar_without_the_menus_that_a_member_sees():
    sections = {
        "Reviewers": """<tool-tip>tomasz approved these changes</tool-tip>
            <span aria-label="Awaiting requested review from odile"></span>""",
        "Assignees": '<a class="assignee">mirela</a>',
        "Labels": """<details-menu><a class="IssueLabel">unchosen</a></details-menu>
            <a class="IssueLabel" data-name="area: glaze">area: gl…</a>""",
        "Milestone": '<a class="milestone-name">Spring firing</a>',
    }
    sidebar = "".join(
        f'<div class="discussion-sidebar-item"><h3 class="discussion-sidebar-heading">{name}</h3>'
        f"{content}</div>"
        for name, content in sections.items()
    )
    record = read_page(html_page(sidebar=sidebar))
    assert (record.approved_by, record.review_requested) == (("tomasz",), ("odile",))
    assert (record.assignees, record.labels) == (("mirela",), ("area: glaze",))
    assert record.milestone == "Spring firing"


def test_the_files_tab_gives_files_and_no_description():
    page = html_page().replace("pull-discussion-timeline", "diff-view")
    file = '<div id="files"><div class="file-header" data-path="kiln/ramp.py"></div></div>'
    record = read_page(page.replace('<div class="js-discussion"></div>', file))
    assert (record.files, record.body, record.labels) == (("kiln/ramp.py",), None, None)


def test_an_enterprise_server_is_its_own_host():
    page = html_page().replace('content="github.com"', 'content="code.pottery.example"')
    assert read_page(page).url == "https://code.pottery.example/pottery/kiln/pull/412"


def test_html_from_reader_mode_is_read_as_text():
    record = read_page(f"<html><head><title>{WINDOW_TITLE}</title></head><body><p>Walls crack.")
    assert (record.url, record.body) == (URL, "Walls crack.")


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("<p>Use <code>Vec&lt;T&gt;</code> in a_b<br>\nnow</p>", "Use `Vec<T>` in a_b\nnow"),
        (
            "<blockquote><p>Landed in 4be11a0</p></blockquote><p>No.</p>",
            "> Landed in 4be11a0\n\nNo.",
        ),
        (
            '<div class="highlight highlight-source-python"><pre>if <b>a</b>:\n    b()</pre></div>',
            "```python\nif a:\n    b()\n```",
        ),
        ("<pre><code>```\nx\n```</code></pre>", "````\n```\nx\n```\n````"),
        (
            '<ul><li><input type="checkbox" checked> Fired</li><li>Glazed</li></ul>',
            "- [x] Fired\n- Glazed",
        ),
        (
            '<a class="user-mention">@odile</a> <a class="issue-link" href="/i">#9</a>',
            "@odile #9",
        ),
        ('<a href="/pottery/kiln/wiki">wiki</a>', "[wiki](https://github.com/pottery/kiln/wiki)"),
        ('<a href="javascript:go()">go</a> <img class="emoji" alt=":fire:" src="f">', "go :fire:"),
        (
            '<div class="js-suggested-changes-blob">Suggested change<table><tr>'
            '<td class="blob-code-deletion">a</td><td class="blob-code-addition">b</table></div>',
            "```suggestion\nb\n```",
        ),
        (
            "<details><summary>Log</summary><p>Too hot</p></details>",
            "<details>\n<summary>Log</summary>\n\nToo hot\n\n</details>",
        ),
        (
            "<table><tr><th>ramp</th></tr><tr><td>slow</td></tr></table>",
            "| ramp |\n| --- |\n| slow |",
        ),
    ],
)
def test_comments_become_the_markdown_that_was_typed(markup, markdown):
    page = html_page(html_comment("tomasz", "issuecomment-2", markup))
    assert bodies(read_page(page)) == [markdown]


def test_a_thread_has_its_lines_and_its_replies():
    rows = "".join(
        f"""<tr><td data-line-number="{number}"></td><td class="blob-code blob-code-{kind}">
        <span class="blob-code-inner blob-code-marker-{kind}">{code}</span></td></tr>"""
        for number, kind, code in [(7, "context", "def ramp():"), (8, "addition", "  rate = 2")]
    )
    thread = f"""<div class="js-resolvable-timeline-thread-container">
        <span class="js-multi-line-preview-start">+7</span><table class="diff-table">{rows}</table>
        {html_comment("tomasz", "discussion_r4", "Why?")}
        {html_comment("tomasz", "discussion_r5", "Why?")}</div>"""
    first, reply = read_page(html_page(thread)).comments
    assert (first.id, first.reply_to, reply.reply_to) == ("discussion_r4", None, "discussion_r4")
    assert (first.start_line, first.line, first.hunk) == (7, 8, " def ramp():\n+  rate = 2")
