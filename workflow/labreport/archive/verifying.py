"""Checks an archive's checksums, rebuilds it with the installed labreport, and compares."""

import hashlib
import shlex
import shutil
import tempfile
from pathlib import Path, PurePosixPath

import msgspec

from labreport.archive import software
from labreport.archive.bag import DAMAGE, Bag
from labreport.archive.comparing import is_about_the_same_file, is_same_result, says_the_same
from labreport.archive.packing import COURSE, OVERRIDES, RECORD, ArchiveRecord, result_files
from labreport.course import BAG, DATA, LABS, LISTS, RESULTS
from labreport.errors import UserError
from labreport.files import open_zip
from labreport.launch import build
from labreport.result import Result
from labreport.rounding import count, measurement

MAX_UNPACKED_BYTES, MAX_FILES = 20_000_000_000, 500_000
CODE = "labreport's code"
MOST_LISTED = 20


class Verdict(msgspec.Struct, frozen=True, kw_only=True):
    damaged: list[str] = []
    identical: list[str] = []
    same_text: list[str] = []
    different: list[str] = []
    changes: list[str] = []  # of the environment
    # For an archive that another release made:
    recipe: list[str] = []  # the commands that rebuild it with its own wheel
    rebuilt: bool = True
    moved: list[str] = []  # the results that today's methods change

    @property
    def passed(self) -> bool:
        return not self.damaged and not self.different

    def __str__(self) -> str:
        if self.damaged:
            return "\n".join(["The archive is damaged:", *_indented(self.damaged)])
        lines = ["Every checksum matches."]
        if self.changes:
            lines += ["This environment is not the one that made the archive:", *_indented(self.changes)]
        if self.recipe:
            return "\n".join(lines + self._of_another_release())
        lines.append(f"Identical after a rebuild: {count(len(self.identical), 'file')}")
        for label, names in (
            ("The same in their text and numbers", self.same_text),
            ("Different", self.different),
        ):
            lines += [f"{label}: {count(len(names), 'file')}", *_indented(names)]
        return "\n".join(lines)

    def _of_another_release(self) -> list[str]:
        lines = ["Another release of labreport made it, so its pages were not compared with a rebuild."]
        if self.different:
            lines += ["Missing, empty or about another file:", *_indented(self.different)]
        if self.rebuilt:
            lines += [f"Today's methods change {count(len(self.moved), 'result')}.", *_indented(self.moved)]
        else:
            lines.append("This release could not rebuild the course, so no result was checked.")
        how = f"To rebuild it with its own wheel, if you trust it, unzip it and run in {BAG}/data:"
        return [*lines, how, *_indented(self.recipe)]


def _indented(items: list[str]) -> list[str]:
    lines = ["  " + (item if item.isprintable() else ascii(item)) for item in items[:MOST_LISTED]]
    return lines + [f"  and {len(items) - MOST_LISTED:,} more"] * (len(items) > MOST_LISTED)


def verify_archive(path: Path) -> Verdict:
    try:
        archive = open_zip(path)
    except DAMAGE as error:
        raise UserError(f"{path} cannot be opened as a zip: {error}") from None
    with archive, tempfile.TemporaryDirectory(prefix="labreport-") as scratch:
        entries = archive.infolist()
        if len(entries) > MAX_FILES or sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
            raise UserError(f"{path} holds more than {MAX_FILES:,} files or {MAX_UNPACKED_BYTES // 10**9} GB")
        bag = Bag(archive)
        if bag.problems:
            return Verdict(damaged=bag.problems)
        try:
            record = msgspec.json.decode(bag.read(RECORD), type=ArchiveRecord)
        except (KeyError, msgspec.DecodeError):
            raise UserError(f"{path} is not a course archive: it has no readable {RECORD}") from None
        course = Path(scratch)
        _unpack_inputs(bag, record, course)
        flags = ["--configfile", OVERRIDES] * (course / OVERRIDES).exists()
        rebuilt = build(course, flags, quietly=True)
        now = software.environment()
        changes = [
            f"{name}: {then} then, {now.get(name, 'absent')} now"
            for name, then in record.environment.items()
            if now.get(name) != then
        ]
        if record.environment.get(CODE) != now[CODE]:
            verdict = Verdict(changes=changes, recipe=_recipe(bag, record, flags), rebuilt=rebuilt)
            return _compare_releases(bag, course, verdict) if rebuilt else verdict
        if not rebuilt:
            raise UserError("every checksum matches, but the course could not be rebuilt")
        return _compare(bag, course, changes)


