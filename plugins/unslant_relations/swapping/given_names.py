"""Given names from all of Faker's locales, and the gender that each usually signals."""

import pkgutil
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any, Literal

Gender = Literal["female", "male"]
GENDERS: tuple[Gender, ...] = ("female", "male")

# A name signals a gender if this share of the lists that have it agree. "Andrea" and "Kim" do not.
_AGREEMENT = 0.75


def faker_people(locale: str) -> Any:
    """Faker's class of names for a locale."""
    return import_module(f"faker.providers.person.{locale}").Provider


@cache
def given_names() -> Mapping[str, Gender | None]:
    """Each given name, with its usual gender or `None`."""
    from faker.providers import person

    votes: dict[str, Counter[Gender]] = defaultdict(Counter)
    for locale in pkgutil.iter_modules(person.__path__):
        people = vars(faker_people(locale.name))  # its own lists: inherited ones would vote twice
        for gender in GENDERS:
            for name in set(
                people.get(f"first_romanized_names_{gender}", people.get(f"first_names_{gender}", ()))
            ):
                votes[name.capitalize() if name.isupper() else name][gender] += 1
    return {
        name: next((gender for gender in GENDERS if own[gender] >= _AGREEMENT * own.total()), None)
        for name, own in votes.items()
    }
