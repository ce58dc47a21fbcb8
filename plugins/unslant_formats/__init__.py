"""Every built-in reader and writer, and the named benchmarks."""

from unslant.plugin import Register, hookimpl


@hookimpl
def register_storages(register: Register) -> None:
    from unslant_formats.storage import Files

    register("files", Files)


@hookimpl
def register_formats(register: Register) -> None:
    """Of two formats that are equally sure of a file, the earlier reads it."""
    from unslant_formats import annotated
    from unslant_formats.coref.candidates import Gap, Map
    from unslant_formats.coref.conll2012 import Conll2012
    from unslant_formats.coref.conllu import Conllu
    from unslant_formats.coref.jsonl import CorefJsonLines, GoldJsonLines
    from unslant_formats.coref.text import PlainText, TextFile
    from unslant_formats.coref.winobias import WinoBiasText
    from unslant_formats.coref.winograd import Winogender, WinoNB
    from unslant_formats.pair_jsonl import JsonLines
    from unslant_formats.predictions import Predictions, SemEvalKey
    from unslant_formats.relations.conll04 import Conll04
    from unslant_formats.relations.crossre import CrossRe
    from unslant_formats.relations.opennre import OpenNre
    from unslant_formats.relations.semeval import Kbp37, SemEval
    from unslant_formats.relations.spert import Spert
    from unslant_formats.relations.tacred import Tacred
    from unslant_formats.tabular import Tabular

    for name, factory in annotated.FORMATS.items():
        register(name, factory)
    register("jsonl", JsonLines)
    register("tacred", Tacred)
    register("semeval", SemEval)
    register("kbp37", Kbp37)
    register("opennre", OpenNre)
    register("spert", Spert)
    register("conll04", Conll04)
    register("crossre", CrossRe)
    register("conll2012", Conll2012, aliases=("conll",))
    register("conllu", Conllu, aliases=("corefud",))
    register("coref-jsonl", CorefJsonLines)
    register("coref-gold", GoldJsonLines)
    register("map", Map)
    register("gap", Gap)
    register("winogender", Winogender)
    register("winonb", WinoNB)
    register("winobias", WinoBiasText)
    register("text", PlainText, aliases=("txt",))
    register("text-file", TextFile)
    register("table", Tabular, aliases=("csv", "tsv", "parquet", "xlsx"))
    register("predictions", Predictions)
    register("semeval-key", SemEvalKey)
