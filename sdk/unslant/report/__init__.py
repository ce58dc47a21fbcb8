"""The result of an audit, a comparison or a scoring: one JSON document, and ways to show it."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from unslant.files import PathLike, load_versioned, writing
from unslant.registry.tasks import task_named
from unslant.report.blocks import Block, Command, Paragraph, Section, Verdict, signed
from unslant.report.requirements import Requirement
from unslant.report.text import as_text

FORMAT_VERSION = 2
_SLICES_NAMED = 3
_MANY_EXAMPLES = 500


class Report:
    """The result of `audit`, `compare` or `score`. Print it, show it in a notebook, or save it.

    Figures are fractions. A report quotes sentences and names, unless it comes from `without_text`.

    Args:
        data: The report's content, as `to_dict` gives it.

    Example:
        >>> import unslant
        >>> gold = [unslant.Prediction("1", "founded"), unslant.Prediction("2", "founded")]
        >>> report = unslant.score(gold, [gold[0], unslant.Prediction("2", "no_relation")])
        >>> report.metrics["accuracy"]
        0.5
        >>> report.unmet("accuracy>=0.9")
        ['accuracy>=0.9 is not met: accuracy is 0.5.']
    """

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = {"format": "unslant-report", "version": FORMAT_VERSION, **data}

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a report that was saved as JSON.

        Args:
            path: The file that `save` wrote.

        Returns:
            The report.

        Raises:
            UnslantError: If the file is not a report, or is of a later version.
        """
        return cls(load_versioned(path, "report", FORMAT_VERSION))

    @property
    def metrics(self) -> dict[str, Any]:
        """The headline figures: those of the debiased model if there is one, and B minus A in a comparison."""
        metrics: dict[str, Any] = _copied(self._data["metrics"])
        return metrics

    def unmet(self, *requirements: str) -> list[str]:
        """Check figures of `metrics` against bounds, as `--require` does.

        Args:
            *requirements: Conditions such as `"swap_drop<=0.03"`. A nested figure is written `lea.f1`, and the
                ends of a figure's 95% interval `macro_f1.low` and `macro_f1.high`. `flips[region=north]` is a
                figure on one value of a slice, and `flips[region]` on each.

        Returns:
            A sentence for each requirement that is not met, so an empty list if all are.

        Raises:
            UnslantError: If a requirement cannot be read, or names a figure that this report lacks.
        """
        failures = [Requirement.parse(text).failure(self._data) for text in requirements]
        return [failure for failure in failures if failure]

    def to_dict(self) -> dict[str, Any]:
        """Everything in the report, as the JSON has it."""
        data: dict[str, Any] = _copied(self._data)
        return data

    def to_text(self, *, full: bool = False) -> str:
        """The report as plain text.

        Args:
            full: Give every table. Otherwise it is what `print` shows: the verdict, the main table and the
                next step.

        Returns:
            The text.
        """
        return as_text([*self._findings(), *self._next_step()], full=full)

    def without_text(self) -> Self:
        """The same figures, with no sentence, name or record id in them."""
        emptied: dict[str, Any] = {
            key: [] for key in ("examples", "errors") if key == "examples" or key in self._data
        }
        return type(self)(self._data | emptied | {"text_left_out": True})

    def save(self, path: PathLike) -> None:
        """Write the report to a file.

        Args:
            path: A name that ends in `.html` gets the page. Any other gets JSON, which `Report.load` opens.

        Raises:
            UnslantError: If the file cannot be written.
        """
        if Path(path).suffix.lower() in (".html", ".htm"):
            self.save_html(path)
        else:
            indent = 2 if len(self._data.get("examples", ())) < _MANY_EXAMPLES else None  # indenting is slow
            with writing(path) as stream:
                print(json.dumps(self._data, indent=indent, ensure_ascii=False, allow_nan=False), file=stream)

    def save_html(self, path: PathLike) -> None:
        """Write one page that needs no other file and fetches nothing.

        Args:
            path: The file to write, whatever its name ends in.

        Raises:
            UnslantError: If the file cannot be written.
        """
        from unslant.report.page import as_html

        with writing(path) as stream:
            stream.write(as_html(self._page(), whole_page=True))

    def _findings(self) -> list[Block]:
        blocks = list(task_named(self._data["task"]).layout(self._data))
        last = max((n for n, block in enumerate(blocks) if isinstance(block, Verdict)), default=0)
        return [*blocks[: last + 1], *self._slice_verdict(), *blocks[last + 1 :]]

    def _slice_verdict(self) -> Iterator[Block]:
        named: dict[str, str] = {}
        for each in self._data.get("worse_slices", ()):
            named.setdefault(f"{each['slice']} is {each['value']}", f"{each['figure']} {signed(each['gap'])}")
        if named:
            compared = self._data["kind"] == "compare"
            opening = "B is clearly worse than A" if compared else "It does clearly worse than elsewhere"
            places = [f"where {place} ({gap})" for place, gap in named.items()]
            more = f", and on {len(places) - _SLICES_NAMED} more" if len(places) > _SLICES_NAMED else ""
            yield Verdict(f"{opening} {', and '.join(places[:_SLICES_NAMED])}{more}.")

    def _next_step(self) -> Iterator[Block]:
        for step in self._data.get("next_step", ()):
            yield Paragraph(step["text"])
            yield Command("\n".join(step["commands"]))

    def _page(self) -> list[Block]:
        """The short report, and then the detail."""
        blocks = self._findings()
        detail = [block for block in blocks if isinstance(block, Section)]
        return [*(block for block in blocks if not isinstance(block, Section)), *self._next_step(), *detail]

    def _repr_html_(self) -> str:
        from unslant.report.page import as_html

        return as_html(self._page(), whole_page=False)

    def __repr__(self) -> str:
        return _encodable(self.to_text())


def _copied(value: Any) -> Any:
    """A deep copy with lists for tuples. A report shares its records' tuples of words, to save memory."""
    return json.loads(json.dumps(value))


def _encodable(text: str) -> str:
    """The text with escapes for what standard output cannot encode, as a redirect on Windows cannot."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
