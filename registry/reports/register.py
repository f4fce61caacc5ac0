"""Read a business register: each business's VAT number, activity code and region."""

from dataclasses import dataclass
from typing import NamedTuple


class Business(NamedTuple):
    sections: str  # The NACE Rev. 2 sections that its code allows, the main one first.
    region: str | None


@dataclass(frozen=True)
class Register:
    name: str
    revision: str
    businesses: dict[str, Business]  # By VAT number.
    bad_lines: int
    repeated: int
