"""Each threshold that decides a reading, with a file just inside it and one just outside. All synthetic."""

import pytest


def table(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))]) + "\n"


def series(dataset):
    return len(dataset.series)


def size(dataset):
    return sum(len(one.x) for one in dataset.series)


def asks(dataset):
    return any(finding.matters for finding in dataset.findings)


def experiment(dataset):
    return dataset.experiment


def last_x(dataset):
    return round(float(dataset.series[0].x[-1]), 3) if dataset.series else None


def last_y(dataset):
    return round(float(dataset.series[0].y[-1]), 3) if dataset.series else None


def has_errors(dataset):
    return dataset.series[0].x_error is not None


AT, TIMES = [1, 2, 3, 4], [1.1, 2.3, 3.2, 4.4]
ROLL = "Position (m),Time (s)"
TEN = list(range(1, 11))
LONG = [n + 0.1 * (n % 3) for n in TEN]


def beside(name, values):
    return table(f"{ROLL},{name}", AT, TIMES, values)


def scaled(factor):
    return [round(factor * time, 4) for time in TIMES]


def cortisol(*times):
    return table("Time,Cortisol (nmol/l)", times, [5 + n % 3 for n in range(len(times))])


def notes(count, word="note"):
    """Lines without a digit, each unlike the others."""
    return "".join(f"{word} {chr(97 + at % 20)}{chr(97 + at // 20)}\n" for at in range(count))


