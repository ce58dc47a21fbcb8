"""What is needed of a LUKE model's own tokenizer."""

import json

from unslant import UnslantError
from unslant.plugin import warn
from unslant_luke.features import Marking
from unslant_torch import Pieces
from unslant_torch.networks import Config, check_vocabulary, load_tokenizer, pieces_of, states_setting

_FIX = "Put the files of the LukeTokenizer that it was trained with beside the model."


def read_vocabulary(location: str, config: Config) -> tuple[Pieces, Marking, tuple[int, int]]:
    """The word pieces, the markers, and the rows of the subject's and the object's entity."""
    tokenizer = load_tokenizer(location, config)
    if not hasattr(tokenizer, "entity_mask2_token_id"):
        raise UnslantError(f"{location} holds a {type(tokenizer).__name__}, which knows no entities. {_FIX}")
    _check_entities(location, config, len(tokenizer.entity_vocab))
    markers = (
        str(getattr(tokenizer, f"entity_{n}_token", token)) for n, token in ((1, "<ent>"), (2, "<ent2>"))
    )
    marking = Marking(next(markers), next(markers), tokenizer.max_mention_length)
    pieces = pieces_of(tokenizer)
    rules = json.loads(pieces.to_json())
    if rules["model"]["type"] == "Unigram":  # MLukeTokenizer names id 0 here, and corrects it after encoding
        rules["model"]["unk_id"] = tokenizer.unk_token_id
        pieces = Pieces(json.dumps(rules), pieces.specials)
    check_vocabulary(pieces, config, _FIX, (marking.subject, marking.object))
    pieces.add([marking.subject, marking.object])  # older tokenizers hold them as ordinary words
    return pieces, marking, (tokenizer.entity_mask_token_id, tokenizer.entity_mask2_token_id)


def _check_entities(location: str, config: Config, known: int) -> None:
    """With no entity vocabulary, the tokenizer makes one up of just the four special entities."""
    if states_setting(location, "entity_vocab"):
        return
    if config["entity_vocab_size"] != known:
        raise UnslantError(
            f"{location} has no entity vocabulary, so the rows of [MASK] and [MASK2] among the model's "
            f"{config['entity_vocab_size']} entities are unknown. Put its entity_vocab.json beside the model."
        )
    warn(
        f"{location} has no entity vocabulary. Its entities are taken to be [PAD], [UNK], [MASK] and [MASK2]."
    )
