"""The software that made the results: labreport itself as a wheel, and the versions of all else."""

import base64
import hashlib
import io
import platform
import shutil
import subprocess
import zipfile
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from labreport.archive.bag import add
from labreport.resources import PACKAGE, ROOT

BUNDLED = ("Snakefile", "workflow/rules", "profiles", "templates/labreport")  # as in pyproject.toml
WHEEL = "Wheel-Version: 1.0\nGenerator: labreport\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def package_files() -> dict[str, Path]:
    """By their paths in a wheel, whether labreport runs from one or from a checkout."""
    files = {f"labreport/{path.relative_to(PACKAGE).as_posix()}": path for path in _files_in(PACKAGE)}
    for path in (path for name in BUNDLED for path in _files_in(ROOT / name)):
        files[f"labreport/bundled/{path.relative_to(ROOT).as_posix()}"] = path
    return dict(sorted(files.items()))


def _files_in(top: Path) -> list[Path]:
    paths = [top, *top.rglob("*")]
    return [p for p in paths if p.is_file() and "__pycache__" not in p.parts and not p.name.startswith(".")]


def wheel() -> tuple[str, bytes]:
    """The name and content of a wheel of the running code. Building one the usual way needs the network."""
    installed = distribution("labreport")
    stem = f"labreport-{installed.version}"
    files: dict[str, Path | bytes] = {**package_files(), f"{stem}.dist-info/WHEEL": WHEEL.encode()}
    for name in ("METADATA", "entry_points.txt"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    content, record = io.BytesIO(), ""
    with zipfile.ZipFile(content, "w") as archive:
        for name, source in files.items():
            checksum, size = add(archive, name, source)
            encoded = base64.urlsafe_b64encode(bytes.fromhex(checksum)).decode().rstrip("=")
            record += f"{name},sha256={encoded},{size}\n"
        add(archive, f"{stem}.dist-info/RECORD", f"{record}{stem}.dist-info/RECORD,,\n".encode())
    return f"{stem}-py3-none-any.whl", content.getvalue()


def libraries() -> dict[str, str]:
    """The installed version of everything that labreport needs, directly or not."""
    versions: dict[str, str] = {}
    waiting, seen = [("labreport", "")], set()
    while waiting:
        name, extra = wanted = waiting.pop()
        if wanted not in seen:
            seen.add(wanted)
            installed = distribution(name)
            versions[name] = installed.version
            for need in map(Requirement, installed.requires or ()):
                if need.marker is None or need.marker.evaluate({"extra": extra}):
                    waiting += [(canonicalize_name(need.name), option) for option in ("", *need.extras)]
    return {name: version for name, version in sorted(versions.items()) if name != "labreport"}


def environment() -> dict[str, str]:
    """Whatever can change a byte of the results."""
    import numpy as np

    from labreport.report.pdf import can_subset, load_weasyprint

    text = load_weasyprint().text.ffi
    code = hashlib.sha256(b"".join(path.read_bytes() for path in package_files().values()))
    instructions = np.show_config(mode="dicts").get("SIMD Extensions", {}).get("found", [])
    return {
        "labreport's code": code.hexdigest()[:12],
        "Python": platform.python_version(),
        "system": " ".join([platform.system(), platform.machine(), *instructions]),
        "Pango": str(text.pango.pango_version()),
        "HarfBuzz-Subset": "yes" if can_subset() else "no",
        "installed fonts": _fonts(),
        **libraries(),
    }


def _fonts() -> str:
    """They supply the characters that the report's own typeface lacks."""
    if not shutil.which("fc-list"):
        return "unknown"
    names = subprocess.run(
        ["fc-list", "--format=%{postscriptname}\n"], capture_output=True, check=False
    ).stdout
    return hashlib.sha256(b"".join(sorted(set(names.split())))).hexdigest()[:12]
