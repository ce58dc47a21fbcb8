"""Invented stories, dense with coreference, so that a tiny model learns to predict clusters in seconds.

AllenNLP's environment imports this too, so it uses the standard library alone.
"""

from random import Random

PEOPLE = {
    "Ann": ("She", "her"),
    "Bob": ("He", "him"),
    "Kim Lee": ("They", "them"),
    "Dr. Zoë Ray": ("Ze", "hir"),
}
VERBS = ["saw", "met", "called", "helped", "thanked", "outmanoeuvred"]
TAILS = ["today", "in Oslo", "at the café", "after 12 days", "again", "on a well-lit street", "by mistake"]
WORDS = sorted(
    {word for phrase in [*PEOPLE, *sum(PEOPLE.values(), ()), *VERBS[:-1]] for word in phrase.split()}
)


def story(seed, words=60):
    """Sentences of at least `words` words in all, and their clusters with inclusive ends."""
    random = Random(seed)
    cast = random.sample(sorted(PEOPLE), 3)
    sentences, mentions, length = [], {name: [] for name in cast}, 0
    while length < words:
        sentence = []
        for case, name in enumerate(random.sample(cast, 2)):
            said = PEOPLE[name][case] if mentions[name] and random.random() < 0.6 else name
            start = length + len(sentence)
            sentence += said.split()
            mentions[name].append((start, length + len(sentence) - 1))
            sentence += random.choice(TAILS if case else VERBS).split()
        sentences.append([*sentence, random.choice([".", ".", "/.", "/?"])])
        length += len(sentences[-1])
    return sentences, [cluster for cluster in mentions.values() if len(cluster) > 1]


def as_conll(seed):
    sentences, clusters = story(seed)
    brackets = {}
    for number, cluster in enumerate(clusters):
        for start, end in cluster:
            brackets[start] = f"({number}"
            brackets[end] = f"({number})" if start == end else f"{number})"
    lines, offset = [f"#begin document (story{seed}); part 000"], 0
    for sentence in sentences:
        for n, word in enumerate(sentence):
            lines.append(f"story{seed} 0 {n} {word} XX - - - - - * {brackets.get(offset + n, '-')}")
        lines.append("")
        offset += len(sentence)
    return "\n".join([*lines, "#end document", ""])
