"""How many workers there are, what each is given, and where they run."""

import re
from dataclasses import dataclass
from typing import TypedDict

from unslant import UnslantError


class Options(TypedDict, total=False):
    workers: int
    cpus: int
    gpus: float
    address: str | None


@dataclass(frozen=True)
class Workers:
    """`cpus` and `gpus` are for each worker. With no `address`, Ray is started on this machine."""

    workers: int = 2
    cpus: int = 1
    gpus: float = 0
    address: str | None = None

    def __post_init__(self) -> None:
        for name, value in (("workers", self.workers), ("cpus", self.cpus)):
            if not isinstance(value, int) or value < 1:
                raise UnslantError(f"{name} must be a whole number from 1 up, not {value!r}.")
        if not 0 <= self.gpus <= 1:
            raise UnslantError(f"gpus is a worker's share of one GPU, from 0 to 1, not {self.gpus!r}.")
        if self.address is not None and not re.fullmatch(r"auto|[^/\s]+:\d{1,5}", self.address):
            raise UnslantError(
                f"address is HOST:PORT, as `ray start --head` prints it, or auto; not {self.address!r}. "
                "Run unslant on a machine of the cluster: Ray Data does not work through ray:// or http://."
            )
