"""The time of an attempt, as Brightspace writes it in a folder's name."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import product

DAYS = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y %m %d")
TIMES = ("%I %M %p", "%H %M")


def date_in(text: str) -> str:
    """In ISO form. Empty if it is in a language or an order that cannot be told."""
    # The colon may have been dropped or replaced, to suit a file system.
    text = re.sub(r"(\d\d?)[:_.]?(\d\d)\s*([AP]M)?\s*$", r"\1 \2 \3", text, flags=re.IGNORECASE)
    plain = " ".join(re.findall(r"[^\W_]+", text))
    for day, time in product(DAYS, TIMES):
        with suppress(ValueError):
            return datetime.strptime(plain, f"{day} {time}").isoformat()
    return ""
