"""The fixtures of each release, and what a release answers from its store."""

from pathlib import Path

from support.commands import export, invoke

RELEASES = sorted((Path(__file__).parents[1] / "fixtures").glob("release-*"))


def answers_of(db):
    return {
        "records": export(db),
        "labels": invoke("labels", "export", "--db", db),
        "audit": invoke("audit", "items", 1, "--db", db),
        "frozen": invoke("report", "--db", db, "--frozen", "first", "--format", "text"),
    }
