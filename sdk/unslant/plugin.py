"""What plugin authors use, beside the records and interfaces in `unslant` itself."""

from unslant.errors import warn
from unslant.files import load_versioned, save_versioned, writing_folder
from unslant.formats.protocol import Format, Sink
from unslant.formats.source import Source
from unslant.progress import progress
from unslant.registry.hooks import Register, hookimpl

__all__ = [
    "Format",
    "Register",
    "Sink",
    "Source",
    "hookimpl",
    "load_versioned",
    "progress",
    "save_versioned",
    "warn",
    "writing_folder",
]
