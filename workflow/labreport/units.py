"""Units: how people spell them, how they combine, and how they convert."""

import math
import re
from functools import cache, lru_cache
from typing import Any

# Dimensions that the reader must know: see `dimension`.
TIME, LENGTH, CONCENTRATION = "[time]", "[length]", "[concentration]"

# Each standard spelling and its others, in English, Spanish, Portuguese, French, German and Italian.
TIMES = {
    "µs": "us usec µsec microsecond microseconds",
    "ms": "msec msecs mseg millis millisecond milliseconds milisegundos milissegundos millisecondes "
    "millisekunden millisecondi",
    "s": "sec secs second seconds seg segs segundo segundos seconde secondes sek sekunde sekunden secondi",
    "min": "mins minute minutes minuto minutos minuten minuti",
    "h": "hr hrs hour hours hora horas heure heures std stunde stunden ora ore",
    "d": "day days día días dia dias jour jours tag tage giorno giorni",
}
LENGTHS = {
    "µm": "um micron microns",
    "mm": "millimeter millimeters millimetre millimetres milímetros milimetros millimètres millimetri",
    "cm": "cms centimeter centimeters centimetre centimetres centímetros centimetros centimètres "
    "zentimeter centimetri",
    "dm": "",
    "m": "meter meters metre metres metro metros mètre mètres metri metern mts",
    "km": "kilometer kilometers kilometre kilometres",
    "in": "inch inches pulgadas polegadas pouces zoll pollici",
    "ft": "foot feet pies pés pieds piedi",
    "yd": "yard yards yds",
    "mi": "mile miles",
}
AMOUNTS = {
    "mol": "mole moles",
    "mmol": "millimol millimole millimoles",
    "µmol": "umol micromol micromole micromoles mcmol",
    "nmol": "nanomol nanomole nanomoles",
    "pmol": "",
    "kg": "kgs kilo kilos kilogram kilograms kilogramos kilogrammes kilogramm",
    "g": "gr gm gms gram grams gramos gramas grammes gramm grammi",
    "mg": "",
    "µg": "ug mcg microgram micrograms",
    "ng": "nanogram nanograms",
    "pg": "",
}
VOLUMES = {"l": "L liter liters litre litres litro", "dl": "dL", "ml": "mL", "µl": "µL ul uL"}
OTHERS = {
    "°": "deg degree degrees",
    "°C": "degC ºC celsius",
    "Hz": "hz hertz",
    "mN": "",
    "N": "newton newtons",
    "mV": "millivolt millivolts",
    "V": "volt volts voltios",
    "µA": "uA microamps",
    "mA": "milliamp milliamps milliampere milliamperes miliamperios",
    "A": "amp amps ampere amperes amperios ampères",
    "Ω": "ohm ohms ohmios \u2126",
    "kΩ": "kohm kohms k\u2126",
}
SPELLINGS = {
    spelling: unit
    for units in (TIMES, LENGTHS, AMOUNTS, VOLUMES, OTHERS)
    for unit, others in units.items()
    for spelling in (unit, *others.split())
}
SHORTHAND = {
    "mM": "mmol/l",
    "µM": "µmol/l",
    "uM": "µmol/l",
    "nM": "nmol/l",
    "pM": "pmol/l",
    "micromolar": "µmol/l",
    "nanomolar": "nmol/l",
    "mph": "mi/h",
    "kph": "km/h",
    "kmh": "km/h",
    "mps": "m/s",
}


SCALES = ("°C", "°F")  # whose zero is not nothing
PINT_NAMES = {"°": "degree", "°C": "delta_degC", "°F": "delta_degF"}

DEGREES = {"c": "°C", "f": "°F", "k": "K"}  # in a column of temperatures
FACTORS = {*SPELLINGS, "J", "kJ", "cal", "K", "W", "Pa"}  # between which a space multiplies
PER_DEGREE = re.compile(r"(?:(?<=g)|(?<=mol))-?(?=[°º]C$|K$)")  # J/kg°C, J/molK

RAISED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
TO_RAISED = str.maketrans("-0123456789", RAISED)
TO_PLAIN = str.maketrans(RAISED + "−μ", "-0123456789-µ")
POWER = re.compile(r"(√?)(\D+?)(?:\^?[({]?(-\d|[2-9])[)}]?)?")

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d+)*\.?|[.,]\d+)"
_TEN = r"(?:[eE]|\s*[x×*·]\s*10\s*(?:\^|\*\*)?)\(?[-+]?\d+\)?"
MEASUREMENT = re.compile(
    rf"\(?\s*(?P<value>{_NUMBER})(?P<value_ten>{_TEN})?(?:\((?P<digits>\d+)\))?"
    rf"(?:\s*(?P<first_unit>[^\s±()][^±()]*?)?\s*\(?±\s*(?P<error>{_NUMBER})(?P<error_ten>{_TEN})?"
    rf"\s*(?P<percent>%)?)?\s*\)?(?P<ten>{_TEN})?\s*(?P<unit>(?:1/|[^\W\d]|[°%/\[(])[^±=]*)?"
)
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
PLUS_MINUS = re.compile(r"\+\s?/?\s?-|\\pm")


