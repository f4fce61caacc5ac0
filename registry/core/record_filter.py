"""Which records were asked for. `export`, `search`, the app's directory and the API share it."""

from dataclasses import dataclass

from registry.core.report_request import NAMES


@dataclass(frozen=True)
class RecordFilter:
    """A record must pass every part. Within a part, any one of the values will do."""

    taxonomy: str | None = None  # Whose categories, verdicts and labels are meant. None is the default one.
    statuses: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    disagreement: bool | None = None
    night: int | None = None  # The last that tried the name.
    source: str | None = None
    groups: tuple[tuple[str, str], ...] = ()  # Each a dimension of reports, and one of its groups.
    fields: tuple[tuple[str, str], ...] = ()  # Each a text field of the record, and its value in any letter case.
    words: str | None = None  # In the name or the title.
    labelled: bool | None = None
    unsettled: bool = False  # Only the disagreements that wait for a label.
    listed: bool = False  # Leave out the names that only an archive knows.
    unit: str = NAMES  # With sites or businesses, only the name that a report counts for each.
