import pytest
from courses import write
from labreport.config import load_config
from labreport.errors import UserError
from labreport.pipeline.keys import CourseKeys


def settings_of(tmp_path, text, dataset="ball/s1/a [1].csv"):
    config = load_config(write(tmp_path, {"config.yaml": text}))
    return config.settings(config.patterns(dataset))


def test_later_patterns_override_earlier_ones_key_by_key(tmp_path):
    settings = settings_of(
        tmp_path,
        """datasets:
          "**/*.csv": {unit: cm/s, confidence: 0.9, noisy: x}
          ball: {confidence: 0.99}
          "ball/s1/a [1].csv": {noisy: y}
          "ball/*.csv": {unit: km/h}
          bal: {unit: km/h}
          none:
            unit: m # 2 is a comment
        """,
    )
    assert (settings.unit, settings.confidence, settings.noisy) == ("cm/s", 0.99, "y")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("corse: Lab", "`corse`: did you mean `course`"),
        ("exclude: []", "`exclude` belongs under a pattern"),
        ("datasets: {ball: {exlude: []}}", "`exlude`: did you mean `exclude`"),
        ("datasets: {ball: {exclude: [{rows: 3}]}}", "`rows`: did you mean `row`"),
        ("datasets: {ball: {exclude: 3}}", "`exclude`: expected a list, got a whole number"),
        ("datasets: {ball: {expected: fast}}", "not a value"),
        ("datasets:\nball/a.csv: {unit: m}", "indent `ball/a.csv`"),
        ("datasets:\n  ball:\n    comment: See station #6", "line 3: .*in quotes"),
        ("paper: b7", "a4, letter"),
        ("- a list", "keys and values"),
        ("course: a\ndatasets: [", "line 2"),
        ("datasets:\n  a: {unit: m}\n  a: {noisy: x}", "line 3: 'a' is given twice"),
        ("datasets: {ball: {confidence: 95}}", "under 'ball'.*confidence"),
        ("datasets: {ball: {experiment: balls}}", "station-timing"),
        ("datasets: {ball: {model: 'a*x + b', start: {a: 1}}}", "b"),
        ("course: café".encode("cp1252"), "UTF-8"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        settings_of(tmp_path, text)


@pytest.mark.parametrize(
    ("name", "there", "is_glob"),
    [
        ("group[1].csv", "", False),
        ("group[12].csv", "ball/", False),
        ("group[12].csv", "ball/.earlier/", False),
        ("group?.csv", "ball/", False),
        ("group[12].csv", "", True),
    ],
)
def test_an_exact_path_is_no_glob(tmp_path, name, there, is_glob):
    files = {"config.yaml": f"datasets: {{'ball/{name}': {{comment: Hers}}}}", "data/ball/group1.csv": ""}
    keys = CourseKeys(write(tmp_path, files | ({f"data/{there}{name}": ""} if there else {})))
    assert keys.settings["ball/group1.csv"].comment == ("Hers" if is_glob else "")
    assert there != "ball/" or keys.settings[f"ball/{name}"].comment == "Hers"


def test_a_config_saved_by_notepad(tmp_path):
    for encoding in ("utf-8-sig", "utf-16"):
        assert (
            load_config(write(tmp_path, {"config.yaml": "course: Física\r\n".encode(encoding)})).course
            == "Física"
        )
