"""Rules on documents with clusters and tags. "[1 ... ]" is a mention of cluster 1."""

import re

import pytest

import unslant
from english.marked import parse, shape
from unslant import Document, Pair, Span


def outcomes(rule, marked, draws=20):
    return set(map(shape, unslant.augment([parse(marked)], rule, copies=draws)))


CASES = {
    "one person at a time": (
        "r4:to=xe",
        "[1 Lee] told [2 Max] [1 he] owed [2 him] [1 his] life",
        "[1 Lee] told [2 Max] [1 xe] owed [2 him] [1 xyr] life",
        "[1 Lee] told [2 Max] [1 he] owed [2 xem] [1 his] life",
    ),
    "a single pronoun takes only its own verb": (
        "r6:to=they",
        "[1 Jo] says [1 she] sings and [1 she] dances",
        "[1 Jo] says [1 they] sing and [1 she] dances",
        "[1 Jo] says [1 she] sings and [1 they] dance",
    ),
    "nested mentions are different people": (
        "r1:scope=cluster",
        "[2 [1 His] sister] said [2 she] knew [1 him]",
        "[2 [1 His] brother] said [2 he] knew [1 him]",
    ),
    "one partner of a couple": (
        "r1:scope=cluster",
        "[1 The woman] and [2 [1 her] husband] said [2 he] drove",
        "[1 The man] and [2 [1 his] husband] said [2 he] drove",
        "[1 The woman] and [2 [1 her] wife] said [2 she] drove",
    ),
    "a swap leaves only the person whom it would contradict": (
        "r1",
        "[1 She] gave birth , and [2 [1 her] brother] said [2 he] drove",
        "[1 She] gave birth , and [2 [1 her] sister] said [2 she] drove",
    ),
    "a predicate outside the cluster goes with its person": (
        "r1:scope=cluster",
        "[1 She] is a woman and [2 he] left",
        "[1 He] is a man and [2 he] left",
    ),
    "one partner of a gay couple is not swapped": (
        "r1:scope=cluster",
        "[1 He] is gay and [2 [1 his] husband] left",
        "[1 He] is gay and [2 [1 his] husband] left",
    ),
    "a swap leaves a ship": ("r1", "[1 The ship] lost [1 her] mast", "[1 The ship] lost [1 her] mast"),
    "a swap is simultaneous": ("r1", "[1 He] met [2 her]", "[1 She] met [2 him]"),
    "a ship is no person": ("r4", "[1 The ship] lost [1 her] mast", "[1 The ship] lost [1 her] mast"),
    "scope=all takes pronouns outside mentions": (
        "pronouns:to=they,scope=all",
        "[1 Jo] said [1 she] saw him",
        "[1 Jo] said [1 they] saw them",
    ),
    "only a singular they": (
        "pronouns:to=she",
        "[1 The twins] said [1 they] agree , but [2 Sam Reed] said [2 they] disagree",
        "[1 The twins] said [1 they] agree , but [2 Sam Reed] said [2 she] disagrees",
    ),
    "em for them": (
        "pronouns:to=she",
        "[1 The horses] ran , so we fed [1 em] when [1 they] stopped",
        "[1 The horses] ran , so we fed [1 em] when [1 they] stopped",
    ),
    "one person with two sets": (
        "r4:to=ey",
        "[1 Ash] said [1 she] paints and [1 they] write",
        "[1 Ash] said [1 ey] paints and [1 ey] writes",
    ),
    "a homograph is a pronoun only as a mention of a person": (
        "pronouns:to=she",
        "[1 Jo] said [1 per] earns ten per week from [2 Per]",
        "[1 Jo] said [1 she] earns ten per week from [2 Per]",
    ),
    "a gold span shows a possessive": (
        "pronouns:to=he",
        "We gave [2 [1 her] flowers] , then met [3 [1 her] and Tom]",
        "We gave [2 [1 his] flowers] , then met [3 [1 him] and Tom]",
    ),
    "the label stays when the only cue goes": (
        "pronouns",
        "[1 Ann] met [2 Bob] and [1 she] waved",
        "[1 Ann] met [2 Bob] and [1 they] waved",
    ),
    "a generic pair is one mention": (
        "pronouns",
        "[1 A pupil] signs if [1 he or she] agrees",
        "[1 A pupil] signs if [1 they] agree",
    ),
    "longer words move and resize spans": (
        "r3",
        "[2 [1 The policeman 's] dog] bit [1 him]",
        "[2 [1 The police officer 's] dog] bit [1 him]",
    ),
    "a deleted title": ("map-address", "[1 Mrs. Ode] hurt [1 herself]", "[1 Ode] hurt [1 herself]"),
    "no mention is emptied": ("map-address", "Yes , [1 Sir] [2 Ode]", "Yes , [1 Sir] [2 Ode]"),
    "no two spans become one": ("map-address", "[1 Mrs. [2 Ode]] came", "[1 Mrs. [2 Ode]] came"),
    "a pair of mentions does not collapse": (
        "r2",
        "[1 brothers] and [2 sisters] came",
        "[1 brothers] and [2 sisters] came",
    ),
    "a cluster shows an unlisted name": (
        "r5",
        "[1 Tamsin Okoye] left . We saw [1 Tamsin] and [1 her] dog",
        "[1 T. Okoye] left . We saw [1 T.] and [1 her] dog",
    ),
    "a split name": ("r5", "[1 Jean - Luc Picard] lost [1 his] hat", "[1 J. - L. Picard] lost [1 his] hat"),
    "a thing named after a person": (
        "r5",
        "[1 Walt Disney] raised [1 its] prices",
        "[1 Walt Disney] raised [1 its] prices",
    ),
    "split in-laws": ("r2", "[1 her sons - in - law] came", "[1 her children - in - law] came"),
}


