"""The manual's links lead somewhere, it names all that a user can set, and what it names exists."""

import posixpath
import re

import pytest
import yaml
from labreport.cli import build_parser
from labreport.config import Config
from labreport.experiments import packaged
from labreport.experiments.schema import Experiment, Limits, Variable
from labreport.result import Claim, Result
from labreport.settings import Exclusion, Rubric, Settings, parse_settings
from manual import PAGES, ROOT, prose, spans
from snakemake.cli import get_argument_parser

[COMMANDS] = [action.choices for action in build_parser()._actions if action.choices]
FLAG = re.compile(r"(?<![\w-])--[a-z-]+")


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(name):
    """The path in the repository, and the anchor."""
    for target in re.findall(r'(?:\]\(|src=")(?!\w+:)([^)"\s]+)', prose(PAGES[name])):
        path, _, anchor = target.partition("#")
        yield posixpath.normpath(posixpath.join(posixpath.dirname(name), path)) if path else name, anchor


def fields(*records):
    return {name for record in records for name in record.__struct_encode_fields__}


def flags(parser):
    return set(parser._option_string_actions) - {"-h", "--help"}


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    assert [
        (path, anchor)
        for path, anchor in links(name)
        if not (ROOT / path).exists() or (anchor and anchor not in anchors(PAGES[path]))
    ] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {path for path, _ in links("README.md")} == {"README.md"}


def test_the_pages_that_the_code_mentions_exist():
    patterns = ("workflow/**/*.py", "workflow/**/*.smk", "templates/**/*.html", "benchmarks/*.py", "*.md")
    texts = [path.read_text(encoding="utf-8") for pattern in patterns for path in ROOT.glob(pattern)]
    assert {page for text in texts for page in re.findall(r"docs/[\w-]+\.md", text)} <= set(PAGES)


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("configuration", {*Settings.names(), *fields(Exclusion)}),
        ("marks", fields(Rubric)),
        ("experiments", {*packaged(), *fields(Experiment, Variable, Limits)} - {"name", "defaults"}),
        ("results", fields(Result, Claim)),
    ],
)
def test_every_key_is_documented(page, names):
    assert names - set(re.findall(r"[\w-]+", " ".join(spans(PAGES[f"docs/{page}.md"])))) == set()


def test_every_key_of_a_course_is_documented():
    assert fields(Config) <= set(
        re.findall(r"(?:^|`)(\w+)[:`]", PAGES["docs/configuration.md"], re.MULTILINE)
    )


def test_every_packaged_block_is_documented():
    template = (ROOT / "templates/labreport/report.html").read_text(encoding="utf-8")
    assert set(re.findall(r"{%-? block (\w+)", template)) <= set(spans(PAGES["docs/configuration.md"]))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_flag_is_documented(name):
    assert f"| `labreport {name} " in PAGES["docs/commands.md"]
    where_used = "".join(page for page in PAGES.values() if f"labreport {name} " in page)
    assert flags(COMMANDS[name]) <= set(FLAG.findall(where_used))


def test_commands_and_settings_in_the_prose_are_real():
    snakemakes = flags(get_argument_parser())
    for span in {span for page in PAGES.values() for span in spans(page)}:
        match span.split():
            case ["labreport", "run", *_] | ["snakemake", *_]:
                assert set(FLAG.findall(span)) <= snakemakes, span
            case ["labreport", name, *_] if name.isalpha():
                assert set(FLAG.findall(span)) <= flags(COMMANDS[name]), span
            case [key, _, *_] if key.endswith(":") and key[:-1] in Settings.names():
                parse_settings(yaml.safe_load(span))
