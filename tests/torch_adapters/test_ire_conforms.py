from pathlib import Path

import tiny
import unslant
from unslant.testing import checks


def test_a_saved_model_conforms():
    model = unslant.load(f"ire:{Path(__file__).parents[1] / 'fixtures/ire-v1'}")
    for check in checks("model"):
        check(model, records=tiny.corpus()[::5])
