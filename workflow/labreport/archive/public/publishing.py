"""Writes the public course in a scratch folder, builds it, checks its results, and packs it."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import yaml
from msgspec.structs import replace

from labreport.analysis import Analysis
from labreport.archive.packing import DICTIONARY, check_current, pack
from labreport.archive.public.aliases import Traced, alias, key_of, write_ids
from labreport.archive.public.allowed import (
    allowed_dataset,
    allowed_experiments,
    allowed_settings,
    exclusions,
    shuffled,
)
from labreport.archive.public.names import KnownNames
from labreport.archive.public.sameness import difference
from labreport.archive.public.texts import LAB, FreeTexts
from labreport.archive.public.timestamps import TIMED_SETTINGS, from_first, moved
from labreport.config import CONFIG
from labreport.course import DATA, FILES, IDS, KEY, REPORTS, display_name, is_litter, report_folder
from labreport.decisions import Decision, store
from labreport.errors import UserError
from labreport.grading.lms.naming import roll_call
from labreport.grading.people.parties import Party, whole_class
from labreport.grading.people.record import checked_folder, lab_of, section_of
from labreport.grading.people.roster import section_key
from labreport.ingest.series.saved import saved_table
from labreport.launch import build
from labreport.pipeline.keys import CourseKeys, keys_of
from labreport.result import Result
from labreport.rounding import count
from labreport.storage import decode

FREE_TEXT = "free-text.csv"
ABOUT = f"""\
This is a public archive, built to hold no student's name. `{DICTIONARY}` describes it, and `{FREE_TEXT}`
lists all the text in it that people wrote.

{{counts}}

