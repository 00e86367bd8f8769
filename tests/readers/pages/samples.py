"""Parts of pages about an invented pull request, and ways to look at what was read."""

SIGN_UP = """Sign up for free
to join this conversation on GitHub.
Already have an account?
Sign in to comment"""

SUGGESTIONS = """Add this suggestion to a batch that can be applied as a single commit.
Suggestions cannot be applied while the pull request is closed.
Outdated suggestions cannot be applied."""

WINDOW_TITLE = "Cool the kiln slowly by mirela · Pull Request #412 · pottery/kiln · GitHub"
URL = "https://github.com/pottery/kiln/pull/412"

COMMENT_END = """Sorry, something went wrong.

### Uh oh!

There was an error while loading. Please reload this page.

👍2tomasz and odile reacted with thumbs up emoji

All reactions

- 👍2 reactions
"""

WHOLE_PAGE = f"""[Skip to content](#start-of-content)

[pottery](/pottery)/ **[kiln](/pottery/kiln)** Public

# Cool the kiln slowly \\#412

Merged

[tomasz](/tomasz) merged 1 commit into [pottery:main](/x) from [mirela:slow-cool](/y) Mar 6, 2025

+12 −3

## Conversation

[![@mirela](https://avatars.example/1)](/mirela)

### ![@mirela](https://avatars.example/1)**[mirela](/mirela)**  commented  \
[on Mar 3Mar 4, 2025]({URL}\\#issue-1)•   edited

Copy link

Contributor

Thick walls crack, see [#398](/pottery/kiln/issues/398). Lower `ramp\\_rate`.

Reviewers

Closed

tomasz approved these changes

{COMMENT_END}
`
    Hold at 500 degrees before the last st…
`
…

`9c0ffee`

```
…retch

Quartz inverts there.
```

[sorter](/apps/sorter) Bot added the [glaze](/pottery/kiln/labels/glaze) About glazes label \
Mar 4, 2025

**[tomasz](/tomasz)**

requested changes

[Mar 5, 2025]({URL}#pullrequestreview-20)

[View reviewed changes]({URL}/files)

### **[tomasz](/tomasz)** left a comment

There was a problem hiding this comment.

### Choose a reason for hiding this comment

Choose a reason
SpamAbuseOff TopicOutdatedDuplicateResolvedHide comment

One question.

{COMMENT_END}
Comment thread[kiln/ramp.py]({URL}/files#diff-1)
Outdated

|     |     |     |
| --- | --- | --- |
|  |  | rate = limit * 2 |

### **[tomasz](/tomasz)** [Mar 5, 2025]({URL}\\#discussion_r30)

Copy link

MemberAuthor

Why double it?

{COMMENT_END}
odile mentioned this pull request Mar 5, 2025

[Sell more mugs odile/shop#3](/odile/shop/pull/3)

Open

### sorterBotcommentedMar 5, 2025

|     |
| --- |
| Size: small<br>Risk: low |

{COMMENT_END}
tomasz merged commit [`4be11a0`](/c) into pottery:main Mar 6, 2025

3 checks passed

{SIGN_UP}

### Reviewers

[odile](/odile)odile approved these changes

Awaiting requested review from pottery/glazers

### Assignees

[mirela](/mirela)

### Labels

[glaze](/pottery/kiln/labels/glaze) About glazes

### Milestone

Spring firing

### 3 participants

{SUGGESTIONS}

## Footer

© 2025 GitHub, Inc.
"""


def html_page(timeline="", *, header=None, sidebar="", title=WINDOW_TITLE):
    if header is None:
        header = """<div class="gh-header-meta"><span class="State">Open</span>
            <a class="author">mirela</a> wants to merge 1 commit into
            <span class="commit-ref">pottery:main</span> from
            <span class="commit-ref">mirela:slow-cool</span></div>"""
    return f"""<!DOCTYPE html><html><head><title>{title}</title>
        <meta name="hostname" content="github.com"></head><body><nav>Pricing</nav>{header}
        <div class="pull-discussion-timeline"><div class="js-discussion">{timeline}</div></div>
        {sidebar}<footer>Terms</footer></body></html>"""


def html_stamp(anchor, day=4):
    return f"""<a class="js-timestamp" href="412.html#{anchor}">
        <relative-time datetime="2025-03-{day:02}T10:00:00+02:00">a while ago</relative-time></a>"""


def html_comment(author, anchor, body, *, day=4, badge=""):
    return f"""<div class="timeline-comment js-comment">
        <h3><a class="author" href="/{author}">{author}</a> {badge} commented
        {html_stamp(anchor, day)}</h3>
        <table><tr><td class="comment-body">{body}</td></tr></table>
        <form class="js-comment-update"><div class="comment-body">Nothing to preview</div></form>
        </div>"""


def html_event(author, words, anchor="event-1", day=6):
    return f"""<div class="TimelineItem"><div class="TimelineItem-body">
        <a class="author">{author}</a> {words} {html_stamp(anchor, day)}</div></div>"""


def bodies(record):
    return [comment.body for comment in record.comments or ()]


def everything_kept(record):
    messages = [commit.message for commit in record.commits or ()]
    return "\n".join(filter(None, [record.body, *bodies(record), *messages]))
