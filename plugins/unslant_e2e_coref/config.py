"""The settings of an archive's `config.json` that are implemented. Any other is refused by name."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
    model_validator,
)

from unslant import UnslantError

Activation = Literal["relu", "gelu", "tanh", "sigmoid", "linear"]
Share = Annotated[float, Field(ge=0, lt=1)]
# A setting that only chose the first weights, or that the archive's weights and vocabulary have settled.
Spent = Any


def _short_form(value: object) -> object:
    """AllenNLP lets "relu" stand for {"type": "relu"}."""
    return value["type"] if isinstance(value, dict) and value.keys() == {"type"} else value


def _as_list(value: object) -> object:
    return [_short_form(item) for item in (value if isinstance(value, list) else [value])]


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, protected_namespaces=())


class TokenizerSettings(_Settings):
    do_lower_case: bool | None = None


class PieceIndexer(_Settings):
    type: Literal["pretrained_transformer_mismatched"]
    model_name: str
    max_length: PositiveInt | None = None
    tokenizer_kwargs: TokenizerSettings | None = None
    namespace: Spent = None


class WordIndexer(_Settings):
    type: Literal["single_id"] = "single_id"
    namespace: str = "tokens"
    lowercase_tokens: bool = False


class CharacterIndexer(_Settings):
    type: Literal["characters"]
    namespace: str = "token_characters"
    min_padding_length: Spent = None


def _typed(default: str) -> BeforeValidator:
    return BeforeValidator(lambda value: {"type": default} | value if isinstance(value, dict) else value)


Indexer = Annotated[
    PieceIndexer | WordIndexer | CharacterIndexer, Field(discriminator="type"), _typed("single_id")
]


class ReaderSettings(_Settings):
    type: Literal["coref", "preco", "winobias"]
    max_span_width: PositiveInt
    token_indexers: dict[str, Indexer] = {"tokens": WordIndexer()}
    wordpiece_modeling_tokenizer: None = None
    # These choose what AllenNLP reads of a file. Here every sentence is resolved.
    max_sentences: Spent = None
    max_instances: Spent = None
    remove_singleton_clusters: Spent = None


class TransformerSettings(_Settings):
    type: Literal["pretrained_transformer_mismatched"]
    model_name: str
    max_length: PositiveInt | None = None
    sub_token_mode: Literal["avg", "first"] = "avg"
    train_parameters: bool = True
    last_layer_only: Literal[True] = True
    sub_module: Literal[""] | None = None
    transformer_kwargs: None = None
    tokenizer_kwargs: TokenizerSettings | None = None
    gradient_checkpointing: Spent = None
    load_weights: Spent = None
    override_weights_file: Spent = None
    override_weights_strip_prefix: Spent = None


class TableSettings(_Settings):
    type: Literal["embedding"] = "embedding"
    embedding_dim: PositiveInt
    trainable: bool = True
    projection_dim: None = None
    num_embeddings: Spent = None
    pretrained_file: Spent = None
    vocab_namespace: Spent = None
    padding_index: Spent = None
    sparse: Spent = None


class ConvolutionSettings(_Settings):
    type: Literal["cnn"]
    embedding_dim: PositiveInt
    num_filters: PositiveInt
    ngram_filter_sizes: tuple[PositiveInt, ...] = (2, 3, 4, 5)
    conv_layer_activation: Annotated[Literal["relu"] | None, BeforeValidator(_short_form)] = None
    output_dim: None = None


class CharacterSettings(_Settings):
    type: Literal["character_encoding"]
    embedding: TableSettings
    encoder: ConvolutionSettings
    dropout: Share = 0.0


Embedder = Annotated[
    TransformerSettings | TableSettings | CharacterSettings, Field(discriminator="type"), _typed("embedding")
]


class EmbedderSettings(_Settings):
    type: Literal["basic"] = "basic"
    token_embedders: dict[str, Embedder] = Field(min_length=1)


class PassThroughSettings(_Settings):
    type: Literal["pass_through"]
    input_dim: Spent = None


class LstmSettings(_Settings):
    type: Literal["lstm"]
    input_size: Spent = None
    hidden_size: PositiveInt
    num_layers: PositiveInt = 1
    bidirectional: bool = False
    bias: bool = True
    dropout: Share = 0.0
    stateful: Literal[False] = False


class FeedForwardSettings(_Settings):
    input_dim: Spent = None
    num_layers: PositiveInt
    hidden_dims: Annotated[list[PositiveInt], BeforeValidator(_as_list)]
    activations: Annotated[list[Activation], BeforeValidator(_as_list)]
    dropout: Annotated[list[Share], BeforeValidator(_as_list)] = [0.0]

    @model_validator(mode="after")
    def _one_value_or_one_per_layer(self) -> Self:
        if {len(self.hidden_dims), len(self.activations), len(self.dropout)} - {1, self.num_layers}:
            raise ValueError("its lists must have a value for each of num_layers")
        return self

    def layers(self) -> list[tuple[int, Activation, float]]:
        count = self.num_layers
        return list(
            zip(self.hidden_dims * count, self.activations * count, self.dropout * count, strict=False)
        )[:count]


class ModelSettings(_Settings):
    type: Literal["coref"]
    text_field_embedder: EmbedderSettings
    context_layer: Annotated[PassThroughSettings | LstmSettings, Field(discriminator="type")]
    mention_feedforward: FeedForwardSettings
    antecedent_feedforward: FeedForwardSettings
    feature_size: PositiveInt
    max_span_width: PositiveInt
    spans_per_word: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    max_antecedents: PositiveInt
    coarse_to_fine: bool = False
    inference_order: PositiveInt = 1
    lexical_dropout: Share = 0.2
    initializer: Spent = None
    regularizer: Spent = None


class Settings(_Settings):
    dataset_reader: ReaderSettings
    model: ModelSettings


_PARTNERS = {
    "pretrained_transformer_mismatched": PieceIndexer,
    "embedding": WordIndexer,
    "character_encoding": CharacterIndexer,
}
_UNION_TAG = r"(context_layer|token_(?:index|embedd)ers\.[^.]+)\.[^.]+"


def parse(config: Mapping[str, Any]) -> Settings:
    reader = config.get("validation_dataset_reader") or config.get("dataset_reader")
    try:
        settings = Settings.model_validate({"model": config.get("model"), "dataset_reader": reader})
    except ValidationError as error:
        # The model's type first: for a parser's archive, nothing else is worth saying.
        faults = [_describe(fault) for fault in error.errors() if fault["loc"] == ("model", "type")]
        raise _refusal("; ".join(faults or [_describe(fault) for fault in error.errors()[:4]])) from None

    indexers, embedders = (
        settings.dataset_reader.token_indexers,
        settings.model.text_field_embedder.token_embedders,
    )
    for name in sorted(indexers.keys() | embedders.keys()):
        indexer, embedder = indexers.get(name), embedders.get(name)
        if embedder is None or not isinstance(indexer, _PARTNERS[embedder.type]):
            raise _refusal(f"token_indexers.{name} does not match token_embedders.{name}")
        if getattr(indexer, "max_length", None) != getattr(embedder, "max_length", None):
            raise _refusal(f"token_indexers.{name} and token_embedders.{name} differ in max_length")
    if sum(isinstance(indexer, PieceIndexer) for indexer in indexers.values()) > 1:
        raise _refusal("token_embedders has more than one transformer")
    if settings.dataset_reader.max_span_width > settings.model.max_span_width:
        raise _refusal("dataset_reader.max_span_width is above model.max_span_width")
    return settings


def _describe(fault: Any) -> str:
    # pydantic puts the `type` that chose a member of a union after that union's own name.
    name = re.sub(_UNION_TAG, r"\1", ".".join(map(str, fault["loc"])))
    if fault["type"] == "missing":
        return f"{name} is missing"
    if fault["type"] == "union_tag_invalid":
        return f"{name}.type = {fault['ctx']['tag']!r}"
    return f"{name} = {fault['input']!r:.80}"


def _refusal(cause: str) -> UnslantError:
    return UnslantError(
        f"The adapter 'e2e' does not implement this archive's config.json: {cause}. "
        "If it is a coreference model, run it as allennlp:ARCHIVE."
    )
