"""What the tasks' packages may import from this one."""

from unslant_formats.coref.losses import layout_of
from unslant_formats.coref.pronoun_forms import FAMILY_OF, FORMS
from unslant_formats.relations.answers import has_answer, predicted

__all__ = ["FAMILY_OF", "FORMS", "has_answer", "layout_of", "predicted"]
