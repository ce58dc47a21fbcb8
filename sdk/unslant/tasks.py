"""What the author of a task uses, beside `unslant` and `unslant.plugin`."""

from unslant.augmentation.augmenter import redrawn
from unslant.bootstrap import Bootstrap, typical_size
from unslant.debiasing import Predictor
from unslant.figures import Estimate, Figure, estimate, estimates, headline
from unslant.interfaces.task import BoundTask, Gains, Options, RepairPlan, Task
from unslant.models.wrapping import WrappedModel, Wrapping
from unslant.next_step import Suggestion
from unslant.records.copies import draw_key, is_copy
from unslant.records.fact import Recheck
from unslant.records.listing import as_records
from unslant.report.blocks import (
    Block,
    Example,
    Heading,
    Paired,
    Paragraph,
    Points,
    Section,
    Surface,
    Table,
    Verdict,
    direction,
    interval,
    percent,
    signed,
)
from unslant.report.text import as_text
from unslant.running import Remembered, Runner, in_chunks
from unslant.slices import Slices, members, named_functions, slice_results, takes_clusters
from unslant.tagging import as_tagger, tag

__all__ = [
    "Block",
    "Bootstrap",
    "BoundTask",
    "Estimate",
    "Example",
    "Figure",
    "Gains",
    "Heading",
    "Options",
    "Paired",
    "Paragraph",
    "Points",
    "Predictor",
    "Recheck",
    "Remembered",
    "RepairPlan",
    "Runner",
    "Section",
    "Slices",
    "Suggestion",
    "Surface",
    "Table",
    "Task",
    "Verdict",
    "WrappedModel",
    "Wrapping",
    "as_records",
    "as_tagger",
    "as_text",
    "direction",
    "draw_key",
    "estimate",
    "estimates",
    "headline",
    "in_chunks",
    "interval",
    "is_copy",
    "members",
    "named_functions",
    "percent",
    "redrawn",
    "signed",
    "slice_results",
    "tag",
    "takes_clusters",
    "typical_size",
]
