"""Instruments' own files. These are synthetic, with the elements that the programs write."""

import io
import tarfile
import zipfile

import numpy as np
import pytest
from labreport.ingest import refusal


def zipped(entries):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def gambl(document):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        entry = tarfile.TarInfo("vstudm/data.udm")
        entry.size = len(document)
        archive.addfile(entry, io.BytesIO(document.encode()))
    return buffer.getvalue()


def vernier(**runs):
    def column(name, unit, cells):
        return (
            f"<DataColumn><DataObjectName>{name}</DataObjectName><ColumnUnits>{unit}</ColumnUnits>"
            f"<ColumnCells>\n{cells}\n</ColumnCells></DataColumn>"
        )

    time = column("Time", "s", "0\n0.5\n1\n1.5")
    sets = (
        f"<DataSet><DataSetName>{name}</DataSetName>{time}{column('Position', 'cm', cells)}</DataSet>"
        for name, cells in runs.items()
    )
    return f"<Document>{''.join(sets)}</Document>"


def properties(**values):
    return "".join(f'<property name="{name}">{value}</property>' for name, value in values.items())


def thing(kind="", **values):
    return f'<object class="org.opensourcephysics.{kind}">{properties(**values)}</object>'


def tracker(pixels, scale=200, angle=0, **clip):
    axes = thing(xorigin=100, yorigin=400, angle=angle, xscale=scale, yscale=scale)
    frames = properties(**{f"[{frame}]": thing(x=x, y=y) for frame, (x, y) in pixels.items()})
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + thing(
        "TrackerPanel",
        videoclip=thing(**clip),
        clipcontrol=thing(delta_t=40),
        coords=thing(framedata=properties(**{"[0]": axes})),
        length_unit="m",
        tracks=properties(item=thing("PointMass", name="pelota pequeña", framedata=frames)),
    )


def points(dataset):
    return [(series.x.round(9).tolist(), series.y.round(9).tolist()) for series in dataset.series]


@pytest.mark.parametrize("pack", [str.encode, gambl])
def test_vernier(read_file, pack):
    content = pack(vernier(First="1\n3\n5.2\n7", Second="2\nZ1 1:\n6.1\n8"))
    dataset = read_file(content)
    assert points(dataset) == [([0, 0.5, 1, 1.5], [1, 3, 5.2, 7]), ([0, 1, 1.5], [2, 6.1, 8])]
    assert (dataset.y.unit, len(dataset.left_out)) == ("cm", 1)
    assert points(read_file(content, sheet="Second")) == points(dataset)[1:]


@pytest.mark.parametrize(
    "pack",
    [str.encode, lambda text: text.encode("cp1252"), lambda text: zipped({"a.trk": text, "a.mp4": ""})],
)
def test_tracker_along_tilted_axes(read_file, pack):
    # Up a 3-4-5 slope, 50 pixels a frame at 200 pixels a metre. Frame 1 is before the clip, and 4 unmarked.
    pixels = {frame: (100 + 40 * frame, 400 - 30 * frame) for frame in (1, 2, 3, 5, 6)}
    dataset = read_file(pack(tracker(pixels, angle=np.degrees(np.arctan2(3, 4)), startframe=2)))
    assert points(dataset) == [([0, 0.04, 0.12, 0.16], [0.5, 0.75, 1.25, 1.5])]
    assert (dataset.x.unit, dataset.y.unit, dataset.y.assumed) == ("s", "m", False)


@pytest.mark.parametrize(
    ("separator", "mark"), [(",", "."), ("\t", "."), (";", "."), ("\t", ","), (";", ",")]
)
def test_phyphox(read_file, separator, mark):
    rows = "".join(f"{t:.9E}{separator}{x:.9E}\n" for t, x in ((0, 20), (0.1, 25.5), (0.2, 30)))
    table = f'"Time (s)"{separator}"Distance (cm)"\n{rows.replace(".", mark)}'
    dataset = read_file(zipped({"Echo.csv": table, "meta/time.csv": "event,t,clock\nSTART,0,17\nPAUSE,2,19"}))
    assert points(dataset) == [([0, 0.1, 0.2], [20, 25.5, 30])] and not dataset.findings


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (tracker({0: (1, 1), 1: (5, 1)}, scale=1), "calibration stick"),
        (tracker({}), "no measurements"),
        (vernier(A="1\n2")[:-20], "damaged"),
        (gambl('<!DOCTYPE d [<!ENTITY e "1">]>' + vernier(A="&e;\n2\n3")), "damaged"),
        (vernier(A="1\nZ1 999999999:\n2"), "1,000,000 rows"),
        (zipped({"main.xml": "", "data/Z_0.tmp": ""}), "File > Export Data"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_files_that_stay_unread(read_file, content, words):
    dataset = read_file(content)
    assert not dataset.series and words in dataset.findings[0].message


def test_the_sets_of_a_container_share_the_limit(read_file, monkeypatch):
    table = "t,x\n0,1\n1,2\n2,3.1\n"
    content = zipped({"Raw Data.csv": table, "More.csv": table})
    for limit, codes in ((16, []), (15, ["too-large"])):
        monkeypatch.setattr(refusal, "MAX_CELLS", limit)
        assert [finding.code for finding in read_file(content).findings] == codes


@pytest.mark.parametrize(
    ("name", "units", "first"),
    [
        ("graphical_analysis.gambl", ("s", "m"), (0, 0.7582)),
        ("logger_pro.cmbl", ("Ω", "°C"), (2.68, 1.06467)),
    ],
)
def test_real_files(read_file, shared, name, units, first):
    dataset = read_file((shared / "real/native" / name).read_bytes())
    assert (dataset.x.unit, dataset.y.unit) == units
    assert (dataset.series[0].x[0], dataset.series[0].y[0]) == pytest.approx(first, abs=1e-5)
