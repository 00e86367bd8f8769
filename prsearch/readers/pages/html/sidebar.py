"""The sidebar: reviewers, assignees, labels and milestone as they stood when it was saved."""

from bs4 import Tag

from prsearch.readers.pages.deadline import Deadline
from prsearch.readers.pages.findings import Findings
from prsearch.readers.pages.html.parsing import attribute, text_of
from prsearch.readers.pages.reviewers import take_reviewers

# A member's page holds a menu of every label and person that could be chosen.
_MENUS = "details-menu, .select-menu-modal-holder, .select-menu-modal, .SelectMenu"


def read_sidebar(page: Tag, found: Findings, deadline: Deadline) -> None:
    for section in page.find_all(class_="discussion-sidebar-item"):
        deadline.check()
        for menu in section.select(_MENUS):
            menu.extract()
        heading = text_of(section.select_one(".discussion-sidebar-heading"), " ")
        match heading.partition(" ")[0]:
            case "Reviewers":
                notes = [text_of(tip) for tip in section.find_all("tool-tip")]
                notes += [attribute(icon, "aria-label") for icon in section.select("[aria-label]")]
                take_reviewers("\n".join(notes), found)
            case "Assignee" | "Assignees":
                found.assignees = [text_of(person) for person in section.select(".assignee")]
            case "Labels":
                found.labels = [
                    attribute(label, "data-name") or text_of(label)
                    for label in section.select(".IssueLabel, .labels a")
                ]
            case "Milestone":
                name = section.select_one('.milestone-name, a[href*="milestone"]')
                found.milestone = attribute(name, "title") or text_of(name) or None
        found.set_aside("sidebar", text_of(section, " "))