# For each: a file from a number, what to look at, and two numbers with what each gives.
CASES = {
    "high_if_assumed, of a level": (
        lambda c: table("Time (h),Cortisol", [0, 1], [c, c + 0.01]),
        asks,
        {1.9: False, 2.1: True},
    ),
    "high_if_assumed, of a speed": (
        lambda v: table("Position,Time", [v, 2 * v], [1, 2]),
        asks,
        {11.9: False, 12.1: True},
    ),
    "FULL": (
        lambda n: table(f"{ROLL},Ben", TEN, LONG, [7.5, 3.1, 9.9, 4.2, 8.8][:n] + [""] * (10 - n)),
        asks,
        {4: False, 5: True},
    ),
    "WORKED_OUT": (lambda off: beside("Ticks", [110, 230 + off, 320, 440]), asks, {2.5: False, 3.2: True}),
    "UNLIKE": (lambda k: beside("Ben", scaled(k)), asks, {1.45: True, 1.55: False}),
    "FEWEST_NOTED": (
        lambda n: (
            f"At {' and '.join(['3 m', '7 m', '9 m'][:n])}\n" + table("Station,Time", AT[:n], TIMES[:n])
        ),
        last_y,
        {2: 2, 3: 9},
    ),
    "MOST_TYPED": (
        lambda n: "Cortisol\n" + "0.4\n" * n,
        lambda d: bool(d.findings[0].config),
        {50: True, 51: False},
    ),
    "SIDEWAYS": (lambda y: table("t,x,y", [0, 1, 2], [0, 0.4, 1], [0, 1, y]), last_y, {2.9: 1, 3.1: 3.1}),
    "SAME": (
        lambda off: table("Time (s),Position (m),Position (cm)", TIMES, AT, [100, 200 + off, 300, 400]),
        series,
        {5: 1, 7: 2},
    ),
    "ROUNDING and DRIFT": (
        lambda off: beside("Time 2 (s)", [1.1, 1.2 + off, 0.9, 1.2]),
        lambda d: "Time 2 (s)” was not" in d.notes[0],
        {0.012: True, 0.015: False},
    ),
    "LEAST_SUFFIX": (lambda n: table(f"Length (m),T{n} (s)", [0.25, 1], [5, 10]), last_y, {4: 100, 5: 4}),
    "ALIKE, of people's readings": (
        lambda k: table("Position (m),Ana,Ben", AT, TIMES, scaled(k)),
        experiment,
        {3.9: "station-timing", 4.1: "generic"},
    ),
    "RISING": (
        lambda falls: table(
            "Position (m),Ana,Ben", AT, [1.1, 2.3, 3.2, 3.1], [1.2, 2.2, 3.3, 4.4 - 2 * falls]
        ),
        experiment,
        {0: "station-timing", 1: "generic"},
    ),
    "ALIKE, of unnamed trials": (lambda k: beside("", scaled(k)), series, {1.39: 2, 1.41: 1}),
    "TITLE_LINES": (
        lambda n: (
            "remark\n" * (n - 1) + "Free fall\n" + table("Height (m),Time (s)", [1, 2, 3], [0.45, 0.64, 0.78])
        ),
        experiment,
        {10: "free-fall", 11: "station-timing"},
    ),
    "SIGNED": (
        lambda n: table(f"{ROLL},Time error", TEN, LONG, [-0.1] * n + [0.1] * (10 - n)),
        has_errors,
        {3: True, 4: False},
    ),
    "STEP": (lambda step: beside("Δt", [step] * 4), has_errors, {0.7: True, 0.75: False}),
    "LARGEST": (lambda y: table("x,y", AT, [1, 2, 3, y]), size, {1e250: 4, 1e251: 3}),
    "LONGEST_VALUE": (
        lambda n: table("x,y", AT, [1, 2, 3, "4.".ljust(n - 6, "0") + " ± 0.1"]),
        size,
        {60: 4, 61: 3},
    ),
    "LONGEST_UNIT": (
        lambda n: table(f"a,b ({'q' * n})", AT, TIMES),
        lambda d: bool(d.y.unit),
        {16: True, 17: False},
    ),
    "LONGEST_SPACED_UNIT": (
        lambda n: table(f"a,b (q {'q' * (n - 2)})", AT, TIMES),
        lambda d: bool(d.y.unit),
        {9: True, 10: False},
    ),
    "LONGEST_NAME": (
        lambda n: table(f"a,{'b' * (n - 4)} (m)", AT, TIMES),
        lambda d: d.y.unit,
        {200: "m", 201: ""},
    ),
    "LONGEST_INITIALS": (
        lambda name: table(f"Time (h),Subject A,Subject {name}", [0, 1], [0.3, 0.5], [0.2, 0.7]),
        lambda d: "a summary" in str(d.left_out) or len(d.series) == 1,
        {"SD": False, "SEM": True},
    ),
    "THOUSAND": (lambda other: f"x;y\n1;{other}\n2;1,300\n", last_y, {41: 1.3, 42: 1300}),
    "WORDS_PER_NUMBER": (
        lambda n: table(ROLL, range(1, n + 3), [1.1, 2.3] + ["late"] * n),
        size,
        {8: 2, 9: 0},
    ),
    "LABELLED": (
        lambda n: table("Where,Time (s)", [f"Station {at}" for at in TEN[:n]] + ["far"] * (10 - n), LONG),
        size,
        {6: 6, 5: 0},
    ),
    "MOST_CONDITIONS": (
        lambda n: (
            "Subject,Group,Time (h),Cortisol\n"
            + "".join(f"s{g},g{g},0,.3\ns{g},g{g},1,.4\n" for g in range(n))
        ),
        lambda d: bool(d.series[0].condition),
        {12: True, 13: False},
    ),
    "MOST_APART": (
        lambda n: table(ROLL, TEN, ["" if at < 2 * n and at % 2 else t for at, t in enumerate(LONG)]),
        lambda d: len(d.left_out),
        {3: 3, 4: 1},
    ),
    "MOST_LISTED": (
        lambda n: (
            table(
                ROLL,
                range(1, n + 21),
                [t + 0.1 * (t % 3) for t in range(1, 21)]
                + [f"q{chr(97 + at // 9)}{chr(97 + at % 9)}" for at in range(n)],
            )
            + "99,99\n"
        ),
        lambda d: "more places" in d.left_out[-1].where,
        {40: False, 41: True},
    ),
    "EARLIEST": (lambda h: cortisol(f"{h}.30", f"{h + 1}.00", f"{h + 1}.30"), last_x, {4: 5.3, 5: 1}),
    "FEWEST_OF_DAY": (lambda n: cortisol(*["8.30", "9.00", "9.30"][:n]), last_x, {2: 9, 3: 1}),
    "MANY_MINUTES": (
        lambda n: cortisol(*[f"{8 + at}.{11 + at}" for at in range(n)]),
        last_x,
        {9: 16.19, 10: 9.15},
    ),
    "LONGEST_SAMPLING": (lambda end: cortisol("0:00", end), last_x, {"2:59": 2.983, "3:00": None}),
    "SHORT_SPAN": (
        lambda end: table("Time,Glow", ["9:00:00", end], [1, 2]),
        lambda d: d.x.unit,
        {"9:09:59": "s", "9:10:00": "h"},
    ),
    "NOON_TURN": (lambda end: cortisol("11:00", "12:00", end), last_x, {"4:59": 5.983, "5:00": -6}),
    "MIDNIGHT_BACK": (lambda end: cortisol("2:00", end), last_x, {"22:00": 20, "22:30": -3.5}),
    "HOUR_TURN": (
        lambda end: table("Time,Position", ["58:00.5", "59:00.5", end], AT[:3]),
        last_x,
        {"10:59.5": 4259.5, "11:01.5": 661.5},
    ),
    "ROUNDED": (
        lambda off: table(
            "Position (m),Ana (s),Ben (s),Cy (s)",
            AT,
            [1, 2, 3, 4],
            [1.2, 2.4, 3.2, 4.4],
            [1.1 + off, 2.2, 3.1, 4.2],
        ),
        series,
        {0: 2, 0.01: 3},
    ),
    "FEWEST_SUMMED": (
        lambda n: table(
            ROLL,
            [*[1, 2, 6][-n:], sum([1, 2, 6][-n:]) / n],
            [*[1.5, 2.5, 8][-n:], sum([1.5, 2.5, 8][-n:]) / n],
        ),
        size,
        {2: 3, 3: 3},
    ),
    "MOST_STRAY": (
        lambda n: table(ROLL, TEN, LONG) + "\n" + "".join(f"1.{at + 1},0.{at + 2}\n" for at in range(n)),
        size,
        {5: 10, 6: 16},
    ),
    "LONGEST_SECTION": (
        lambda words: table(ROLL, AT, TIMES) + f"Trial 2 {words}\n" + "5,5.1\n6,6.3\n",
        series,
        {"red": 2, "red ball": 1},
    ),
    "WHOLE_IF_NAMED": (
        lambda n: table(f"Trial,{ROLL}", ["A", "A", *"BC"[:n]], AT[: n + 2], TIMES[: n + 2]),
        size,
        {1: 2, 2: 4},
    ),
    "LONGEST, of a label with a number": (
        lambda n: f"Trial,{'at ' * 20}"[: n + 2] + " 1 m,2 m,3 m\nA,1.1,2.3,3.2\n",
        size,
        {59: 3, 60: 2},
    ),
    "LONGEST_CAPTION": (
        lambda n: "".join(
            f"{letter * n}\n{table(ROLL, AT, scaled(k))}\n" for letter, k in (("q", 1), ("w", 1.1))
        ),
        lambda d: len(d.series[0].name),
        {40: 40, 41: 40},
    ),
    "LINE_LENGTH": (
        lambda n: "Stations every 50 cm".rjust(n, ".") + "\n" + table("Station,Time", AT, TIMES),
        last_y,
        {300: 200, 302: 4},
    ),
    "LINE_CELLS": (
        lambda n: "q," * (n - 1) + "Stations every 50 cm\n\n" + table("Station,Time", AT, TIMES),
        last_y,
        {20: 200, 21: 4},
    ),
    "MOST_CONTEXT": (
        lambda n: "q\n" * (n - 1) + "Stations every 50 cm\n" + "q\n" * 70 + table("Station,Time", AT, TIMES),
        last_y,
        {60: 200, 61: 4},
    ),
    "CONTROLS": (
        lambda n: ("\x01" * n).ljust(100 - 22, "q") + "\nx,y\n1,2.5\n2,3.6\n3,4.85",
        size,
        {3: 3, 4: 0},
    ),
    "EARLIEST_DATE": (
        lambda day: cortisol(*[round(day + at / 48 + 0.375, 8) for at in range(3)]),
        lambda d: last_x(d) == 1,
        {29_999: False, 30_000: True},
    ),
    "TO_THE_MINUTE": (
        lambda off: cortisol(0.375, round(0.39583333 + off / 1440, 9), 0.41666667),
        last_x,
        {0.0019: 1, 0.0021: 0.417},
    ),
    "UNLABELLED": (
        lambda n: table(
            f"Ball,{ROLL}", ["red"] + [""] * n + ["red"] * (9 - n) + ["blue"] * 10, TEN * 2, LONG * 2
        ),
        lambda d: d.series[0].name,
        {1: "red", 2: "Roll 1"},
    ),
    "MOST_SUMMED": (
        lambda n: table("a,b", [*range(n - 1), (n - 2) / 2], [*range(0, 3 * n - 3, 3), 1.5 * (n - 2)]),
        size,
        {1999: 1998, 2000: 2000},
    ),
    "MOST_TITLES": (
        lambda n: table(
            "x," + ",".join(f"y{at}" for at in range(n)), AT, *[scaled(1 + at / 9) for at in range(n)]
        ),
        lambda d: "more" in d.notes[0],
        {3: False, 4: True},
    ),
    "MOST_COMPARED": (
        lambda n: table(
            "Position (m)," + ",".join(f"Time {at} (s)" for at in range(n)),
            AT,
            *[scaled(1 + at / 99) for at in range(n - 1)],
            [1.1, 1.2, 0.9, 1.2],
        ),
        series,
        {12: 11, 13: 13},
    ),
    "MAX_SERIES": (
        lambda n: "Subject,x,y\n" + "".join(f"{at},0,1\n{at},1,2\n" for at in range(n)),
        series,
        {1000: 1000, 1001: 0},
    ),
    "LONGEST_GROUP": (
        lambda n: f",{'q' * n},\n" + table("x,y1,y2", AT, TIMES, scaled(1.1)),
        lambda d: "q" in d.series[0].name,
        {40: True, 41: False},
    ),
    "LONGEST_UNKNOWN_UNIT": (
        lambda n: f"Trial,Glow,Sag\nqq,qq,{'q' * n}\n1,1,2.5\n1,2,3.6\n",
        lambda d: bool(d.y.unit),
        {8: True, 9: False},
    ),
    "MOST_BY_EYE": (
        lambda n: "Height\t\tGlow\n" + "".join(f"{at}\t{at}.5\n" for at in range(1, n)),
        lambda d: d.y.label == "Glow",
        {500: True, 501: False},
    ),
    "SHORTEST_STRETCH": (
        lambda n: table(
            f"Angle,{ROLL}",
            [5] * 2 + [10] * 2 + [15] * (n - 4),
            [1, 2, 1, 2, *AT[: n - 4]],
            [1.1, 2.3, 0.9, 1.9, *TIMES[: n - 4]],
        ),
        series,
        {6: 1, 7: 3},
    ),
    "FEWEST_STEPS": (
        lambda n: table(f"{ROLL},Time 2 (s)", AT[:n], TIMES[:n], [1.1, 1.2, 0.9][:n]),
        series,
        {2: 2, 3: 1},
    ),
    "LONGEST_CODE": (
        lambda name: f"Trial,1 m,2 m\nA,1.1,2.3\nB,1.2,2.2\n{name},0.9,0.8\n",
        series,
        {"vel": 3, "speed": 2},
    ),
    "WIDEST_MENDED": (
        lambda n: table("x,y" + ",Age" * (n - 3), TIMES, [1.1, "2,3", 3.2, 4.4], *[[70.5] * 4] * (n - 3)),
        lambda d: d.series[0].y[1],
        {40: 2.3, 41: 2},
    ),
    "SLOWEST_STEP": (
        lambda s: table("Position (m),Time", AT[:2], ["0:00", f"{s // 60}:{s % 60:02}"]),
        series,
        {30: 1, 31: 0},
    ),
    "WHOLE_IF_NOT": (
        lambda n: table(
            f"Ball,{ROLL}", [*"abcd"[:n]] * 2 + ["z"], [1] * n + [2] * n + [1], LONG[: 2 * n + 1]
        ),
        series,
        {3: 1, 4: 4},
    ),
    "TELLING": (
        lambda gap: table(
            "Position (m),Ana (s),Ben (s),Cy (s)",
            AT,
            [1.01, 2.01, 3.01, 4.01],
            [round(at + 0.01 + gap, 2) for at in AT],
            [round(at + 0.01 + gap / 2, 2) for at in AT],
        ),
        series,
        {0: 3, 0.02: 2},
    ),
    "MOST_UNLABELLED": (
        lambda n: table(ROLL, [1, 2, 6, *[3, 9, 5, 2.5][:n]], [1.5, 2.5, 8, *[4, 12, 6.5, 3.25][:n]]),
        size,
        {3: 3, 4: 7},
    ),
    "CARRIES_ON": (
        lambda mean: table("a,b", [3 * mean - 3, 1, 2, mean], [1, 8, 3, 4]),
        size,
        {3.25: 4, 3.35: 3},
    ),
    "SHARED": (
        lambda n: table(
            ROLL, TEN + TEN[1 : n + 1] + [n + 1.5, n + 1.7], LONG + LONG[1 : n + 1] + [n + 1.6, n + 1.9]
        ),
        series,
        {4: 1, 5: 2},
    ),
    "MAX_COLUMNS": (lambda n: "x,y" + "," * (n - 2) + "\n1,2.5\n2,3.6\n", series, {16_384: 1, 16_385: 0}),
    "SEARCHED": (
        lambda n: notes(n - 1) + "v = 1.5 m/s\n" + table(ROLL, AT, TIMES) + notes(300, "later"),
        lambda d: bool(d.answer),
        {300: True, 301: False},
    ),
    "TITLE_COLUMNS": (
        lambda n: (
            "Height (m),Time (s),"
            + "Remark," * (n - 3)
            + "Free fall\n"
            + "".join(f"{h},{t}" + ",fine" * (n - 2) + "\n" for h, t in ((1, 0.45), (2, 0.64), (3, 0.78)))
        ),
        experiment,
        {50: "free-fall", 51: "station-timing"},
    ),
    "SNIFFED": (
        lambda n: table(ROLL, AT, TIMES).ljust(n - 1, "\n") + "\x01" * 50 + "\nend",
        series,
        {3950: 0, 3970: 1},
    ),
    "MOST_HEADER_ROWS": (
        lambda n: f"{ROLL}\n" + notes(n) + table("", AT, TIMES)[1:],
        experiment,
        {4: "station-timing", 5: "generic"},
    ),
    "LARGEST_BESIDE_CLOCKS": (
        lambda last: table(ROLL, [*AT, 5], ["0:58", 70, 81, 95, last]),
        size,
        {999: 5, 1000: 4},
    ),
    "LONGEST_TITLES": (
        lambda n: table(f"x,y1 ({'a' * n}),y2 ({'a' * n})", AT, TIMES, scaled(1.1)),
        lambda d: "more" in d.notes[0],
        {22: False, 23: True},
    ),
    "MOST_SUMMARIES": (
        lambda n: table(
            "Position (m),Time 1,Time 2,Time used," + ",".join(f"Time {at}" for at in range(3, n + 2)),
            AT,
            TIMES,
            scaled(1.1),
            scaled(1.05),
            *[scaled(1.2 + at / 50) for at in range(n - 1)],
        ),
        lambda d: any("used" in one.name for one in d.series),
        {8: False, 9: True},
    ),
    "MOST_SUMMARIES, beyond the limit": (
        lambda n: table(
            "Position (m)," + ",".join(f"Time {at} (s)" for at in range(1000 + n)),
            AT[:2],
            *[[1 + at / 1e4, 2] for at in range(1000 + n)],
        ),
        lambda d: "1,001 series" in d.findings[0].message,
        {10: False, 11: True},
    ),
    "MOST_SUMMARY_ROWS": (
        lambda n: (
            "Subject,0 min,10 min\n"
            + "".join(f"S{at},5.5,6.5\n" for at in range(1000))
            + "Mean,5.5,6.5\n" * n
        ),
        series,
        {20: 1000, 21: 0},
    ),
    "MOST_DECIMALS": (
        lambda off: table(
            "Position (m),Time 1,Time 2,Time used",
            AT,
            TIMES,
            [1.3, 2.1, 3.4, 4.2],
            [f"{t + off:.9f}" for t in (1.2, 2.2, 3.3, 4.3)],
        ),
        series,
        {4e-7: 2, 9e-7: 3},
    ),
    "MOST_LABELS": (
        lambda n: "Time,Cortisol (nmol/l)\n" + "".join(f"after {at} min,{5 + at % 3}\n" for at in range(n)),
        lambda d: bool(d.left_out),
        {2000: False, 2001: True},
    ),
    "NAMED": (
        lambda n: (
            ",".join(["Name", *notes(n, "").split()])
            + "\nTime (min),"
            + ",".join(str(10 * a) for a in range(10))
            + "\n"
            + "".join(
                f"S{s}," + ",".join(str(5.5 + (at * s) % 3) for at in range(10)) + "\n" for s in (1, 2, 4)
            )
        ),
        series,
        {5: 3, 6: 0},
    ),
    "REPEATED": (
        lambda n: table(
            ROLL + ",Ball",
            [*TEN, *TEN[:n], 1, 2],
            [*LONG, *[t + 0.5 for t in LONG[:n]], 1.2, 2.3],
            ["red"] * 10 + ["blue"] * n + ["red"] * 2,
        ),
        series,
        {4: 1, 5: 2},
    ),
    "WIDEST_SPACED": (
        lambda n: table(
            "Position (m)," + ",".join(f"Time {at} (s)" for at in range(1, n)) + ",,Trial A,Trial B",
            AT,
            *[scaled(1 + at / 999) for at in range(1, n)],
            [""] * 4,
            scaled(1.2),
            scaled(1.3),
        ),
        series,
        {100: 101, 101: 100},
    ),
    "SAMPLED_ROWS": (
        lambda n: f"{ROLL}\n0,0.5\n" + "".join(f"{at},{at},5\n" for at in range(1, n)),
        lambda d: d.findings[0].code if d.findings else "",
        {30: "", 31: "split-decimals"},
    ),
    "SAMPLED_CELLS": (
        lambda n: (
            "Note," * n
            + ROLL
            + "\n"
            + "".join("ok," * n + row + "\n" for row in ("1,11.1", "2,12.3", "3,13,2", "4,14.4"))
        ),
        lambda d: float(d.series[0].x[2]),
        {10: 13.2, 11: 13},
    ),
    "SAMPLED_CHARACTERS, which only saves time": (
        lambda n: (
            "Note;Position (m);Time (s)\n"
            + "".join(f"{'a, '.ljust(n, 'b')};{at};{t}\n" for at, t in zip(AT, TIMES, strict=True)).replace(
                ".", ","
            )
        ),
        size,
        {1990: 4, 2000: 4},
    ),
    "MAX_ROWS": (lambda n: "x,y\n" + "\n" * (n - 2) + "1,2.5\n2,3.6\n", series, {1_000_000: 1, 1_000_001: 0}),
    "MAX_CELLS": (
        lambda n: "x,y\n1,2.5" + "," * 9_998 + "\n" * (n - 2) + "2,3.6\n",
        series,
        {1000: 1, 1001: 0},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_each_side(read_file, name):
    make, observe, expected = CASES[name]
    assert {number: observe(read_file(make(number))) for number in expected} == expected
