import re

import pytest


@pytest.mark.slow
def test_the_demo_tells_of_the_five_verbs_in_about_a_screen(cli):
    status, out, error = cli("demo")
    assert (status, error) == (0, "")
    assert [
        line.split()[1].rstrip(":") for line in out.splitlines() if line[:2] in ("1.", "2.", "3.", "4.", "5.")
    ] == ["verify", "audit", "repair", "debias", "compare"]
    assert float(re.search(r"\| works_for \| .*: support (\S+)", out)[1]) < 0.5
    assert "B is better than A" in out and out.endswith("fails for A, and passes for B.\n")
    assert len(out.splitlines()) <= 40
