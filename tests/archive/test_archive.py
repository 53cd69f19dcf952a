import json
import os
import re
import shutil
import tomllib
import unicodedata
import zipfile

import bagit
import pytest
from courses import ROOT, checksums, labreport, roll, rolls, run, write
from downloads import make_zip
from labreport.archive import software
from labreport.archive.bag import TOP, Bag, write_bag
from labreport.archive.packing import check_out
from labreport.archive.verifying import verify_archive

PAYLOAD = f"{TOP}/data/"
RESULT = "course/results/reports/ball/group0.csv/result.json"
PDF = RESULT.replace("result.json", "report.pdf")


@pytest.fixture(scope="module")
def archived(tmp_path_factory):
    home = tmp_path_factory.mktemp("archive")
    template = '{% extends "labreport/report.html" %}{% block notes %}Our note{% endblock %}'
    extras = {
        "data/ball/100% {é}.csv": roll(7),
        "templates/report.html": template,
        "config.yaml": "course: Lab",
    }
    course = write(home / "course", rolls(1) | extras | {"../secret.txt": "not for the archive"})
    (course / "data/ball/link.csv").symlink_to(home / "secret.txt")
    labreport("archive", course, "--out", home / "a.zip")
    return home / "a.zip"


def payload(archive):
    with zipfile.ZipFile(archive) as file:
        return {
            name.removeprefix(PAYLOAD): file.read(name)
            for name in file.namelist()
            if name.startswith(PAYLOAD)
        }


def test_it_is_a_valid_bag_that_rebuilds(archived, tmp_path):
    zipfile.ZipFile(archived).extractall(tmp_path)
    bagit.Bag(str(tmp_path / TOP)).validate()
    files = payload(archived)
    assert not any(b"not for the archive" in content for content in files.values())
    assert json.loads(files["archive.json"])["not_followed"] == ["ball/link.csv"]
    assert re.search(rb"^pydyf==\d", files["software/requirements.txt"], re.MULTILINE)
    output = labreport("verify", archived).stdout
    assert "Identical after a rebuild: 25 files" in output and "Different: 0 files" in output


def test_the_snakemake_target_makes_the_same_bytes(archived):
    course = archived.parent / "course"
    run(course, "archive")
    assert (course / "archive.zip").read_bytes() == archived.read_bytes()


def test_one_changed_byte_is_named(archived, tmp_path):
    name = f"{PAYLOAD}course/data/ball/group0.csv"
    content = bytearray(archived.read_bytes())
    content[zipfile.ZipFile(archived).getinfo(name).header_offset + 30 + len(name) + 20] ^= 1
    (tmp_path / "flipped.zip").write_bytes(content)
    with zipfile.ZipFile(archived) as old, zipfile.ZipFile(tmp_path / "rezipped.zip", "w") as new:
        for entry in old.namelist():
            new.writestr(
                entry, old.read(entry).replace(b",7\n", b",8\n") if entry == name else old.read(entry)
            )
    for damaged in ("flipped.zip", "rezipped.zip"):
        output = labreport("verify", tmp_path / damaged, status=1).stdout
        assert "course/data/ball/group0.csv does not match its checksum" in output


def test_another_environment_an_edited_number_and_planted_code(archived, tmp_path):
    files = payload(archived)
    record, result = json.loads(files["archive.json"]), json.loads(files[RESULT])
    record["environment"]["numpy"] = "1.0"
    result["headline"]["value"] *= 1.001
    planted = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()
    files |= {
        "archive.json": json.dumps(record).encode(),
        RESULT: json.dumps(result).encode(),
        "course/results/index.html": files["course/results/index.html"].replace(b"<body>", b"<body >"),
        PDF: files["course/results/reports/ball/link.csv/report.pdf"],
        "course/results/reports/ball/link.csv/report.pdf": b"",
        **dict.fromkeys(
            ["course/Snakefile", "course/sitecustomize.py", "course/labreport/__init__.py"], planted
        ),
    }
    write_bag(tmp_path / "b.zip", files)
    output = labreport("verify", tmp_path / "b.zip", status=1).stdout
    assert "numpy: 1.0 then" in output
    assert "The same in their text and numbers: 1 file\n  results/index.html" in output
    different = ["group0.csv/report.pdf", "group0.csv/result.json", "link.csv/report.pdf"]
    assert output.partition("Different: 3 files")[2].split() == [
        f"results/reports/ball/{n}" for n in different
    ]
    assert not (tmp_path / "ran").exists()


def test_a_file_beside_the_bag_is_named(archived, tmp_path):
    with zipfile.ZipFile(shutil.copy(archived, tmp_path), "a") as archive:
        archive.writestr("marks.csv", "")
    assert verify_archive(tmp_path / archived.name).damaged == [
        "marks.csv was added beside the archive's folder"
    ]


def test_a_bag_that_was_saved_again_or_unzipped_on_a_mac_is_whole(archived, tmp_path):
    zipfile.ZipFile(archived).extractall(tmp_path)
    bagit.Bag(str(tmp_path / TOP)).save(manifests=True)
    with zipfile.ZipFile(tmp_path / "again.zip", "w") as archive:
        for path in (tmp_path / TOP).rglob("*"):
            archive.write(path, unicodedata.normalize("NFD", str(path.relative_to(tmp_path))))
    bag = Bag(zipfile.ZipFile(tmp_path / "again.zip"))
    assert bag.problems == []
    assert bag.read("course/data/ball/100% {é}.csv").decode() == roll(7)


def test_only_an_earlier_archive_is_replaced(archived, tmp_path):
    download = make_zip(tmp_path / "submissions.zip", {"a.csv": "1"})
    before = download.read_bytes()
    done = labreport("archive", archived.parent / "course", "--out", download, status=2)
    assert "not an earlier archive" in done.stderr and download.read_bytes() == before
    check_out(archived.parent / "course", archived)


def test_a_path_out_of_the_folder_is_refused(archived, tmp_path):
    write_bag(tmp_path / "c.zip", payload(archived) | {"course/data/../../escaped.csv": b"1"})
    (tmp_path / "scratch").mkdir()
    done = labreport("verify", tmp_path / "c.zip", status=2, env={"TMPDIR": str(tmp_path / "scratch")})
    assert "leads out of its folder" in done.stderr
    assert not os.listdir(tmp_path / "scratch")


def test_the_archived_package_runs_by_itself(archived, tmp_path):
    zipfile.ZipFile(archived).extractall(tmp_path)
    (wheel,) = (tmp_path / PAYLOAD / "software").glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    course = tmp_path / PAYLOAD / "course"
    (course / "data/ball/link.csv").symlink_to("/nowhere")
    stored = checksums(course / "results")
    # This flag takes the place of the profile's, which hides the header that names the Snakefile.
    done = run(course, "--quiet", "reason", env={"PYTHONPATH": str(tmp_path / "site")})
    assert str(tmp_path / "site/labreport/bundled") in done.stderr
    assert checksums(course / "results").items() >= stored.items()


def test_the_archived_wheel_bundles_what_the_built_one_does():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    included = project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    assert included == {name: f"labreport/bundled/{name}" for name in software.BUNDLED}
