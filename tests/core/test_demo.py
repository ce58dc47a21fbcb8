import pytest


@pytest.mark.slow
def test_the_demo_tells_of_the_four_verbs_in_about_a_screen(cli):
    status, out, error = cli("demo")
    assert (status, error) == (0, "")
    assert [
        line.split()[1].rstrip(":") for line in out.splitlines() if line[:2] in ("1.", "2.", "3.", "4.")
    ] == ["audit", "repair", "debias", "compare"]
    assert "B is better than A" in out and out.endswith("fails for A, and passes for B.\n")
    assert len(out.splitlines()) <= 40
