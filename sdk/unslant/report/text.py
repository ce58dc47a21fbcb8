"""A report as plain text."""

import io
import re
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from unslant.report.blocks import Block, Heading, Paragraph, Table, Verdict

WIDTH = 100
_TABLE_WIDTH = 160  # a label folded over two lines is harder to read than a wide table


def _inert(text: str) -> Text:
    """Users' text must not be read as markup, nor steer the terminal."""
    return Text(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text))


def as_text(blocks: Iterable[Block]) -> str:
    output = io.StringIO()
    console = Console(file=output, width=_TABLE_WIDTH, color_system=None, force_jupyter=False)
    for block in blocks:
        if isinstance(block, Heading):
            console.print(_inert(block.text))
            console.print("=" * min(len(block.text), WIDTH))
        elif isinstance(block, Paragraph | Verdict):
            console.print(_inert(block.text), end="\n\n", width=WIDTH)
        elif isinstance(block, Table):
            table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for index, title in enumerate(block.header):
                table.add_column(
                    _inert(title), justify="right" if index and block.numeric else "left", overflow="fold"
                )
            for row in block.rows:
                table.add_row(*map(_inert, row))
            console.print(table, "")
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines()).rstrip()
