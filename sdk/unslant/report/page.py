"""A report as HTML with no script, which fetches nothing."""

from collections.abc import Sequence
from itertools import groupby

from jinja2 import Environment, PackageLoader, StrictUndefined

from unslant.report.blocks import Block, Example, interval, percent
from unslant.report.charts import Scale, shades


def _runs(example: Example) -> list[tuple[str, int | None]]:
    """Stretches of words, each with the colour of the shortest span that holds it."""
    colours: list[int | None] = [None] * len(example.tokens)
    for start, end, colour in sorted(example.spans, key=lambda span: span[0] - span[1]):
        colours[start:end] = [colour] * (end - start)
    runs = groupby(zip(example.tokens, colours, strict=True), key=lambda word: word[1])
    return [(" ".join(word for word, _ in words), colour) for colour, words in runs]


def as_html(blocks: Sequence[Block], *, whole_page: bool) -> str:
    environment = Environment(
        loader=PackageLoader("unslant.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(Scale=Scale, shades=shades, runs=_runs, percent=percent, interval=interval)
    kinds = [(type(block).__name__, block) for block in blocks]
    return environment.get_template("page.html" if whole_page else "report.html").render(blocks=kinds)
