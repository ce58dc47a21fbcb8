import pytest

from unslant import Report, UnslantError

REPORT = Report(
    {
        "metrics": {"swap_drop": 0.8 - 0.77, "lea": {"f1": 0.5}, "flips": None},
        "intervals": {"swap_drop": {"value": 0.03, "low": -0.01, "high": 0.07}},
    }
)


@pytest.mark.parametrize(
    ("text", "met"),
    [
        ("swap_drop<=0.03", True),
        ("swap_drop<0.03", False),
        (" swap_drop >= 3% ", True),
        ("swap_drop>.03", False),
        ("swap_drop==3e-2", True),
        ("swap_drop.high<=0.05", False),
        ("swap_drop.low>=-0.02", True),
        ("lea.f1>=0.4", True),
        ("lea.f1<=0.4", False),
        ("lea.f1.low>=0", False),  # what was not measured meets nothing
        ("flips<=1", False),
    ],
)
def test_each_comparison(text, met):
    assert len(REPORT.unmet(text)) == (0 if met else 1)


@pytest.mark.parametrize(
    "text", ["swap_drop", "swap_drop=<0.1", "<=1", "swap_drop<=nan", "swap_drop<=0,1", ""]
)
def test_what_cannot_be_read_is_refused(text):
    with pytest.raises(UnslantError, match="Cannot read the requirement"):
        REPORT.unmet(text)


def test_an_unknown_name_is_refused_with_the_list():
    with pytest.raises(UnslantError, match=r"Choose from: flips, lea\.f1, swap_drop"):
        REPORT.unmet("lea>=0.1")


@pytest.mark.parametrize("text", ["swap_drop<=3", "swap_drop.low>=-1.5", "lea.f1>=120%"])
def test_a_limit_out_of_range_is_refused(text):
    with pytest.raises(UnslantError, match="out of range"):
        REPORT.unmet(text)
