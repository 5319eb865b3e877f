from xml.etree import ElementTree

from scripts import gen_picture
from scripts.support.generated import ROOT, stale_files


def test_the_picture_is_current():
    assert stale_files(gen_picture.generate()) == [], "run python -m scripts.gen_picture"


def test_the_picture_holds_every_word_of_the_report(run, monkeypatch):
    monkeypatch.chdir(ROOT)
    report = run(gen_picture.MODEL, COLUMNS=str(gen_picture.COLUMNS)).stdout
    svg = ElementTree.fromstring(gen_picture.generate()["docs/report.svg"])
    drawn = "".join(text.text for text in svg.findall(".//{*}text")).replace(" ", "")
    assert drawn == "".join(f"$ model-analyze {gen_picture.MODEL} {report}".replace("█", "").split())
