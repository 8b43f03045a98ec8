"""The one error type for what a user can fix, and the wording of messages."""

from collections.abc import Sequence


class IonoscoreError(Exception):
    """Its message names the file, the place, the cause and the remedy. Commands print it and exit 1."""


def listed(subject: object, problems: list[str]) -> IonoscoreError:
    """One error that reports every problem found with a file."""
    if len(problems) == 1:
        return IonoscoreError(f"{subject}: {problems[0]}")
    return IonoscoreError("\n  - ".join([f"{subject} has {len(problems)} problems:", *problems]))


def some(items: Sequence[object], most: int = 3, *, total: int | None = None) -> str:
    """The first few items, and how many more there are."""
    shown, more = ", ".join(map(str, items[:most])), (total or len(items)) - most
    return f"{shown} and {more:,} more" if more > 0 else shown


def printable(text: str) -> str:
    """A stranger's text without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)