def _powers(text: str) -> dict[str, float]:
    """The unit as powers of simple units, each in its standard spelling where it is known."""
    powers: dict[str, float] = {}
    plain = re.sub(r"\s+(?:per|por|par|pro)\s+", "/", text.translate(TO_PLAIN).replace("**", "^"))
    for place, part in enumerate(re.sub(r"(?i)/100 ?ml", "/dl", plain).split("/")):
        part = part.strip()
        if part.startswith("(") or part.count(")") > part.count("("):
            part = part.strip("()")
        part = PER_DEGREE.sub("·", part)
        factors = [_factor_powers(piece, len(text) > 2) for piece in re.split(r"[\s·⋅*.]+", part) if piece]
        if len(factors) > 1 and "·" not in part and not all(set(f) <= FACTORS for f in factors):
            factors = [{part: 1}]
        for found in factors:
            for unit, power in found.items():
                powers[unit] = powers.get(unit, 0) + (-power if place else power)
    return {unit: power for unit, power in powers.items() if power and unit != "1"}


def _factor_powers(piece: str, any_case: bool) -> dict[str, float]:
    match = POWER.fullmatch(piece)
    name, power = (match[2], int(match[3] or 1) / (2 if match[1] else 1)) if match else (piece, 1)
    if name == "ms" and power < 0:  # "ms⁻¹" is how metres per second are written by hand
        return {"m": 1, "s": power}
    # Alone, a short name keeps its case: M is not m, nor S s.
    for spelling in (name, name.lower().translate(TO_PLAIN)) if any_case else (name,):
        if spelling in SHORTHAND:
            above, below = SHORTHAND[spelling].split("/")
            return {above: power, below: -power}
        if spelling in SPELLINGS:
            return {SPELLINGS[spelling]: power}
    return {name: power}


def _written(powers: dict[str, float]) -> str:
    def raised(unit: str, power: float) -> str:
        if power % 1:
            return f"√{raised(unit, 2 * power)}"
        return unit if power == 1 else unit + str(int(power)).translate(TO_RAISED)

    above = "·".join(raised(unit, power) for unit, power in powers.items() if power > 0)
    below = [raised(unit, -power) for unit, power in powers.items() if power < 0]
    return "/".join([above or "1", *below]) if below else above


@lru_cache(maxsize=1024)
def standard(text: str) -> str:
    """The standard spelling ("umol/L" is "µmol/l"), or the text as written if the unit is unknown."""
    text = text.strip()
    powers = _powers(text)
    return _written(powers) if powers and powers.keys() <= SPELLINGS.keys() else text


@lru_cache(maxsize=1024)
def spelled(text: str, like: str = "") -> str:
    """The standard spelling. Case does not matter in a unit that is known to have the dimension `like`."""
    lower = text.strip().lower().translate(TO_PLAIN)
    if like == "[temperature]" and (letter := re.sub(r"^(?:deg(?:rees?)?\.?|[°ºo]) ?", "", lower)) in DEGREES:
        return DEGREES[letter]
    choices = map(standard, (text, lower, lower[:-1] + lower[-1:].upper()) if like else ())
    return next((unit for unit in choices if is_spelled(unit) and dimension(unit) == like), standard(text))


def is_spelled(unit: str) -> bool:
    """Whether a unit is in the table of spellings. pint knows many more, such as "at", "a" and "point"."""
    powers = _powers(unit)
    return bool(powers) and powers.keys() <= SPELLINGS.keys()


@lru_cache(maxsize=1024)
def product(*factors: tuple[str, float]) -> str:
    """The unit of several units multiplied, each to a whole or a half power. "" when nothing is left."""
    powers: dict[str, float] = {}
    for text, power in factors:
        for unit, own in _powers(text).items():
            powers[unit] = powers.get(unit, 0) + own * power
    return _written(powers)


