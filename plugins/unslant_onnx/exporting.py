"""What `unslant export` does. The folder appears only once it has passed its check."""

from collections import Counter
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unslant import UnslantError
from unslant.plugin import optional, warn, writing_folder
from unslant_onnx.folder import ADAPTER_FILES, DESCRIPTION, GRAPHS, Description, graph_files, graph_names
from unslant_onnx.probes import spread
from unslant_onnx.runtime import check_installation, safe_weight_bits
from unslant_torch.inputs import Overflow, checksums

if TYPE_CHECKING:
    from unslant_onnx.checking import Original

_FUSED = (
    "MultiHeadAttention",
    "Attention",
    "LayerNormalization",
    "SkipLayerNormalization",
    "BiasGelu",
    "Gelu",
    "FastGelu",
)
_FEWEST_TO_CHOOSE_BY = 200
_WORTHWHILE = 1.1  # times the speed of fp32
_MOST_COMPARED = {"relations": 2000, "coref": 20}


def export(
    adapter: str, model: Any, out: Path, records: Sequence[Any], precisions: Sequence[str], device: str
) -> str:
    if missing := [name for name in ("torch", "onnxscript") if not find_spec(name)]:
        raise UnslantError(f'Exporting needs {" and ".join(missing)}. Run: pip install "unslant[torch,onnx]"')
    check_installation(device)
    from unslant_onnx.calibrating import calibrate
    from unslant_onnx.checking import Original, check_fp32

    chooses = model.task == "relations" and len(records) >= _FEWEST_TO_CHOOSE_BY
    unasked = {"int8" if device == "cpu" else "fp16"} - {*precisions} if chooses else set()
    with writing_folder(out, DESCRIPTION) as folder:
        for name in (ADAPTER_FILES, GRAPHS):
            (folder / name).mkdir()
        network = model.export(folder / ADAPTER_FILES).eval()
        original = Original(adapter, model, network, folder, records)
        description = Description(
            adapter=adapter,
            task=model.task,
            labels=getattr(model, "labels", ()),
            negative=optional.negative(model),
            sees_names=optional.sees_names(model),
            multi_label=optional.multi_label(model),
            graphs=_write_graphs(network, original, folder, out, precisions, unasked),
            weight_bits=safe_weight_bits(),
        )
        description.save(folder)
        description.graphs["fp32"] |= check_fp32(original, folder, device)
        compared = spread(records, _MOST_COMPARED[model.task]) or original.inputs
        for precision in [*description.graphs][1:]:
            try:
                description.graphs[precision] = calibrate(folder, precision, compared, device)
            except Overflow:
                if precision not in unasked:
                    raise UnslantError(f"This overflows in {precision}. Leave out --{precision}.") from None
        if chooses:
            speeds = {name: found.get("speed", 0) for name, found in description.graphs.items()}
            description.precision = max(speeds, key=(speeds | {"fp32": _WORTHWHILE}).__getitem__)
        inputs = "your data" if records else "invented inputs"
        told = [_told(precision, found, inputs) for precision, found in description.graphs.items() if found]
        for precision in unasked & description.graphs.keys() - {description.precision}:
            del description.graphs[precision]
            for file in graph_files(folder, precision):
                file.unlink()
        names = [name for precision in description.graphs for name in graph_names(precision)]
        description.sha256 = checksums(folder, names)
        description.save(folder)
    hint = f" With {_FEWEST_TO_CHOOSE_BY} pairs or more as --data, a faster one may be chosen."
    hint *= model.task == "relations" and not chooses
    return "\n".join([*told, f"The default precision is {description.precision}.{hint}"])


def _write_graphs(
    network: Any, original: "Original", folder: Path, out: Path, precisions: Sequence[str], unasked: set[str]
) -> dict[str, Any]:
    import onnx_ir as ir

    from unslant_onnx import fused, int8

    precisions = [*precisions, *unasked]
    outline: Any = getattr(network, "outline", None)

    def written(floats: ir.DataType) -> ir.Model:
        if fused.can_write(outline):
            return fused.write(outline, floats)
        from unslant_onnx import traced

        return traced.write(network, original.rows[:3], floats)

    def saved(model: ir.Model, precision: str) -> Counter[str]:
        graph, weights = graph_files(folder, precision)
        try:
            ir.save(model, graph, external_data=weights.name)
        except OSError as error:  # NumPy says only how many bytes it wrote
            cause = error.strerror or "there is no room for it"
            raise UnslantError(f"Cannot write {out / weights.relative_to(folder)}: {cause}.") from error
        weights.touch()  # the smallest networks need none
        return Counter(node.op_type for node in model.graph)

    operators = saved(written(ir.DataType.FLOAT), "fp32")
    if "int8" in precisions:
        if small := int8.quantise(graph_files(folder, "fp32")[0], original.rows, safe_weight_bits()):
            saved(small, "int8")
        elif "int8" in unasked:
            precisions.remove("int8")
        else:
            raise UnslantError("This network has no linear layer that int8 could speed up. Leave out --int8.")
    if "fp16" in precisions:
        saved(written(ir.DataType.FLOAT16), "fp16")
    if operators["Softmax"]:
        warn(
            f"{operators['Softmax']} softmax operators are not part of a fused attention. The export is checked all "
            "the same, but may be no faster than the model."
        )
    fusions = {name: operators[name] for name in _FUSED if operators[name]}
    return {"fp32": {"fused": fusions}} | {precision: {} for precision in precisions}


def _told(precision: str, found: dict[str, Any], inputs: str) -> str:
    if precision == "fp32":
        fusions = ", ".join(f"{count} {name}" for name, count in found["fused"].items()) or "nothing"
        gap = found["largest_difference"]
        return f"fp32: within {gap:.1e} of the model on {found['inputs']} inputs. Fused: {fusions}."
    unit = "labels" if "labels" in found else "clusters"
    same, count = found["same"], found[unit]
    share = f" ({same / count:.2%})" if count else ""
    told = f"{precision}: {same} of {count} {unit}{share} are as in fp32, on {inputs}."
    if "speed" not in found:
        return told
    return (
        f"{told} Decisions closer than {found['rerun_margin']:.2g} ({found['reruns']:.1%} of them) are made again "
        f"in fp32. With those, it is {found['speed']:.1f} times as fast."
    )