def _recipe(bag: Bag, record: ArchiveRecord, flags: list[str]) -> list[str]:
    wheels = [name for name in bag.checksums if name.startswith("software/") and name.endswith(".whl")]
    return [
        shlex.join([f"python{record.environment.get('Python', '').rpartition('.')[0]}", "-m", "venv", "env"]),
        shlex.join(["env/bin/pip", "install", "-r", "software/requirements.txt", *wheels]),
        shlex.join(["env/bin/labreport", "run", "course", *flags]),
    ]


def _unpack_inputs(bag: Bag, record: ArchiveRecord, course: Path) -> None:
    """Only data, settings and templates. A Snakefile, profile or module in the archive is never unpacked."""

    def prepared(name: str) -> Path:
        path = course / name
        if ".." in PurePosixPath(name).parts or not path.resolve().is_relative_to(course.resolve()):
            raise UserError(f"the archive holds a path that leads out of its folder: {name!r}")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    (course / DATA).mkdir()
    for name in (name.removeprefix(COURSE) for name in bag.checksums if name.startswith(COURSE)):
        if name.lower() in (*LISTS, OVERRIDES) or name.startswith((f"{DATA}/", "templates/")):
            with bag.open(COURSE + name) as source, prepared(name).open("wb") as target:
                shutil.copyfileobj(source, target)
        elif name.startswith(f"{LABS}/"):
            prepared(name).touch()  # a lab's PDF is rebuilt if it exists
    for name in record.not_followed:
        prepared(f"{DATA}/{name}").symlink_to(course / "nowhere")


def _stored(bag: Bag) -> dict[str, str]:
    return {
        n.removeprefix(COURSE): c for n, c in bag.checksums.items() if n.startswith(f"{COURSE}{RESULTS}/")
    }


def _compare(bag: Bag, course: Path, changes: list[str]) -> Verdict:
    stored, rebuilt = _stored(bag), set(result_files(course))
    verdict = Verdict(changes=changes)
    for name in sorted(stored.keys() | rebuilt):
        if name not in stored or name not in rebuilt:
            verdict.different.append(name)
        elif stored[name] == hashlib.sha256(content := (course / name).read_bytes()).hexdigest():
            verdict.identical.append(name)
        elif changes and says_the_same(name, bag.read(COURSE + name), content):
            verdict.same_text.append(name)
        else:
            verdict.different.append(name)
    return verdict


def _compare_releases(bag: Bag, course: Path, verdict: Verdict) -> Verdict:
    """Another release words its pages otherwise, and may have other methods."""
    stored, rebuilt = _stored(bag), set(result_files(course))
    for name in sorted(rebuilt):
        if name not in stored:
            verdict.different.extend([name] * name.endswith("/report.pdf"))
            continue
        old, new = bag.read(COURSE + name), (course / name).read_bytes()
        if not is_about_the_same_file(name, old, new):
            verdict.different.append(name)
        elif name.endswith("/result.json") and not is_same_result(old, new):
            verdict.moved.append(_change_in(old, new))
    return verdict


def _change_in(old: bytes, new: bytes) -> str:
    results = [msgspec.json.decode(content, type=Result) for content in (old, new)]
    then, now = (
        f"{measurement(head.value, head.uncertainty, head.unit)} ({result.status})"
        if (head := result.headline).value is not None
        else result.status
        for result in results
    )
    return f"{results[1].dataset}: " + (
        f"{then} then, {now} now" if then != now else f"{now}, in its details"
    )
