"""A file's bytes as text."""

from charset_normalizer import from_bytes

ENCODINGS = {"utf_8": 0, "utf_16": 0, "cp1252": 1, "utf_16_le": 2, "utf_16_be": 2}  # lowest rank first


def decoded(data: bytes) -> str | None:
    """None if the bytes are in no encoding that a spreadsheet or an editor saves in."""
    # Digits and names are no language: left to itself, the detector rejects them or prefers garbled UTF-8.
    matches = from_bytes(data, cp_isolation=list(ENCODINGS), threshold=10, preemptive_behaviour=False)
    match = min(
        matches, key=lambda one: (str(one)[:100].count("\0") > 3, ENCODINGS[one.encoding]), default=None
    )
    return None if match is None else str(match)
