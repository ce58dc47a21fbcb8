"""`merge`."""

from collections.abc import Iterable
from typing import Any, overload

from unslant.errors import UnslantError
from unslant.records import Document
from unslant.registry.tasks import task_of_type


@overload
def merge(annotations: Iterable[Document]) -> Document: ...
@overload
def merge(annotations: Iterable[Iterable[Document]]) -> list[Document]: ...
def merge(annotations: Iterable[Any]) -> Any:
    """Make one gold annotation of what more than half of several annotators agree on.

    Args:
        annotations: From each annotator a document, or a list of documents. Lists are matched by id.

    Returns:
        A document or a list, as given. Everything but the clusters is the first annotator's, except that a word
        is split where another annotator split it.

    Raises:
        UnslantError: If there are fewer than two annotations, or they are not of the same texts.

    Example:
        >>> words = "Kit told Jo she won".split()
        >>> choices = [(0, 1), (2, 3), (2, 3)]
        >>> merged = merge([Document("note", words, clusters=[[name, (3, 4)]]) for name in choices])
        >>> [merged.words(mention) for mention in merged.clusters[0]]
        [('Jo',), ('she',)]
    """
    annotations = list(annotations)
    if len(annotations) < 2:
        raise UnslantError("Merging needs two annotations or more, one from each annotator.")
    return task_of_type(Document).merge(annotations)
