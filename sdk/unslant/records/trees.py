"""The brackets and dependencies of one sentence, after edits that change its number of words."""

import re
from collections import Counter
from collections.abc import Sequence

from unslant.records.splice import Splice

_BRACKET = re.compile(r"\(([^()*]*)|\)")
_ARC = re.compile(r"(\d{1,9}(?:\.\d{1,9})?):(.*)")


def move_brackets(cells: Sequence[str], splice: Splice, *, tree: bool) -> list[str]:
    """A column such as `(NP*`, `*`, `*)`. Brackets left with no word go; the root of a `tree` keeps all."""
    size = len(splice.tokens)
    labels: list[tuple[str, int]] = []
    ends: dict[int, int] = {}
    unclosed: list[int] = []
    for word, cell in enumerate(cells):
        for bracket in _BRACKET.finditer(cell):
            if bracket[1] is not None:
                unclosed.append(len(labels))
                labels.append((bracket[1], word))
            elif unclosed:
                ends[unclosed.pop()] = word + 1
    if not labels and "*" not in cells:  # no brackets here, but tags or a filler
        moved = splice.column(cells)
        return [cells[0]] * size if len(set(cells)) == 1 and cells[0] in "-_" else list(moved)
    opens, closes = [""] * size, [""] * size
    for number, (label, start) in enumerate(labels):
        end = ends.get(number, len(cells))
        if tree and (start, end) == (0, len(cells)):
            start, end = 0, size
        else:
            start, end = max(splice.start(start), splice.end(start)), splice.end(end)
        if start < end:
            opens[start] += f"({label}"
            closes[end - 1] += ")"
    # Names of one word are written "(PERSON)", and everything else with a star.
    bare = not all("*" in cell for cell in cells)
    return [a + ("" if bare and a and b else "*") + b for a, b in zip(opens, closes, strict=True)]


def move_tree(
    heads: Sequence[int | None], relations: Sequence[str] | None, splice: Splice
) -> tuple[list[int | None], list[str]]:
    """Heads and their relations, with one root if there was one. Added words have the relation `dep`."""
    size = len(splice.tokens)
    if all(head is None for head in heads) and (len(heads) > 1 or not relations or relations[0] == "_"):
        return [None] * size, list(splice.column(relations or ["_"] * len(heads)))
    moved, names, places = list(splice.heads(heads)), ["dep"] * size, splice.places()
    for head, relation, place in zip(heads, relations or (), places, strict=False):
        if place is not None and (head is None or not 0 <= head < len(places) or places[head] != place):
            names[place] = relation
    if heads.count(None) == 1 and None in moved:
        root, *orphans = (word for word, head in enumerate(moved) if head is None)
        name = relations[heads.index(None)] if relations else "root"
        for word in orphans:
            moved[word] = root
        names = [name if word == root else "dep" if old == name else old for word, old in enumerate(names)]
    return moved, names


def move_graph(
    deps: Sequence[str], empties: Sequence[str], heads: Sequence[int | None], splice: Splice
) -> tuple[list[str], list[str]]:
    """Enhanced dependencies and empty nodes, renumbered. `heads` is the new basic tree.

    A word that the root no longer reaches is attached as it is in the basic tree.
    """
    size = len(splice.tokens)
    ids = {str(word): str(place + 1) for word, place in enumerate(splice.places(), 1) if place is not None}
    rows = [
        line.split("\t") for cell in empties for line in str(cell).split("\n") if re.match(r"\d{1,9}\.", line)
    ]
    rows = [row for row in rows if len(row) == 10]
    taken: Counter[int] = Counter()
    for row in rows:
        after = min(splice.end(int(row[0].partition(".")[0])), size)
        taken[after] += 1
        ids[row[0]] = f"{after}.{taken[after]}"
    old = {**{str(word): str(cell) for word, cell in enumerate(deps, 1)}, **{row[0]: row[8] for row in rows}}
    arcs: dict[str, set[tuple[str, str]]] = {str(word + 1): set() for word in range(size)}
    arcs.update((ids[row[0]], set()) for row in rows)
    ids["0"] = "0"
    for node, cell in old.items():
        for arc in filter(None, map(_ARC.fullmatch, cell.split("|"))):
            if node in ids and arc[1] in ids and ids[arc[1]] != ids[node]:
                arcs[ids[node]].add((ids[arc[1]], arc[2]))
    if any(cell != "_" for cell in deps):
        _connect(arcs, heads)
    cells = {
        node: "|".join(map(":".join, sorted(its, key=lambda arc: ([*map(int, arc[0].split("."))], arc[1]))))
        for node, its in arcs.items()
    }
    lines: list[list[str]] = [[] for _ in range(size)]
    for row in rows:
        node = ids[row[0]]
        line = "\t".join([node, *row[1:8], cells[node] or "_", row[9]])
        lines[max(int(node.partition(".")[0]) - 1, 0)].append(line)
    return [cells[str(word + 1)] or "_" for word in range(size)], ["\n".join(its) or "_" for its in lines]


def _connect(arcs: dict[str, set[tuple[str, str]]], heads: Sequence[int | None]) -> None:
    basic = {str(word): "0" if head is None else str(head + 1) for word, head in enumerate(heads, 1)}
    root = next((node for node, head in basic.items() if head == "0"), "0")
    reached = {"0"}
    while waiting := [node for node in arcs if node not in reached]:
        found = [node for node in waiting if any(head in reached for head, _ in arcs[node])]
        if not found:
            node = next((node for node in waiting if basic.get(node, root) in reached), waiting[0])
            head = basic.get(node, root)
            arcs[node].add((head, "root" if head == "0" else "dep"))
            found = [node]
        reached.update(found)
