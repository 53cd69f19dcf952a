"""`labreport desk`: the server, and the guard that every request passes."""

import html
import logging
import secrets
import signal
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterable
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

import waitress
from werkzeug.wrappers import Response

from labreport.desk.app import make_app
from labreport.desk.state import Desk
from labreport.errors import UserError

LOOPBACK = "127.0.0.1"
MAX_UPLOAD_BYTES = 4_000_000_000
THREADS = 8  # some may be waiting for the workflow
REFUSED = "Open the whole address that `labreport desk` printed. It changes each time the desk starts.\n"


def guarded(app: WSGIApplication, secret: str) -> WSGIApplication:
    """The secret is in the path: a cookie would also go to every other server on this computer."""

    def guard(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        host, given = environ.get("HTTP_HOST", ""), shift_path_info(environ) or ""
        own = f"http://{host}"
        allowed = (
            secrets.compare_digest(given.encode(), secret.encode())
            and host.partition(":")[0] in (LOOPBACK, "localhost")
            and environ.get("HTTP_ORIGIN", own) == own
            and (
                environ["REQUEST_METHOD"] in ("GET", "HEAD")
                or environ.get("HTTP_SEC_FETCH_SITE", "same-origin") == "same-origin"
            )
        )
        return (app if allowed else Response(REFUSED, 403))(environ, start)

    return guard


def serve(course: Path, port: int, open_browser: bool) -> None:
    if not 0 <= port < 2**16:
        raise UserError(f"--port must be from 1 to 65535, not {port}")
    desk, secret = Desk(course.resolve()), secrets.token_urlsafe(24)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory(prefix="labreport-desk-") as scratch:
        app = guarded(make_app(desk, Path(scratch)), secret)
        try:
            server = waitress.create_server(
                app, host=LOOPBACK, port=port, threads=THREADS, max_request_body_size=MAX_UPLOAD_BYTES
            )
        except OSError as error:
            raise UserError(f"port {port} cannot be used ({error.strerror}): leave out --port") from None
        address = f"http://{LOOPBACK}:{server.effective_port}/{secret}/"
        print(f"The desk is at {address}\nDecisions are saved as you go. Ctrl+C stops it.", flush=True)
        if open_browser:
            # By way of a private file, as other users of this computer can see a browser's command line.
            door = Path(scratch, "desk.html")
            door.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(address)}">')
            threading.Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        desk.builder.start()
        try:
            server.run()
        finally:
            desk.builder.close()
