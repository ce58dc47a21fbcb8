"""`unslant verify`."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from unslant.cli import arguments as arg
from unslant.cli.outputs import check_outputs
from unslant.cli.reading import Reader
from unslant.errors import NO_TEXT
from unslant.files import writing
from unslant.records import Fact


def verify(
    model: arg.ModelSpec,
    data: arg.Data,
    out: Annotated[Path, Option(metavar="FILE", help="Where to write the table of facts.")],
    html: Annotated[Path | None, Option(metavar="FILE", help="Also save a page to review them on.")] = None,
    no_text: Annotated[bool, Option("--no-text", help="Keep sentences, names and record ids out.")] = False,
    threshold: Annotated[
        float | None, Option(metavar="SUPPORT", help="The least support of a supported fact, from 0 to 1.")
    ] = None,
    tagger: arg.Tagger = None,
    names: arg.Names = None,
    common_nouns: arg.CommonNouns = None,
    debiaser: arg.Debiaser = None,
    seed: arg.Seed = 0,
    executor: arg.Executor = None,
    to: arg.To = None,
    *,
    loading: arg.Loading,
    reader: Reader,
) -> None:
    """Tell which of a model's facts the text states, and which rest on the names."""
    from unslant.data import storage
    from unslant.report.facts import Review
    from unslant.report.page import as_html
    from unslant.report.text import as_text
    from unslant.verifying import each_fact, tagger_for

    check_outputs([out, html], [data, names, debiaser], specs=[model, tagger, *loading.options])
    loaded = loading.model(model, reader.negative)
    built = tagger_for(loaded, tagger, loading.device)
    NO_TEXT.set(no_text)
    records = reader.for_model(loaded, built).stream(data, convert=False)
    if no_text:
        records = (replace(record, id=str(number)) for number, record in enumerate(records, 1))
    how = {"names": names, "seed": seed, "threshold": threshold, "common_nouns": common_nouns}
    facts = each_fact(arg.with_debiaser(loaded, debiaser), records, built, executor=executor, **how)
    review = Review(with_text=not no_text)
    if no_text:
        facts = _without_text(facts, getattr(loaded, "labels", ()))
    storage().write_facts(review.watch(facts), out, to)
    if html:
        with writing(html) as stream:
            stream.write(as_html(review.page(), whole_page=True))
    print(f"{as_text(review.summary(), full=False)}\n\nWrote {out}.")


def _without_text(facts: Iterable[Fact], labels: Collection[Any]) -> Iterator[Fact]:
    for fact in facts:
        relation = fact.relation if fact.relation in labels else ""  # a free predicate may quote the text
        yield replace(fact, subject="", relation=relation, object="", text="", rechecks=())
