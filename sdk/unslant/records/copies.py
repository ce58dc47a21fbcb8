"""What tells a rewritten copy from its source, and the draws that make one."""

from hashlib import blake2b

from unslant.records import Pair, Record


def is_copy(record: Record) -> bool:
    """Whether its `source` and `edits` come from an earlier augmentation, not from the user's own fields."""
    edits = record.meta.get("edits")
    if "source" not in record.meta or not isinstance(edits, list):
        return False
    return all(
        isinstance(it, dict) and isinstance(it.get(key), int) for it in edits for key in ("start", "end")
    )


def digest(*parts: object) -> str:
    return blake2b("\0".join(map(str, parts)).encode(errors="surrogatepass"), digest_size=16).hexdigest()


def draw_key(seed: int, record: Record) -> str:
    """Draws hang on the words, not the id: that may be a line number, which changes with the order."""
    mentions = [record.subject.bounds, record.object.bounds] if isinstance(record, Pair) else []
    if isinstance(record, Pair) and record.undirected_labels:  # both orders are one fact
        mentions.sort()
    return digest(seed, *(edge for bounds in mentions for edge in bounds), *record.tokens)
