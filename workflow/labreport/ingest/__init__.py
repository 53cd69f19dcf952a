"""The ingest step: a raw file, as it was saved, to a Dataset.

bytes ─formats→ sheets ─cells→ grids ─layout→ tables ─columns→ matches ─series→ Dataset

Each stage knows only those before it. The modules beside them say what one piece of text holds.
"""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import yaml
from msgspec.structs import replace

from labreport.course import MAX_FILE_BYTES
from labreport.dataset import Dataset
from labreport.experiments import GENERIC
from labreport.ingest.cells.answer import Stated, own_answer, take_answers
from labreport.ingest.cells.grid import as_cells, make_grid, no_numbers
from labreport.ingest.columns.choosing import choose_tables
from labreport.ingest.columns.evidence import named_in, spaced_words
from labreport.ingest.formats.sources import Source, open_bytes
from labreport.ingest.layout.arrays import array_tables, frame_tables
from labreport.ingest.layout.labels import names_in
from labreport.ingest.layout.table import Table
from labreport.ingest.layout.tables import find_tables
from labreport.ingest.lexicon import Lexicon, lexicon_of
from labreport.ingest.refusal import Unreadable, too_large
from labreport.ingest.series.assemble import assemble
from labreport.ingest.series.saved import SIGNATURE, read_saved
from labreport.settings import ReadSettings
from labreport.validation import converted

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_QUESTIONS = 3  # that one suggestion settles in turn


def read(source: Path | DataFrame, settings: ReadSettings, name: str) -> Dataset:
    """Bad input never raises: it gives a dataset with no series, and a finding that says why."""
    sha256 = ""
    try:
        content = _bytes_of(source) if isinstance(source, Path) else source
        sha256 = hashlib.sha256(content).hexdigest() if isinstance(content, bytes) else ""
        return replace(_read(content, settings, name), sha256=sha256)
    except Unreadable as refusal:
        meant = settings.known[settings.experiment or refusal.experiment or _named_by(name, settings)]
        finding = refusal.finding
        if finding.config:
            finding = replace(finding, config=_working(finding.config, content, settings, name))
        return Dataset(name=name, sha256=sha256, declaration=meant, findings=(finding,))


def _named_by(path: str, settings: ReadSettings) -> str:
    """The experiment that a file's path names, for one that shows nothing itself."""
    words = spaced_words(path)
    return max((GENERIC, *settings.known), key=lambda name: named_in(words, settings.known[name]))


def _working(config: str, content: bytes | DataFrame, settings: ReadSettings, name: str) -> str:
    """A refusal's suggested settings and any that they lead on to, if together they read the file."""
    for _ in range(MOST_QUESTIONS):
        try:
            keys = yaml.safe_load(f"{{{config}}}")
            told = converted(keys, ReadSettings)
            _read(content, replace(settings, **{key: getattr(told, key) for key in keys}), name)
            return config
        except Unreadable as refusal:
            further = refusal.finding.config
            if not further or not keys.keys().isdisjoint(yaml.safe_load(f"{{{further}}}")):
                break
            config += f", {further}"
    return ""


@np.errstate(all="ignore")  # numbers near the largest float overflow in the guesses about layout, to no harm
def _read(content: bytes | DataFrame, settings: ReadSettings, name: str) -> Dataset:
    if isinstance(content, bytes) and content.startswith(SIGNATURE):
        return replace(read_saved(content, settings), name=name)
    known = settings.known
    if settings.experiment:
        settings = settings.under(known[settings.experiment])
    lexicon = lexicon_of([known[settings.experiment]] if settings.experiment else known.values())
    if isinstance(content, bytes):
        source = open_bytes(content, tuple(names_in(settings.sheet)))
        tables, stated = _tables(source, lexicon, settings)
    else:
        source, tables, stated = Source(), frame_tables(content, lexicon, settings), []
    matches, left_out = choose_tables(tables, settings, name)
    experiment = matches[0].experiment
    try:
        dataset = assemble(matches, [*source.left_out, *left_out], source.remarks, settings.under(experiment))
    except Unreadable as refusal:
        refusal.experiment = experiment.name
        raise
    return own_answer(stated, replace(dataset, name=name), settings)


def _tables(source: Source, lexicon: Lexicon, settings: ReadSettings) -> tuple[list[Table], list[Stated]]:
    """And the lines that may be the student's own answer."""
    if source.arrays:
        return array_tables(source.arrays, lexicon, settings), []
    stated, grids = [], []
    for sheet, rows in source.sheets.items():
        grid = make_grid(as_cells(rows), lexicon, settings.decimal, sheet=sheet, semicolons=source.semicolons)
        own, grid = take_answers(grid, settings)
        stated += own
        grids.append(grid)
    if not (tables := [table for grid in grids for table in find_tables(grid, settings)]):
        raise no_numbers(grids, settings.cells)
    return tables, stated


def _bytes_of(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise Unreadable(
                "not-a-file", "Not a file", "This is a folder or a broken link. Hand in the file itself."
            )
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise too_large(f"The file is {size / 1e6:,.1f} MB", f"{MAX_FILE_BYTES // 10**6} MB")
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(
            "cannot-open", "Cannot be opened", f"The file cannot be opened: {error.strerror}."
        ) from None
