"""Registers the built-in formats. Of two that are equally sure of a file, the earlier reads it."""

from unslant.formats.conll04 import Conll04
from unslant.formats.coref.candidates import Gap, Map, Winogender
from unslant.formats.coref.conll2012 import Conll2012
from unslant.formats.coref.conllu import Conllu
from unslant.formats.coref.jsonl import CorefJsonLines, GoldJsonLines
from unslant.formats.coref.text import PlainText
from unslant.formats.coref.winobias import WinoBiasText
from unslant.formats.crossre import CrossRe
from unslant.formats.jsonl import JsonLines
from unslant.formats.opennre import OpenNre
from unslant.formats.pair_table import PairTable
from unslant.formats.predictions import Predictions, SemEvalKey
from unslant.formats.semeval import Kbp37, SemEval
from unslant.formats.spert import Spert
from unslant.formats.tacred import Tacred
from unslant.registry.hooks import Register, hookimpl


@hookimpl
def register_formats(register: Register) -> None:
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
    register("winobias", WinoBiasText)
    register("text", PlainText, aliases=("txt",))
    register("table", PairTable, aliases=("csv", "tsv"))
    register("predictions", Predictions)
    register("semeval-key", SemEvalKey)
