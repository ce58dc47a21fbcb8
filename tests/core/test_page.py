from dataclasses import replace
from html.parser import HTMLParser

import pytest

import unslant
from unslant.demo import corpus, train

MARKUP = '<script>alert("x")</script><img/src=x>&amp;'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def marked_up(pairs):
    return [
        replace(
            p, tokens=(*p.tokens[:-1], MARKUP), label=p.label.replace("founded", "<b>founded"), id=f"id-{n}"
        )
        for n, p in enumerate(pairs)
    ]


@pytest.fixture(scope="module")
def report():
    training, dev, test = (marked_up(corpus(split)[:300]) for split in ("train", "dev", "test"))
    return unslant.audit(unslant.debias(train(training), dev), test)


def test_the_page_opens_with_a_verdict_and_has_every_plot(report, tmp_path):
    report.save(tmp_path / "report.html")
    page = Page((tmp_path / "report.html").read_text("utf-8"))
    assert page.text.index("Debiasing helped") < page.text.index("F1, in percent")
    for title in ("Hit@k", "CoRE's search", "Change in each label's F1", "Accuracy against", "pull hardest"):
        assert title in page.text
    assert page.tags.count("svg") == 5
    assert "mark" in page.tags


def test_text_stays_text_and_nothing_is_fetched(report):
    html = report._repr_html_()
    page = Page(html)
    assert MARKUP in page.text
    assert "<b>founded" in page.text
    assert {"script", "img", "link", "iframe", "b"}.isdisjoint(page.tags)
    assert {"src", "href"}.isdisjoint(page.attributes)
    assert "url(" not in html
    assert "@import" not in html


@pytest.mark.parametrize("name", ["report.html", "report.json"])
def test_without_text_no_name_is_left(report, tmp_path, name):
    names = {word for p in corpus("test") for word in (p.words(p.subject)[-1], p.words(p.object)[0])}
    for shown, expected in ((report, True), (report.without_text(), False)):
        shown.save(tmp_path / name)
        saved = (tmp_path / name).read_text("utf-8")
        assert any(word in saved for word in (*names, "alert", '"id-')) is expected
