"""`python -m unslant_allennlp` builds AllenNLP's environment."""

import argparse
import sys

from unslant import UnslantError
from unslant_allennlp.environment import build, folder_of


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m unslant_allennlp",
        description="Build the Python 3.10 environment in which the allennlp adapter runs AllenNLP.",
    )
    parser.add_argument("folder", nargs="?", help=f"default: {folder_of(None)}".replace("%", "%%"))
    parser.add_argument("--python", default="python3.10", help="the name or path of a Python 3.10")
    arguments = parser.parse_args()
    folder = folder_of(arguments.folder)
    try:
        build(folder, arguments.python)
    except (UnslantError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    print(f"AllenNLP is ready in {folder}")
    if folder != folder_of(None):
        print(f"Give the adapter the option environment={folder}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
