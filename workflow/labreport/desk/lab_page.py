"""The page of a lab: its queue, what is dropped in, and what is downloaded."""

import os
import shutil
import tempfile
from collections.abc import Callable
from itertools import count
from pathlib import Path, PurePath
from typing import Any

from flask import Blueprint, Response, abort, g, render_template, request, send_from_directory, url_for
from flask.typing import ResponseReturnValue

from labreport import rounding
from labreport.course import DATA, RESULTS, is_followed, list_file
from labreport.desk import queue
from labreport.desk.actions import number
from labreport.desk.marking import lab_keys, set_for_lab
from labreport.desk.state import Desk
from labreport.errors import UserError
from labreport.files import write_whole
from labreport.grading.lms.feedback import write_feedback
from labreport.grading.lms.importing import import_zip
from labreport.grading.marks.filling import fill_sheet
from labreport.grading.people.record import checked_folder, lab_of
from labreport.grading.people.roster import ROSTER, read_roster, section_key
from labreport.resources import TEMPLATES
from labreport.settings import Rubric, Settings

STANDS_ALONE = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; frame-ancestors 'self'"
)
PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".pdf")  # which a browser shows, and runs nothing in
pages = Blueprint("lab", __name__)
Outcome = dict[str, Any]  # for the page that follows


def page(lab: str | None, section: str | None = None, **said: Any) -> str:
    desk: Desk = g.desk
    queues = {name: queue.items(desk, name) for name in queue.labs(desk)}
    if lab is None and queues:
        lab = next((name for name, items in queues.items() if any(i.to_do for i in items)), [*queues][-1])
    everything = queues.get(lab or "", []) if lab in queues else []
    return render_template(
        "lab.html",
        here=url_for("lab.show", lab=lab, section=section),
        queues=queues,
        lab=lab if everything else None,
        section=section,
        sections={
            name: queue.within(everything, name) for name in (item.section for item in everything) if name
        },
        items=queue.within(everything, section),
        missing=[
            party
            for party in (desk.parties(lab) if lab and everything else ())
            if not party.datasets and (not section or section_key(party.section) == section_key(section))
        ],
        now=lab_keys(desk.keys.config, lab or ""),
        criteria=Rubric.__struct_fields__,
        experiments=Settings(experiments=desk.keys.config.declared).known,
        has_roster=(list_file(desk.course, ROSTER)).is_file(),
        **said,
    )


@pages.get("/")
def show() -> str:
    with g.desk.lock:
        g.desk.refresh()
        return page(request.args.get("lab"), request.args.get("section"))


@pages.post("/")
def act() -> ResponseReturnValue:
    """These may wait for the workflow, so they leave the desk free for other tabs."""
    desk: Desk = g.desk
    outcome: Outcome = {"lab": request.args.get("lab"), "section": request.args.get("section")}
    try:
        outcome |= ERRANDS[request.form["do"]](desk, outcome["lab"] or "")
    except (UserError, OSError) as error:
        outcome["problem"] = str(error)
    for key in outcome.keys() & {"notice", "problem"}:
        outcome[key] = outcome[key].replace(f"{g.folder}/", "") if "folder" in g else outcome[key]
    with desk.lock:
        desk.refresh()
        return page(**outcome), 400 if "problem" in outcome else 200


def _private(name: str) -> Path:
    if "folder" not in g:
        g.folder = Path(tempfile.mkdtemp(dir=g.scratch))
    return g.folder / name


def _dropped() -> Path:
    upload = request.files["file"]
    if (name := PurePath(upload.filename or "").name) in ("", ".."):
        raise UserError("choose a file first")
    upload.save(path := _private(name))
    if saved := request.form.get("saved", type=int):
        os.utime(path, (saved, saved))  # which tells an earlier download from a later one
    return path


def _offered(path: Path, notice: str) -> Outcome:
    address = url_for("lab.download", name=path.relative_to(g.scratch).as_posix())
    return {"notice": notice, "download": (path.name, address)}


def _caught_up(desk: Desk) -> None:
    with desk.lock:
        desk.refresh()
    desk.builder.catch_up()


