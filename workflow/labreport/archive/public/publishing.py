"""Makes the public course in a scratch folder, builds it, checks its results, and packs it."""

import tempfile
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path

import msgspec

from labreport.analysis import Analysis
from labreport.archive.packing import DICTIONARY, check_current, pack
from labreport.archive.public.aliases import write_ids
from labreport.archive.public.sameness import difference
from labreport.archive.public.writing import PublicCourse, Published
from labreport.course import DATA, FILES, IDS, KEY, REPORTS, display_name, report_folder
from labreport.errors import UserError
from labreport.grading.lms.naming import roll_call
from labreport.grading.people.record import checked_folder
from labreport.launch import build
from labreport.pipeline.keys import keys_of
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


def publish(
    course: Path, out: Path, renamed: Mapping[str, str], allowed: Collection[str], left_out: Collection[str]
) -> str:
    """Returns what the instructor should read before depositing the archive."""
    check_current(keys := keys_of(course))
    chosen = _chosen([*keys.datasets.values()], left_out)
    with tempfile.TemporaryDirectory(prefix="labreport-") as scratch:
        public = Path(scratch)
        writer, published, withheld = PublicCourse(keys, public, renamed, allowed), [], Counter[str]()
        for folder, dataset in keys.datasets.items():
            analysis = decode((course / REPORTS / folder / FILES["fit"]["analysis"]).read_bytes(), Analysis)
            if dataset in chosen and analysis.traces:
                published.append(writer.add(dataset, analysis))
            else:
                withheld["left out" if analysis.traces else analysis.status] += 1
        writer.finish()
        if not published:
            raise UserError("no archive was made, as no file has numbers to publish")
        if not build(public, quietly=True):
            raise UserError("no archive was made, as the public course could not be built")
        _check_results(course, public, published)
        counts = _counts(published, withheld)
        documents = {
            DICTIONARY: Path(__file__).with_name("dictionary.md").read_bytes(),
            FREE_TEXT: writer.texts.table(),
        }
        write_ids(course, (row for one in published for row in one.traced))
        pack(public, out, ABOUT.format(counts=counts), documents)
    return "\n".join(
        [
            counts,
            "Their results equal the private ones. This free text remains, so read it before you publish:",
            *(writer.texts.lines() or ["  none"]),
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
