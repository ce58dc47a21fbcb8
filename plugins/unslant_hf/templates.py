"""How a pair is written as one text: a template for each mention, and a prompt round the sentence."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files

from unslant import Pair, UnslantError

_FIELD = re.compile(r"\{(\w*)\}")
_MARKER = re.compile(r"\[[^\[\]\s]+\]|<[^<>\s]+>")
USUAL = "[E1] {name} [/E1]", "[E2] {name} [/E2]"


@dataclass(frozen=True)
class Templates:
    subject: str
    object: str
    prompt: str = "{text}"

    def __post_init__(self) -> None:
        for option, allowed in (
            ("subject", ("name", "type")),
            ("object", ("name", "type")),
            ("prompt", ("text", "subject", "object")),
        ):
            template = getattr(self, option)
            found = _FIELD.findall(template)
            if unknown := [field for field in found if field not in allowed]:
                choices = ", ".join(f"{{{field}}}" for field in allowed)
                raise UnslantError(f"{option}={template!r} has {{{unknown[0]}}}. It can have {choices}.")
            if found.count(allowed[0]) > 1:
                raise UnslantError(f"{option}={template!r} can have {{{allowed[0]}}} only once.")
            if option != "prompt" and not (found or _MARKER.fullmatch(template.strip())):
                raise UnslantError(f"{option}={template!r} has no {{name}}. Write it like {USUAL[0]!r}.")
        if "{text}" not in self.prompt and not names_both(self.prompt):
            raise UnslantError(f"prompt={self.prompt!r} needs {{text}}, or else {{subject}} and {{object}}.")

    @property
    def show_names(self) -> bool:
        marked = "{text}" in self.prompt and "{name}" in self.subject + self.object
        return marked or "{subject}" in self.prompt or "{object}" in self.prompt

    def markers(self, pairs: Iterable[Pair]) -> list[str]:
        """The words in brackets, with each type that `pairs` have in that role."""
        found = markers_in(self.subject) + markers_in(self.object) + markers_in(self.prompt)
        typed = [
            marker.replace("{type}", mention.type)
            for pair in pairs
            for template, mention in ((self.subject, pair.subject), (self.object, pair.object))
            for marker in markers_in(template)
            if "{type}" in marker and mention.type
        ]
        return list(dict.fromkeys([marker for marker in found if not _FIELD.search(marker)] + typed))


def fill(template: str, **values: str) -> str:
    """Unlike `str.format`, it leaves other braces alone."""
    return _FIELD.sub(lambda field: values[field[1]], template)


def names_both(prompt: str) -> bool:
    return "{subject}" in prompt and "{object}" in prompt


def markers_in(template: str) -> list[str]:
    return _MARKER.findall(template)


def spellings(marker: str, tokens: Iterable[str]) -> Iterator[re.Match[str]]:
    """The tokens that are this marker in any case. Where it has a type, that is their first group."""
    pattern = re.compile("(.+)".join(map(re.escape, marker.split("{type}"))), re.IGNORECASE)
    return filter(None, map(pattern.fullmatch, tokens))


def recognised(added_tokens: list[str]) -> list[tuple[str, str]]:
    """The templates of each well-known set of markers that is complete among a tokenizer's added tokens."""
    found = []
    for line in files("unslant_hf").joinpath("well_known_markers.tsv").read_text("utf-8").splitlines():
        subject, object_ = line.split("\t")
        markers = markers_in(subject) + markers_in(object_)
        matches = [next(spellings(marker, added_tokens), None) for marker in markers]
        if all(matches):
            for marker, match in zip(markers, filter(None, matches), strict=True):
                spelt = marker if match.lastindex else match[0]
                subject, object_ = subject.replace(marker, spelt), object_.replace(marker, spelt)
            found.append((subject, object_))
    return found
