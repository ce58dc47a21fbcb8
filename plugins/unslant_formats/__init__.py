"""Every built-in reader and writer, and the named benchmarks."""

from importlib import import_module

from unslant.plugin import Register, hookimpl


@hookimpl
def register_storages(register: Register) -> None:
    from unslant_formats.storage import Files

    register("files", Files)


@hookimpl
def register_formats(register: Register) -> None:
    from unslant_formats.known import KNOWN

    for name, place in KNOWN["classes"].items():
        module, _, member = f"{__name__}.{place}".rpartition(".")
        register(name, getattr(import_module(module), member), aliases=tuple(KNOWN["aliases"].get(name, ())))
