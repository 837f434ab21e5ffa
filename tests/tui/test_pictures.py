"""The docs' pictures are of today's app, whatever figures its weights give."""

import re
import runpy
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import pytest

DOCS = Path(__file__).parents[2] / "docs"


def structure(picture):
    """The titles of its panes, and its footer."""
    rows = defaultdict(str)
    for text in ElementTree.parse(picture).iterfind(".//{*}text[@clip-path]"):
        rows[float(text.get("y"))] += text.text.replace("\xa0", " ")
    lines = [line for _, line in sorted(rows.items()) if line.strip()]
    return sorted(re.findall(r"[─━] ?([A-Z][a-z]+(?: [a-z]+)*)", "\n".join(lines))), lines[-1].split()


@pytest.mark.slow
def test_the_pictures_have_the_panes_and_keys_of_the_live_app(tmp_path):
    runpy.run_path(str(DOCS / "pictures.py"))["main"](tmp_path)
    fresh = {picture.name: structure(picture) for picture in tmp_path.glob("*.svg")}
    assert "Attention" in fresh["restaurant.svg"][0] and "Quit" in fresh["restaurant.svg"][1]
    assert {picture.name: structure(picture) for picture in DOCS.glob("*.svg")} == fresh
