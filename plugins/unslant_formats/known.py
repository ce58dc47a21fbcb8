"""The tables of formats.toml."""

import tomllib
from importlib import resources

KNOWN = tomllib.loads(resources.files("unslant_formats").joinpath("formats.toml").read_text(encoding="utf-8"))
FORMS: dict[str, str] = KNOWN["pronouns"]
FAMILY_OF = {form: family for family, forms in FORMS.items() for form in forms.split()}
