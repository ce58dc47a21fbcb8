"""What the tasks' packages may import from this one."""

from unslant_formats.coref.losses import layout_of
from unslant_formats.coref.text import of_text
from unslant_formats.known import FAMILY_OF, FORMS
from unslant_formats.relations.answers import has_answer, predicted
from unslant_formats.relations.mentions import NEGATIVES, says_no_relation
from unslant_formats.relations.pair_rows import structured
from unslant_formats.roles import simplified
from unslant_formats.table import find_table