def _import(desk: Desk, lab: str) -> Outcome:
    if not (into := request.form.get("into", "").strip()):
        raise UserError("give the lab a name first, such as ball")
    path = _dropped()
    try:
        notice = import_zip(path, into, desk.course, request.form.get("from") or None)
    finally:
        path.unlink()
    with desk.lock:
        desk.refresh()
        desk.builder.restart()
    return {"lab": lab_of(f"{checked_folder(into)}/"), "section": None, "notice": notice}


def _roster(desk: Desk, lab: str) -> Outcome:
    dropped, roster = _dropped().rename(_private(ROSTER)), list_file(desk.course, ROSTER)
    if not (students := read_roster(dropped.parent)):
        raise UserError("no student was found in that file, so the roster is as it was")
    notice = f"The roster has {rounding.count(len(students), 'student')}."
    if roster.is_file() and roster.read_bytes() != dropped.read_bytes():
        kept = next(path for n in count(1) if not (path := roster.with_stem(f"roster.earlier-{n}")).exists())
        shutil.copyfile(roster, kept)
        notice += f" The one before it is kept as {kept.name}."
    write_whole(roster, dropped.read_bytes())
    return {"notice": notice}


def _marking(desk: Desk, lab: str) -> Outcome:
    form = {name: text.strip() for name, text in request.form.items()}
    rubric = {name: number(form[name]) for name in Rubric.__struct_fields__ if form.get(name)}
    changes = {"rubric": rubric, "expected": form.get("value"), "experiment": form.get("experiment")}
    with desk.lock, desk.deciding():
        set_for_lab(
            desk.course, desk.keys.config, checked_folder(lab), {k: v or None for k, v in changes.items()}
        )
        desk.refresh()
        desk.builder.restart()
    return {"notice": f"Saved in config.yaml, for every file of {lab}."}


def _feedback(desk: Desk, lab: str) -> Outcome:
    _caught_up(desk)
    part = "/".join(filter(None, [lab, request.args.get("section")]))
    out = _private(f"{part.replace('/', '-')}-feedback.zip")
    return _offered(out, write_feedback(part, out, desk.course))


def _marks(desk: Desk, lab: str) -> Outcome:
    sheet = _dropped()
    _caught_up(desk)
    out = sheet.with_stem(f"{sheet.stem}-marked")
    filled = fill_sheet(desk.course, lab, sheet.read_bytes(), request.form.get("column") or None)
    out.write_bytes(filled.content)
    said = f"{rounding.count(len(filled.changes), 'mark')} changed in the column “{filled.column}”."
    return _offered(out, "\n".join([said, *filled.notes])) | {"changes": filled.changes}


ERRANDS: dict[str, Callable[[Desk, str], Outcome]] = {
    "import": _import,
    "roster": _roster,
    "marking": _marking,
    "feedback": _feedback,
    "marks": _marks,
}


@pages.get("/state")
def state() -> dict[str, str]:
    try:
        with g.desk.lock:
            g.desk.refresh()
    except UserError as error:
        return {"text": str(error)}
    return {"text": g.desk.builder.state}


@pages.get("/download/<path:name>")
def download(name: str) -> Response:
    return send_from_directory(g.scratch, name, as_attachment=True, max_age=0)


@pages.get("/fonts/<name>")
def font(name: str) -> Response:
    return send_from_directory(TEMPLATES / "fonts", name)


@pages.get("/results/<path:name>")
def results(name: str) -> Response:
    """In a sandbox, from which the class page's script cannot reach the desk."""
    response = send_from_directory(g.desk.course / RESULTS, name, max_age=0)
    if not name.endswith(".pdf"):
        policy = f"sandbox allow-scripts allow-downloads; script-src 'unsafe-inline'; {STANDS_ALONE}"
        response.headers["Content-Security-Policy"] = policy
    return response


@pages.get("/original/<path:folder>")
def original(folder: str) -> Response:
    data, dataset = g.desk.course / DATA, g.desk.keys.datasets.get(folder)
    if dataset is None or not is_followed(data, data / dataset):
        abort(404)
    shown = dataset.lower().endswith(PICTURES)
    return send_from_directory(
        data,
        dataset,
        as_attachment=not shown,
        download_name=folder.rpartition("/")[2],
        mimetype=None if shown else "application/octet-stream",
        max_age=0,
        etag=False,
    )
