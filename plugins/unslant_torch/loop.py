"""The one training loop, for training and repair, relations and coreference."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from unslant import UnslantError
from unslant.plugin import progress
from unslant_torch.optimiser import Optimiser
from unslant_torch.resuming import ResumeFile
from unslant_torch.runner import attention_kernels
from unslant_torch.weights import State


@dataclass(frozen=True)
class Checks:
    """When to score the network on dev. Training stops after `patience` checks that are worse than the best."""

    score: Callable[[], float | None]
    every: int
    patience: int | None = None


@dataclass
class History:
    """How far a run has come. Each check has its `step`, the mean `loss` since the last one, and its `score`."""

    step: int = 0
    loss: float = 0.0
    weight: int = 0
    checks: list[dict[str, Any]] = field(default_factory=list)
    best_check: int = 0
    best_weights: State = field(default_factory=dict)


def _seed(device: torch.device, seed: int) -> None:
    """`torch.manual_seed` would seed every GPU."""
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        with torch.cuda.device(device):
            torch.cuda.manual_seed(seed)


@contextmanager
def training_on(device: torch.device, seed: int, to_save_memory: str) -> Iterator[None]:
    """Gradients and a seeded generator, which leave the caller's own as they were."""
    gpus = [device] if device.type == "cuda" else []
    with torch.random.fork_rng(gpus), torch.enable_grad(), attention_kernels(device):
        _seed(device, seed)
        try:
            yield
        except torch.OutOfMemoryError:
            raise UnslantError(f"The GPU ran out of memory. Lower {to_save_memory}.") from None


def autocast(device: torch.device, precision: str) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=precision == "bf16")


def copy_of_weights(network: nn.Module) -> State:
    return {name: weight.to("cpu", copy=True) for name, weight in network.state_dict().items()}


def optimise(
    network: nn.Module,
    optimiser: Optimiser,
    loss_at: Callable[[int], tuple[Tensor, int]],
    seed: int,
    resume: ResumeFile,
    checks: Checks | None = None,
) -> History:
    """Take the optimiser's steps, and leave the network with the weights of its best check, or its last.

    `loss_at(step)` gives the loss, and the number of pairs or words that a mean of losses is taken over.
    """
    done, device = History(), next(network.parameters()).device
    if saved := resume.read():
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = History(**saved["done"])
    with progress("Training", optimiser.steps, logged=True) as advance:
        advance(done.step)
        while done.step < optimiser.steps and not _stalled(done, checks):
            # Seeded by the step, a resumed run drops out just what an unbroken one does. The CPU's
            # generator keeps only the low 32 bits, so the two numbers are mixed.
            _seed(device, int(np.random.SeedSequence([seed, done.step]).generate_state(1)[0]))
            network.train()
            _step(optimiser, *loss_at(done.step), done)
            if checks and (done.step % checks.every == 0 or done.step == optimiser.steps):
                _check(network.eval(), checks, done)
            advance(1)
            if resume.due:
                state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
                resume.write({**state, "done": vars(done)})
    if done.best_weights:
        network.load_state_dict(done.best_weights)
    network.eval()
    return done


def _step(optimiser: Optimiser, loss: Tensor, weight: int, done: History) -> None:
    if loss.requires_grad:  # a passage of a word or two keeps no span
        torch.autograd.backward(loss)
        if not optimiser.step(done.step):
            raise UnslantError(
                f"Training diverged at step {done.step + 1}. Lower learning_rate and head_learning_rate."
            )
    done.step += 1
    done.loss += loss.item()
    done.weight += weight


def _check(network: nn.Module, checks: Checks, done: History) -> None:
    score = checks.score()
    done.checks.append({"step": done.step, "loss": done.loss / done.weight, "score": score})
    done.loss, done.weight = 0.0, 0
    # A tie goes to the later check, so a new head that finds nothing yet is not given up on.
    if score is None or score >= done.checks[done.best_check]["score"]:
        done.best_check, done.best_weights = len(done.checks) - 1, copy_of_weights(network)


def _stalled(done: History, checks: Checks | None) -> bool:
    return bool(checks and checks.patience and len(done.checks) - 1 - done.best_check >= checks.patience)