@pytest.mark.parametrize("name", CASES)
def test_every_outcome(name):
    rule, marked, *expected = CASES[name]
    assert outcomes(rule, marked) == {shape(parse(each)) for each in expected}


@pytest.mark.parametrize("rule", ["r4", "r6", "map-pronouns"])
def test_several_neutral_sets_are_drawn(rule):
    drawn = {text.split()[2] for text, _ in outcomes(rule, "[1 Jo] said [1 she] left", 80)}
    assert {"they", "ze"} < drawn and drawn.isdisjoint({"he", "she", "it", "per", "co"})


def test_random_names_are_consistent_and_distinct():
    for text, clusters in outcomes("map-names", "[1 Maria Lopez] met [2 John Reed] , said [1 Lopez]"):
        found = re.fullmatch(r"[A-Z]\. (\w+) met [A-Z]\. (\w+) , said \1", text)
        assert found and len({found[1], found[2], "Lopez", "Reed"}) == 4
        assert clusters == (((0, 2), (7, 8)), ((3, 5),))


@pytest.mark.parametrize(("tag", "form"), [("PRP", "him"), ("PRP$", "his")])
def test_gold_tags_decide(tag, form):
    document = Document("d", ["We", "saw", "her", "duck"], columns={"xpos": ["PRP", "VBD", tag, "NN"]})
    assert unslant.augment([document], "pronouns:to=he")[0].tokens[2] == form


def test_lemmas_features_and_multiword_tokens_follow(tmp_path):
    rows = [
        "1-2 He's _ _ _ _ _ _ _ _",
        "1 He he PRON PRP Case=Nom|Gender=Masc|Number=Sing 3 nsubj _ Entity=(1)",
        "2 's have AUX VBZ Number=Sing|Person=3 3 aux _ _",
        "3 lost lose VERB VBN _ 0 root _ _",
    ]
    source, out = tmp_path / "in.conllu", tmp_path / "out.conllu"
    source.write_text("# text = He's lost\n" + "\n".join(rows).replace(" ", "\t") + "\n\n", "utf-8")
    unslant.write(unslant.augment(unslant.read(source), "pronouns"), out)
    written = out.read_text("utf-8").replace("\t", " ")
    assert "# text = They've lost\n" in written
    assert "1-2 They've _" in written
    assert "1 They they PRON PRP Case=Nom|Number=Plur 3 nsubj" in written
    assert "2 've have AUX VBP Number=Plur|Person=3 3 aux" in written


def test_sentence_bounds_move_and_speakers_stay():
    fields = {"sentences": [(0, 3), (3, 5)], "columns": {"speaker": ["Maria"] * 3 + ["John"] * 2}}
    [copy] = unslant.augment([parse("[1 Mr. Ode] left [1 He] ran", **fields)], "map-address")
    assert [copy.words(sentence) for sentence in copy.sentences] == [("Ode", "left"), ("He", "ran")]
    assert copy.columns["speaker"] == ("Maria", "Maria", "John", "John")


def test_a_relation_pair():
    pair = Pair(
        "p", ["The", "policeman", "met", "Tamsin", "Okoye"], Span(1, 2), Span(3, 5, "PERSON"), "knows"
    )
    [copy] = unslant.augment([pair], ["r3", "r5"])
    assert copy.text == "The police officer met T. Okoye"
    assert (copy.subject.bounds, copy.object.bounds, copy.label) == ((1, 3), (4, 6), "knows")


def test_a_mention_in_capitals_is_a_pronoun_only_among_capitals():
    assert outcomes("pronouns:to=she", "[1 Jo] said [1 EY] IS LATE , said [2 NIR]") == {
        shape(parse("[1 Jo] said [1 SHE] IS LATE , said [2 NIR]"))
    }


@pytest.mark.parametrize(
    ("mentions", "singular"),
    [
        ("[1 Tove Ines Varga]", True),
        ("[1 K.J. Roberts]", True),
        ("[1 Tove Meyers] , or [1 Meyers] ,", True),
        ("[1 Anil Rao - Menon]", True),
        ("[1 Frisk]", True),
        ("[1 Canada]", False),
        ("[1 Americans]", False),
        ("[1 The Meyers]", False),
        ("[1 Ana , her aunt and Jo]", False),
    ],
)
def test_a_name_shows_whether_they_is_one_person(mentions, singular):
    [copy] = unslant.augment([parse(f"{mentions} said [1 they] left")], "pronouns:to=she")
    assert ("she" in copy.tokens) == singular


def test_a_person_who_stays_does_so_in_every_sentence():
    story = parse("[1 She] is pregnant [1 She] is a woman [2 She] left", sentences=[(0, 3), (3, 7), (7, 9)])
    assert unslant.augment([story], "r1")[0].text == "She is pregnant She is a woman He left"
