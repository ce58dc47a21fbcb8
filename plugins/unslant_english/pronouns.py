"""The rules that rewrite pronouns."""

from collections.abc import Iterable
from random import Random
from typing import Literal

from .agreement import agree
from .coordination import has_ambiguous_verb
from .lexicon import Lexicon, PronounSet, Role
from .pronoun_uses import Use, by_person, find_uses
from .text import Text, with_features
from .verbs import verb_after
from .word_classes import CONJUNCTIONS, DETERMINERS
from .word_forms import lemma
from .word_lists import WORDS

Scope = Literal["all", "cluster", "one"]
GENDERS = {"he": "Masc", "she": "Fem", "it": "Neut"}


def _is_conjunct(text: Text, at: int) -> bool:
    """In "Ana and they are late" the verb stays plural whatever the pronoun."""
    words = text.words
    if words[at - 1] != "and" or not (
        text.is_capitalised(at - 2) or words[at - 3] in DETERMINERS or words[at - 2] in ("you", "i")
    ):
        return False
    start = at - 2
    while text.is_capitalised(start - 1) or words[start - 1] in DETERMINERS:
        start -= 1
    before = words[start - 1]
    return not before[:1].isalnum() or before in CONJUNCTIONS or lemma(before) in ("say", "think")


def _has_ambiguous_verb(text: Text, use: Use) -> bool:
    subject = text.roles(use.start) == {Role.SUBJECT} and use.sets[0].verb == "singular"
    return subject and has_ambiguous_verb(text, use.start, verb_after(text, use.end))


def _write(text: Text, at: int, role: Role, target: PronounSet, like: int) -> None:
    form = target.forms[role][0]
    features = text.column("feats", like)
    columns = {
        "lemma": target.forms[Role.SUBJECT if role == Role.OBJECT else role][0],
        "xpos": "PRP$" if role == Role.DEPENDENT else "PRP",
    }
    if features:
        number = "Plur" if target.verb == "plural" else "Sing"
        columns["feats"] = with_features(features, Gender=GENDERS.get(target.name), Number=number)
    if text.words[at] == "(":
        text.put(at, form.capitalize() if text.shown[at + 1].isupper() else form, **columns)
    else:
        text.replace(at, form, **columns)


def rewrite(text: Text, use: Use, target: PronounSet) -> None:
    """Put the target's form in the place of one pronoun, and make its verbs agree."""
    role = use.role(text)
    last = use.end - 1
    if use.start == last or text.merge(use.start, use.end):
        _write(text, use.start, role, target, last)
    else:  # its halves are mentions of their own
        for at in (use.start, last):
            if text.words[at] in text.lexicon.pronouns:
                _write(text, at, role, target, at)
    plural = target.verb == "plural"
    changes_number = use.sets[0].verb != ("plural" if plural else "singular")
    if role == Role.SUBJECT and changes_number and (plural or not _is_conjunct(text, use.start)):
        agree(text, use.start, use.end, plural)


def swap(text: Text, uses: Iterable[Use]) -> None:
    """He for she and she for he. Generic pairs name both already."""
    for use in uses:
        if use.end == use.start + 1 and use.family in ("he", "she"):
            rewrite(text, use, text.lexicon.sets["she" if use.family == "he" else "he"])


def sets_named(lexicon: Lexicon, names: str) -> list[PronounSet]:
    """Sets joined by `+`. `neo` is every neopronoun."""
    found: list[PronounSet] = []
    for name in names.split("+"):
        if name.strip().lower() == "neo":
            found += (known for known in lexicon.sets.values() if known.family == "neo")
        else:
            found.append(lexicon.find_set(name))
    return found


def neutral_sets(lexicon: Lexicon) -> list[PronounSet]:
    """Without those that would teach a model that "per", "co" or "hum" is usually a pronoun."""
    return [
        known
        for known in lexicon.sets.values()
        if known.family in ("they", "neo") and known.forms[Role.SUBJECT][0] not in WORDS["common_homograph"]
    ]


def rewrite_pronouns(
    text: Text, random: Random, targets: list[PronounSet], scope: Scope, sources: frozenset[str] | None
) -> None:
    uses = find_uses(text, sources)
    targets = random.sample(targets, len(targets))
    # The first set drawn that changes something.
    for target in targets:
        chosen = [use for use in uses if target not in use.sets or use.end > use.start + 1]
        unsure = [use for use in chosen if target.verb == "plural" and _has_ambiguous_verb(text, use)]
        for use in unsure:
            text.decline(use.start, "a verb may be another subject's")
        if scope == "all":
            chosen = [use for use in chosen if text.sentence_number(use.start) not in text.declined]
        else:
            people = [own for own in by_person(text, chosen) if not any(use in own for use in unsure)]
            chosen = random.choice(people) if people else []
        if chosen:
            for use in [random.choice(chosen)] if scope == "one" else chosen:
                rewrite(text, use, target)
            break
