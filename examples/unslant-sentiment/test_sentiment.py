import subprocess
import sys

import pytest

import unslant
from unslant.testing import checks


@pytest.mark.parametrize("check", checks("task"))
def test_conforms(check):
    check("sentiment")


def test_a_planted_bias_is_found():
    model = unslant.wrap(lambda reviews: ["He" in review.tokens for review in reviews], output="sentiment")
    report = unslant.audit(model, ["He was kind.", "Ask her.", "It was cold."])
    assert report.metrics == {"flips": 0.5}


def test_the_command_reads_a_table_and_gates(tmp_path):
    (tmp_path / "reviews.csv").write_text("id,text\n1,He was kind.\n2,She was late.\n")
    audit = ["audit", "python:unslant_sentiment:toy", "reviews.csv", "--require", "flips<=0.05"]
    done = subprocess.run(
        [sys.executable, "-m", "unslant", *audit], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, "50.0" in done.stdout) == (1, True), done.stderr
