"""The web application, and what all its pages share."""

from pathlib import Path

from flask import Flask, Response, g, render_template, request
from jinja2 import StrictUndefined

from labreport import rounding
from labreport.desk import file_page, lab_page
from labreport.desk.state import Desk
from labreport.errors import UserError
from labreport.grading.pages.entry import STATUSES, verdict
from labreport.report import text
from labreport.wording import sentence

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def make_app(desk: Desk, scratch: Path) -> Flask:
    """`scratch` is a private folder for what is dropped in, and what is to be downloaded."""
    app = Flask(__name__)
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = 86_400  # the address changes with each start
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals |= {
        "desk": desk,
        "statuses": STATUSES,
        "verdict": verdict,
        "headline": text.headline,
        "qualifier": text.qualifier,
        "worded": text.worded,
        "count": rounding.count,
        "sentence": sentence,
    }
    app.register_blueprint(lab_page.pages)
    app.register_blueprint(file_page.pages)

    @app.before_request
    def begin() -> None:
        g.desk, g.scratch = desk, scratch

    @app.after_request
    def protect(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @app.errorhandler(UserError)
    @app.errorhandler(OSError)
    def mistake(error: Exception) -> tuple[str, int]:
        return render_template("layout.html", problem=str(error), here=request.script_root + "/"), 400

    @app.errorhandler(404)
    def gone(error: Exception) -> tuple[str, int]:
        return mistake(UserError("there is no such file: a later attempt may have replaced it"))[0], 404

    return app
