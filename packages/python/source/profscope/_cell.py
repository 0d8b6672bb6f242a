"""A saved report as the output of a notebook's cell."""

from __future__ import annotations

from importlib import resources

# A report's page ends its data with this field, which holds the profile.
FIELD = ',"report":'
END = "}</script>"


def frame(report: str, height: int) -> str:
    """The report's profile goes into a page that holds the same viewer in less room."""
    profile = report.partition(FIELD)[2].partition(END)[0]
    page = resources.files(__package__).joinpath("cell.html").read_text(encoding="utf-8")
    page = page.replace(f"{FIELD}null{END}", FIELD + profile + END, 1)
    escaped = page.replace("&", "&amp;").replace('"', "&quot;")
    return (
        '<iframe title="Profscope" sandbox="allow-scripts allow-downloads" allow="clipboard-write *" '
        f'style="width: 100%; height: {height:d}px; box-sizing: border-box; border: 1px solid #8886" srcdoc="{escaped}"></iframe>'
    )
