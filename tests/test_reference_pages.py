import re
import tomllib

import pytest

from docs.generate import PAGES, page
from docs.generate.errors import CODES
from docs.generate.examples import PAGES_WITH_EXAMPLES, excerpt, with_real_output
from meshhub.common import limits
from tests.support.places import ROOT

SOURCE = "\n".join(file.read_text() for file in (ROOT / "meshhub").rglob("*.py"))
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_has_not_drifted(name):
    assert (ROOT / "docs" / name).read_text() == page(name), "run `make docs`"


def test_the_readme_and_the_guides_show_real_output(tmp_path):
    for file, text in with_real_output(tmp_path).items():
        assert file.read_text("utf-8") == text, f"{file.name}: run `make docs`"


@pytest.mark.parametrize("file", PAGES_WITH_EXAMPLES, ids=lambda file: file.name)
def test_a_figure_that_a_guide_quotes_is_in_its_output(file):
    """`make docs` rewrites the output, and cannot rewrite the sentences about it."""
    parts = file.read_text("utf-8").split("```")
    prose, blocks = "".join(parts[::2]), "".join(parts[1::2])
    figure = re.compile(r"\$\d+\.\d+|\d+\.\d+%")
    assert set(figure.findall(prose)) <= set(figure.findall(blocks))


def test_an_excerpt_marks_what_it_leaves_out_and_is_never_empty():
    output = "one\n\ntwo\n\nthree\nfour\n\nfive\n"
    assert excerpt(output, "four") == "…\nthree\nfour\n…\n"
    assert excerpt(output, "one|two") == "one\n\ntwo\n…\n"
    with pytest.raises(ValueError, match="nothing matches"):
        excerpt(output, "six")


def test_the_readme_the_help_and_the_package_describe_meshhub_alike(cli):
    description = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["description"]
    for text in (DOCS[0].read_text("utf-8"), cli("--help").out):
        assert description in " ".join(text.split())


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
