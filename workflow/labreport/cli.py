"""The `labreport` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import os
import shlex
import sys
from pathlib import Path

from labreport.errors import UserError, one_line_errors
from labreport.resources import ONE_THREAD


def init(arguments: argparse.Namespace) -> int:
    from labreport.starter import make_course

    make_course(arguments.folder, with_examples=not arguments.empty)
    folder = shlex.quote(str(arguments.folder))
    print(f"Made {folder}. Put lab files in its data/ folder, then: labreport run {folder}")
    return 0


def run(arguments: argparse.Namespace) -> int:
    from labreport.launch import launch

    launch(arguments.folder, arguments.rest)
    return 0


def desk(arguments: argparse.Namespace) -> int:
    from labreport.desk.server import serve

    serve(arguments.folder, arguments.port, open_browser=not arguments.no_browser)
    return 0


def fit(arguments: argparse.Namespace) -> int:
    from labreport.single import fit_file

    return fit_file(arguments.file, arguments.set, arguments.json, arguments.out, arguments.course)


def template(arguments: argparse.Namespace) -> int:
    from labreport.blank import write_blank

    write_blank(arguments.experiment, arguments.out, arguments.course)
    print(f"Wrote {arguments.out}")
    return 0


def import_(arguments: argparse.Namespace) -> int:
    from labreport.grading.lms.importing import import_zip

    print(import_zip(arguments.zip, arguments.into, arguments.course, arguments.source))
    return 0


def feedback(arguments: argparse.Namespace) -> int:
    from labreport.grading.lms.feedback import write_feedback

    print(write_feedback(arguments.lab, arguments.out, arguments.course))
    return 0


def marks(arguments: argparse.Namespace) -> int:
    from labreport.grading.marks.filling import write_marks

    print(write_marks(arguments.lab, arguments.sheet, arguments.out, arguments.course, arguments.column))
    return 0


def archive(arguments: argparse.Namespace) -> int:
    from labreport.archive.packing import check_out, is_up_to_date, pack
    from labreport.launch import build

    if not arguments.public and (arguments.rename or arguments.allow or arguments.leave_out):
        raise UserError("--rename, --allow and --leave-out are for an archive that is --public")
    check_out(arguments.folder, arguments.out, arguments.public)
    if not (is_up_to_date(arguments.folder) or build(arguments.folder)):
        raise UserError("the reports could not be brought up to date, so no archive was made")
    if arguments.public:
        from labreport.archive.public.publishing import publish

        renamed = dict(arguments.rename)
        print(publish(arguments.folder, arguments.out, renamed, arguments.allow, arguments.leave_out))
    else:
        pack(arguments.folder, arguments.out)
    print(f"Wrote {arguments.out}")
    return 0


def verify(arguments: argparse.Namespace) -> int:
    from labreport.archive.verifying import verify_archive

    verdict = verify_archive(arguments.zip)
    print(verdict)
    return 0 if verdict.passed else 1


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="labreport", description="Turn raw lab files into reports.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(action: object, name: str, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(action=action)
        return sub

    def in_course(sub: argparse.ArgumentParser) -> None:
        sub.add_argument("--course", type=Path, default=Path(), metavar="DIR", help="default: this folder")

    def writing(sub: argparse.ArgumentParser, name: str, what: str) -> None:
        sub.add_argument("--out", type=Path, required=True, metavar=name, help=f"where to write {what}")

    sub = command(init, "init", "make a course folder")
    sub.add_argument("folder", type=Path, metavar="DIR")
    sub.add_argument("--empty", action="store_true", help="leave out the example data")

    sub = command(run, "run", "bring a course's reports up to date")
    sub.add_argument("folder", type=Path, metavar="DIR")
    sub.add_argument(
        "rest", nargs=argparse.REMAINDER, help="--cores N (default: all), targets, Snakemake flags"
    )

    sub = command(desk, "desk", "grade in the browser, on this computer")
    sub.add_argument("folder", type=Path, metavar="DIR")
    sub.add_argument("--port", type=int, default=0, metavar="N", help="default: any that is free")
    sub.add_argument("--no-browser", action="store_true", help="only print the address")

    sub = command(fit, "fit", "fit one file, without a course")
    sub.add_argument("file", type=Path, metavar="FILE")
    sub.add_argument("--json", action="store_true", help="print result.json")
    sub.add_argument("--out", type=Path, metavar="DIR", help="write the reports here")
    sub.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="a setting of config.yaml"
    )
    sub.add_argument(
        "--course", type=Path, metavar="DIR", help="know the experiments that this course declares"
    )

    sub = command(template, "template", "write a blank workbook for an experiment")
    sub.add_argument("experiment", metavar="EXPERIMENT")
    writing(sub, "FILE.xlsx", "the workbook")
    in_course(sub)

    sub = command(import_, "import", "unpack an LMS download into data/LAB")
    sub.add_argument("zip", type=Path, metavar="ZIP")
    sub.add_argument("--into", required=True, metavar="LAB", help="the lab's folder under data/")
    sub.add_argument(
        "--from",
        dest="source",
        type=str.lower,
        choices=("canvas", "moodle", "brightspace", "blackboard", "plain"),
        help="where the zip came from, if its names leave that open",
    )
    in_course(sub)

    sub = command(feedback, "feedback", "zip a lab's reports for upload to the LMS")
    sub.add_argument("lab", metavar="LAB")
    writing(sub, "ZIP", "the zip to upload")
    in_course(sub)

    sub = command(marks, "marks", "fill a lab's marks into the LMS's own export")
    sub.add_argument("lab", metavar="LAB")
    sub.add_argument(
        "--sheet", type=Path, required=True, metavar="EXPORT", help="a gradebook export or grading worksheet"
    )
    writing(sub, "FILE", "the filled sheet")
    sub.add_argument("--column", metavar="NAME", help="the assignment, if it is not named like the lab")
    in_course(sub)

    sub = command(archive, "archive", "pack a course so that it can be rebuilt")
    sub.add_argument("folder", type=Path, metavar="DIR")
    writing(sub, "ZIP", "the archive")
    sub.add_argument("--public", action="store_true", help="with no student in it")
    for flag, names, summary in (
        ("--rename", ("TEXT", "NEW"), "publish a lab, condition or column under another name"),
        ("--allow", "TEXT", "publish a text that only looks like a name, an id or a date"),
        ("--leave-out", "PATH", "do not publish this file or folder under data/"),
    ):
        count = len(names) if isinstance(names, tuple) else None
        sub.add_argument(flag, action="append", default=[], nargs=count, metavar=names, help=summary)

    sub = command(verify, "verify", "check an archive's checksums and rebuild it")
    sub.add_argument("zip", type=Path, metavar="ZIP")
    return parser


def main() -> None:
    arguments = build_parser().parse_args()
    os.environ.update(ONE_THREAD)
    with one_line_errors():
        sys.exit(arguments.action(arguments))
