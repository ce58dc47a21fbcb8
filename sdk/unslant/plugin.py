"""What plugin authors use, beside the records and interfaces in `unslant` itself."""

from unslant.data.formats import Format, Sink, Source
from unslant.errors import warn
from unslant.exporting import reopen_export
from unslant.files import load_versioned, save_versioned, writing_folder
from unslant.interfaces import optional
from unslant.interfaces.task import FineTuned
from unslant.progress import progress
from unslant.registry import build
from unslant.registry.hooks import Register, hookimpl
from unslant.running.cache import AnswerCache

__all__ = [
    "AnswerCache",
    "FineTuned",
    "Format",
    "Register",
    "Sink",
    "Source",
    "build",
    "hookimpl",
    "load_versioned",
    "optional",
    "progress",
    "reopen_export",
    "save_versioned",
    "warn",
    "writing_folder",
]