def per(y_unit: str, x_unit: str, power: float = 1) -> str:
    """The unit of y over x to a power: "m/s²", "µmol/l/h", "1/s"."""
    return product((y_unit, 1), (x_unit, -power)) if x_unit and power else y_unit


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def _quantity(unit: str) -> Any:
    """One of the unit in SI base units, or None if pint does not know it. Degrees Celsius are steps."""
    registry = _registry()
    quantity = registry.Quantity(1.0)
    try:
        for name, power in _powers(unit).items():
            # One name at a time: pint would evaluate a whole expression, 9**9**9 included.
            quantity *= registry.Quantity(1.0, registry.get_name(PINT_NAMES.get(name, name))) ** power
        return quantity.to_base_units()
    except (AttributeError, TypeError, ValueError, ArithmeticError):  # pint's errors derive from these
        return None


@lru_cache(maxsize=1024)
def dimension(unit: str) -> str:
    """What a unit measures, as "[length]"; "" for none or an unknown one. Moles and grams a litre are one."""
    if not unit or (quantity := _quantity(unit)) is None:
        return ""
    powers = dict(quantity.dimensionality)
    if powers in ({"[substance]": 1, "[length]": -3}, {"[mass]": 1, "[length]": -3}):
        return CONCENTRATION
    named = (name if power == 1 else f"{name}^{power:g}" for name, power in sorted(powers.items()))
    return " ".join(named) or ("[angle]" if "radian" in str(quantity.units) else "[ratio]")


@lru_cache(maxsize=1024)
def factor(source: str, target: str, molar_mass: float | None = None) -> float | None:
    """What to multiply a number in `source` by to have it in `target`. None if they do not convert.

    Grams and moles convert only if a `molar_mass` is given, in g/mol.
    """
    if not (ratio := product((source, 1), (target, -1))):
        return 1.0
    # An angle is a pure number to pint, but its radians stay among the base units: it converts to no other.
    if (quantity := _quantity(ratio)) is None or {source, target} & set(SCALES):
        return None
    if molar_mass and (moles := quantity.dimensionality["[substance]"]):
        quantity *= (molar_mass * _quantity("g/mol")) ** moles
    size = quantity.magnitude if quantity.units == _registry().dimensionless else 0
    return float(f"{size:.15g}") if 0 < size < math.inf else None


def conversion(source: str, target: str, molar_mass: float | None = None) -> tuple[float, float] | None:
    """The factor, and what to add after it, which only temperatures need."""
    if source != target and {source, target} <= {"K", *SCALES}:
        zero, one = (_registry().convert(value, source, target) for value in (0.0, 1.0))
        return one - zero, zero
    scale = factor(source, target, molar_mass)
    return None if scale is None else (scale, 0.0)


def _number(digits: str, *tens: str | None) -> float:
    if len(re.findall("[.,]", digits.rstrip("."))) > 1 and (grouped := GROUPED.fullmatch(digits)):
        digits = digits.replace(grouped[1], "")
    power = sum(int(re.sub(r"^(?:[eE]|.*?10)|[^-\d]", "", ten)) for ten in tens if ten)
    return float(f"{digits.rstrip('.').replace(',', '.')}e{power}")


def _unwrapped(unit: str) -> str:
    """Without the brackets around it, but with those of J/(kg K)."""
    unit = unit.strip("[]() .")
    return unit + ")" * (unit.count("(") > unit.count(")"))


def parse_measurement(text: str | float) -> tuple[float, float | None, str] | None:
    """The value, uncertainty and unit of "1.5 ± 0.1 m/s", "1,5 +/- 0,1", "1.52(3)" or "1.5 m/s ± 2%"."""
    if not isinstance(text, str):
        return (float(text), None, "") if math.isfinite(text) else None
    plain = re.sub(rf"(?<=10)(?=[{RAISED}])", "^", " ".join(text.split())).translate(TO_PLAIN)
    match = MEASUREMENT.fullmatch(PLUS_MINUS.sub("±", plain)) if len(plain) <= 200 else None
    if not match:
        return None
    try:
        value = _number(match["value"], match["value_ten"], match["ten"])
        error = None
        if match["digits"]:
            places = len(re.split("[.,]", match["value"] + ".")[1])
            error = _number(match["digits"], f"e-{places}", match["value_ten"], match["ten"])
        elif match["percent"]:
            error = abs(value) * _number(match["error"], match["error_ten"]) / 100
        elif match["error"]:
            error = abs(_number(match["error"], match["error_ten"], match["ten"]))
    except ValueError:
        return None
    first, last = (standard(_unwrapped(match[name] or "")) for name in ("first_unit", "unit"))
    if first and last and error and not match["percent"]:
        scale = factor(last, first)
        error = None if scale is None else error * scale
    return (value, error, first or last) if math.isfinite(value + (error or 0)) else None
