import re

import pytest

from docs.generate import PAGES, page
from docs.generate.errors import CODES
from meshhub.common import limits
from tests.support.places import ROOT

SOURCE = "\n".join(file.read_text() for file in (ROOT / "meshhub").rglob("*.py"))
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_has_not_drifted(name):
    assert (ROOT / "docs" / name).read_text() == page(name), "run `make docs`"


def test_the_listed_codes_are_those_of_the_source():
    in_source = set(re.findall(r'"((?:usage|hub|signals)\.[a-z-]+|check\.config)"', SOURCE))
    assert in_source == set(CODES)


def test_a_code_has_the_exit_status_of_its_exception():
    raised = re.findall(r'(Usage|Input)Error\(\s*"([a-z.-]+)"', SOURCE)
    assert len(raised) > 50
    assert {(code, {"Usage": 2, "Input": 3}[kind]) for kind, code in raised} == {
        (code, CODES[code][0]) for _, code in raised
    }


def test_every_limit_is_listed():
    names = [name for name in vars(limits) if name.isupper() and name != "MIB"]
    assert len(re.findall(r"^\| .* \| \d", page("limits.md"), re.MULTILINE)) == len(names)


@pytest.mark.parametrize("file", DOCS, ids=lambda file: str(file.relative_to(ROOT)))
def test_every_link_leads_somewhere(file):
    for path, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", file.read_text()):
        target = file.parent / path if path else file
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_names_every_page():
    readme = DOCS[0].read_text()
    assert [file.name for file in DOCS[1:] if f"({file.relative_to(ROOT)})" not in readme] == []
