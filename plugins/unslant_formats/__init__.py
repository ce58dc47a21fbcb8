"""Every built-in reader and writer, and the named benchmarks."""

from importlib import import_module

from unslant.plugin import Register, hookimpl

# Each format's name and aliases, and its class.
_FORMATS = {
    "brat": "annotated.brat.Brat",
    "webanno": "annotated.webanno.WebAnno",
    "interaction-xml": "annotated.interaction_xml.InteractionXml",
    "mentions": "annotated.mention_table.MentionTable",
    "fewrel": "annotated.fewrel.FewRel",
    "label-studio": "annotated.label_studio.LabelStudio",
    "prodigy": "annotated.prodigy.Prodigy",
    "doccano": "annotated.doccano.Doccano",
    "character-clusters": "annotated.clusters.CharacterClusters",
    "docred": "annotated.docred.DocRed",
    "dygie": "annotated.dygie.Dygie",
    "refused": "annotated.refused.Refused",
    "jsonl": "own_jsonl.JsonLines",
    "tacred": "relations.tacred.Tacred",
    "semeval": "relations.semeval.SemEval",
    "kbp37": "relations.semeval.Kbp37",
    "opennre": "relations.opennre.OpenNre",
    "spert": "relations.spert.Spert",
    "conll04": "relations.sentences.Conll04",
    "crossre": "relations.sentences.CrossRe",
    "conll2012 conll": "coref.conll2012.Conll2012",
    "conllu corefud": "coref.conllu.Conllu",
    "coref-jsonl": "coref.jsonl.CorefJsonLines",
    "coref-gold": "coref.jsonl.GoldJsonLines",
    "map": "coref.candidates.Map",
    "gap": "coref.candidates.Gap",
    "winogender": "coref.winograd.Winogender",
    "winonb": "coref.winograd.WinoNB",
    "winobias": "coref.winobias.WinoBiasText",
    "text txt": "coref.text.PlainText",
    "text-file": "coref.text.TextFile",
    "table csv tsv parquet xlsx": "tabular.Tabular",
    "predictions": "own_jsonl.Predictions",
    "semeval-key": "relations.answers.SemEvalKey",
}


@hookimpl
def register_storages(register: Register) -> None:
    from unslant_formats.storage import Files

    register("files", Files)


@hookimpl
def register_formats(register: Register) -> None:
    """Of two formats that are equally sure of a file, the earlier reads it."""
    for names, place in _FORMATS.items():
        name, *aliases = names.split()
        module, _, member = place.rpartition(".")
        register(name, getattr(import_module(f"{__name__}.{module}"), member), aliases=tuple(aliases))
