"""What other plugins may import."""

from unslant_relations.swapping.renamer import Renamer, Renaming