"""
WITHHELD = {"unreadable": "unreadable file", "attachment": "attachment", "left out": "other file"}


class Published(NamedTuple):
    dataset: str
    path: str  # under the public data/
    experiment: str
    order: list[int]  # the private place of each public series
    elapsed: bool  # its time stamps are now counted from the first
    traced: list[Traced]


def publish(
    course: Path, out: Path, renamed: Mapping[str, str], allowed: Collection[str], left_out: Collection[str]
) -> str:
    """Returns what the instructor should read before depositing the archive."""
    check_current(keys := keys_of(course))
    datasets = list(keys.datasets.values())
    parties = whole_class(course, datasets).parties
    texts = FreeTexts(KnownNames(course, datasets, parties), renamed, allowed)
    with tempfile.TemporaryDirectory(prefix="labreport-") as scratch:
        public = Path(scratch)
        published, withheld = _write_course(keys, public, parties, texts, _chosen(datasets, left_out))
        texts.check()
        if not published:
            raise UserError("no archive was made, as no file has numbers to publish")
        if not build(public, quietly=True):
            raise UserError("no archive was made, as the public course could not be built")
        _check_results(course, public, published)
        counts = _counts(published, withheld)
        documents = {
            DICTIONARY: Path(__file__).with_name("dictionary.md").read_bytes(),
            FREE_TEXT: texts.table(),
        }
        write_ids(course, (row for one in published for row in one.traced))
        pack(public, out, ABOUT.format(counts=counts), documents)
    return "\n".join(
        [
            counts,
            "Their results equal the private ones. This free text remains, so read it before you publish:",
            *(texts.lines() or ["  none"]),
            f"Keep {course / KEY} and {course / IDS} private: they say whose each id is.",
        ]
    )


def _chosen(datasets: list[str], left_out: Collection[str]) -> set[str]:
    chosen = set(datasets)
    for path in map(checked_folder, left_out):
        if not (under := {each for each in datasets if f"{display_name(each)}/".startswith(f"{path}/")}):
            raise UserError(f"--leave-out: there is no {DATA}/{path}")
        chosen -= under
    return chosen


def _write_course(
    keys: CourseKeys, public: Path, parties: list[Party], texts: FreeTexts, chosen: set[str]
) -> tuple[list[Published], Counter[str]]:
    key = key_of(keys.course)
    party_of = {dataset: party for party in parties for dataset in party.datasets}
    with_students = {party.lab for party in parties if party.name and party.datasets}
    published, withheld = [], Counter[str]()
    for folder, dataset in keys.datasets.items():
        analysis = decode((keys.course / REPORTS / folder / FILES["fit"]["analysis"]).read_bytes(), Analysis)
        if dataset not in chosen or not analysis.traces:
            withheld["left out" if analysis.traces else analysis.status] += 1
            continue
        party = party_of[dataset]
        path = _public_path(dataset, party, key, texts, party.lab not in with_students)
        published.append(_write_dataset(keys, public, analysis, dataset, path, party.name, key, texts))
    config: dict[str, Any] = {"paper": keys.look.paper, "timeout": keys.config.timeout}
    used = {one.experiment for one in published}
    if experiments := allowed_experiments(keys.config.experiments or {}, used, texts):
        config["experiments"] = experiments
    (public / CONFIG).write_bytes(yaml.safe_dump(config, allow_unicode=True, sort_keys=False).encode())
    return published, withheld


def _public_path(dataset: str, party: Party, key: bytes, texts: FreeTexts, may_be_person: bool) -> str:
    name = f"{alias(key, 'file', dataset)}.csv"
    if not (lab := display_name(lab_of(dataset))):
        return name
    lab = texts.admit(lab, LAB, f"a folder in {DATA}/", may_be_person=may_be_person)
    if not lab or "/" in lab or is_litter(lab):
        raise UserError(f"--rename: {lab!r} cannot be the name of a lab’s folder")
    section = section_of(dataset) or party.section
    folder = f"section-{alias(key, 'section', section_key(section) or section)}/" if section else ""
    return f"{lab}/{folder}{name}"


def _write_dataset(
    keys: CourseKeys,
    public: Path,
    analysis: Analysis,
    dataset: str,
    path: str,
    owner: str,
    key: bytes,
    texts: FreeTexts,
) -> Published:
    settings, where = keys.settings[report_folder(dataset)], f"{DATA}/{analysis.dataset}"
    order = shuffled(analysis.data, lambda name: alias(key, "series", dataset, name))
    private = replace(analysis.data, series=tuple(analysis.data.series[s] for s in order))
    elapsed, shifts = from_first(private)
    allowed = allowed_dataset(elapsed, texts, where, owner)
    (public / DATA / path).parent.mkdir(parents=True, exist_ok=True)
    (public / DATA / path).write_bytes(content := saved_table(allowed))

    own = allowed_settings(settings, texts, where, owner)
    own |= {name: moved(own[name], shifts) for name in TIMED_SETTINGS if name in own}
    for name in ("exclude", "keep"):
        if entries := getattr(settings.under(private.declaration), name):
            own[name] = exclusions(entries, private, allowed)
    if own:
        store(public, path, Decision(hashlib.sha256(content).hexdigest(), own).encoded())
    traced = [
        Traced(path, new.name, owner, analysis.dataset, old.name)
        for old, new in zip(private.series, allowed.series, strict=True)
    ]
    return Published(dataset, path, private.experiment, order, bool(shifts), traced)


def _check_results(course: Path, public: Path, published: list[Published]) -> None:
    def result(top: Path, dataset: str) -> Result:
        path = top / REPORTS / report_folder(dataset) / FILES["fit"]["result"]
        return msgspec.json.decode(path.read_bytes(), type=Result)

    differing = [
        f"{DATA}/{display_name(one.dataset)} (in its {what})"
        for one in published
        if (what := difference(result(course, one.dataset), result(public, one.path), one.order, one.elapsed))
    ]
    if differing:
        raise UserError(
            f"no archive was made, as the public result differs from the private one for "
            f"{roll_call(differing)}. To publish the rest, name each with --leave-out"
        )


def _counts(published: list[Published], withheld: Counter[str]) -> str:
    text = f"The archive holds {count(len(published), 'dataset')}."
    if parts := [count(withheld[kind], noun) for kind, noun in WITHHELD.items() if withheld[kind]]:
        text += f" Not included: {roll_call(parts)}."
    if elapsed := sum(one.elapsed for one in published):
        text += (
            f" Time stamps are counted from the first in {count(elapsed, 'dataset')}, which moves intercepts."
        )
    return text
