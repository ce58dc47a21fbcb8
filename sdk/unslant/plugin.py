"""What plugin authors use, beside the records and interfaces in `unslant` itself."""

from unslant.errors import warn
from unslant.files import load_versioned, save_versioned, writing_folder
from unslant.progress import progress
from unslant.registry.hooks import Register, hookimpl

__all__ = [
    "Register",
    "hookimpl",
    "load_versioned",
    "progress",
    "save_versioned",
    "warn",
    "writing_folder",
]
