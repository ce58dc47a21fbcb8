"""This task's part of `unslant demo`."""

import unslant
from unslant.demo import corpus, repaired, train
from unslant.tasks import Block, Paragraph, as_text
from unslant_relations.report import tables, verdict

_GATE = "swap_drop<=0.03"


def show_demo() -> None:
    def show(*blocks: Block) -> None:
        print(as_text(blocks, full=False), end="\n\n", flush=True)

    training, dev, test = corpus("train"), corpus("dev"), corpus("test")
    model = train(training)
    show(
        Paragraph(
            "The corpus is invented, with a planted bias: in training, each organisation nearly always has the same "
            "relation. The figures show the method. On real data the gains are smaller, above all from debiasing."
        )
    )

    print("1. verify: which of the model's facts does the text state?")
    facts, gold = unslant.verify(model, test), {pair.id: pair.label for pair in test}
    false = [fact for fact in facts if fact.relation != gold[fact.id]]
    fact, flagged = false[0], sum(not fact.supported for fact in facts)
    caught = sum(not fact.supported for fact in false)
    print(f"   {fact.text}\n   {fact.subject} | {fact.relation} | {fact.object}: support {fact.support:.2f}")
    print("   With {} and {}, it says {}.".format(*fact.rechecks[0]))
    true = len(facts) - len(false)
    print(f"   It flags {caught} of {len(false)} false facts, and {flagged - caught} of {true} true ones.\n")

    print("2. audit: how far does it lean on names?")
    audit = unslant.audit(model, test)
    show(*map(Paragraph, verdict.audit_verdicts(audit.to_dict())))

    print("3. repair: fine-tune it briefly on sentences with other names. This needs its weights.")
    mended = repaired(model, training, dev)
    audit_after = unslant.audit(mended, test)
    print(f"   Repaired: {_figures(audit_after)}\n")

    print("4. debias (`unslant fit`): or correct its answers from outside. This works on any model.")
    print(f"   Debiased: {_figures(unslant.audit(unslant.debias(model, dev, 'core'), test))}\n")

    print("5. compare: is the repaired model (B) better than the first (A)?")
    data = unslant.compare(model, mended, test).to_dict()
    show(*map(Paragraph, verdict.compare_verdicts(data)), *tables.main(data))

    first, second = ("fails" if each.unmet(_GATE) else "passes" for each in (audit, audit_after))
    print(f'In CI, an audit with --require "{_GATE}" {first} for A, and {second} for B.')


def _figures(audit: "unslant.Report") -> str:
    original, swapped, flips = (
        100 * audit.metrics[name] for name in ("macro_f1", "swapped_macro_f1", "flips")
    )
    return f"macro-F1 is {original:.1f}, and {swapped:.1f} with other names. {flips:.1f}% of its predictions flip."
