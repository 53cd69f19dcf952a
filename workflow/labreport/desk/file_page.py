"""The page of one file, and the decisions that are made on it."""

from typing import Any

import yaml
from flask import Blueprint, Response, abort, g, render_template, request, url_for
from flask.typing import ResponseReturnValue

from labreport.course import FILES, REPORTS, display_name
from labreport.decisions import LAPSED
from labreport.desk import lab_page, queue
from labreport.desk.actions import ACTIONS, Click, decision_after, suggested
from labreport.desk.cells import raw_grid, roles, same_reading
from labreport.desk.plot import plot_of
from labreport.desk.state import Desk
from labreport.errors import UserError
from labreport.experiments import GENERIC
from labreport.grading.people.record import lab_of
from labreport.models.catalogue import MODELS
from labreport.report.page import screen_html
from labreport.rounding import count
from labreport.wording import listed

CHANGED = (
    "not saved: this file or its decision was changed in another tab or by someone else. "
    "This is how it stands now, so look, and do it again if it still applies"
)
pages = Blueprint("file", __name__)


def _ready(folder: str) -> Desk:
    desk: Desk = g.desk
    if folder not in desk.keys.datasets:
        abort(404)
    return desk


def _queue(folder: str) -> list[queue.Item]:
    return queue.items(g.desk, lab_of(g.desk.keys.datasets[folder]))


def _page(folder: str, view: str | None = None, **said: Any) -> str:
    desk = _ready(folder)
    analysis, everything = desk.analysis(folder), _queue(folder)
    section, every = request.args.get("section"), request.args.get("every")
    own, now = queue.within(everything, section), desk.effective(folder)
    item, settings = next(item for item in everything if item.folder == folder), desk.keys.settings[folder]
    usual = now.get("experiment") or queue.usual_experiment(everything) or analysis.data.experiment
    experiment = settings.known[usual if analysis.experiment in ("", GENERIC) else analysis.experiment]
    doubts = any(finding.matters and finding != LAPSED for finding in analysis.data.findings)
    misread = analysis.status == "unreadable" or doubts
    view = view or ("cells" if misread else "report")
    grid = raw_grid(desk, folder, analysis) if view == "cells" else None
    alike = same_reading(desk, folder, everything) if grid else {}

    def address(other: str, **more: Any) -> str:
        return url_for("file.show", folder=other, section=section, every=every, **more)

    return render_template(
        "file.html",
        here=address(folder, view=view),
        address=address,
        item=item,
        others=[other for other in everything if other.party is item.party and other is not item],
        typical=queue.typical(everything, analysis),
        lab=display_name(item.party.lab),
        section=section,
        left=sum(item.to_do for item in own),
        before=queue.neighbour(own, folder, -1, bool(every)),
        after=queue.neighbour(own, folder, 1, bool(every)),
        result=analysis,
        plot=plot_of(analysis),
        version=desk.version(folder),
        now=now,
        written={key: _as_typed(value) for key, value in desk.written(folder).items()},
        lapsed=desk.keys.lapsed.get(folder),
        experiment=experiment,
        experiments=settings.known,
        models=MODELS,
        view=view,
        grid=grid,
        roles=roles(experiment, now, grid) if grid else [],
        alike=[other for other in everything if other.folder in alike],
        **said,
    )


@pages.app_template_global()
def in_words(config: str) -> str:
    """What a finding's suggestion does."""
    keys = suggested(config)
    if [*keys] == ["exclude"]:
        return f"Leave out {_as_typed(keys['exclude'])}"
    return f"Set {listed(f'{key} to {_as_typed(value)}' for key, value in keys.items())}"


def _as_typed(value: object) -> str:
    if value and isinstance(value, list) and all(isinstance(entry, dict) for entry in value):
        return listed((" ".join(f"{k} {v}" for k, v in entry.items() if k != "reason") for entry in value), 4)
    return yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, sort_keys=False).strip()[1:-1]


@pages.get("/file/<path:folder>")
def show(folder: str) -> str:
    with g.desk.lock:
        g.desk.refresh()
        return _page(folder, request.args.get("view"))


@pages.post("/file/<path:folder>")
def decide(folder: str) -> ResponseReturnValue:
    action, _, value = request.form.getlist("do")[-1].partition(" ")
    view = request.args.get("view")
    with g.desk.lock:
        try:
            with g.desk.deciding():
                desk = _ready(folder)
                if request.form["version"] != desk.version(folder):
                    return _page(folder, view, problem=_conflict(desk, folder)), 409
                notice = _act(action, Click(desk, folder, request.form, value))
        except (UserError, OSError) as error:
            return _page(folder, view, problem=f"not saved: {error}"), 400
        if action != "accept":
            return _page(folder, view, notice=notice)
        section = request.args.get("section")
        own = queue.within(_queue(folder), section)
        if following := queue.neighbour(own, folder, 1, bool(request.args.get("every"))):
            return _page(following.folder)
        return lab_page.page(lab_of(desk.keys.datasets[folder]), section)


def _conflict(desk: Desk, folder: str) -> str:
    """What the grader typed stays in its box, where it would hide the other's comment or mark."""
    now = desk.effective(folder)
    return CHANGED + "".join(f". Its {key} is “{now[key]}”" for key in ("comment", "mark") if key in now)


def _act(action: str, click: Click) -> str:
    desk, folder = click.desk, click.folder
    everything = _queue(folder)
    name = next(item.name for item in everything if item.folder == folder)
    if action == "spread":
        others = same_reading(desk, folder, [i for i in everything if i.to_do or click.value == "all"])
        files = count(len(others), "other file")
        desk.save(f"the reading of {files}", folder, others)
        left = sum(item.to_do for item in _queue(folder) if item.folder in others)
        return f"Read {files} in the same way. Of those, {left or 'none'} still to check."
    if action not in ACTIONS:
        abort(400)
    desk.save(f"{ACTIONS[action][0]} ({name})", folder, {folder: decision_after(action, click)})
    return ""


@pages.post("/undo")
def undo() -> str:
    with g.desk.lock:
        with g.desk.deciding():
            step = g.desk.undo(request.form["step"])
        return _page(step.folder, request.args.get("view"), notice=f"Undid {step.label}.")


@pages.get("/report/<path:folder>")
def report(folder: str) -> Response:
    """The student's report as it will be, even while the workflow is behind."""
    with g.desk.lock:
        desk = _ready(folder)
        if desk.keys.first_stale(folder) is None:
            page = (desk.course / REPORTS / folder / FILES["report"]["html"]).read_text(encoding="utf-8")
        else:
            page = screen_html(desk.analysis(folder), desk.keys.look)
    return Response(page, headers={"Content-Security-Policy": f"sandbox; {lab_page.STANDS_ALONE}"})
