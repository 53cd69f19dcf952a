"""Who handed in what. One rule joins a list's rows to a download's senders, and to another list's rows:

Ids decide. A conflicting id of the same kind forbids a match. A name counts only where it is unique and no id
disagrees. What is left is listed, never guessed.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from labreport.course import display_name
from labreport.grading.people.lists import squashed, words
from labreport.grading.people.record import NO_GROUP, Submission, lab_of, section_of
from labreport.grading.people.roster import ROSTER, Directory, Student, section_key

Owner = tuple[str, str]
# A column with a single id cannot show its kind by other rows. Lying this near the ids of a kind shows it.
NEAR, SMALLEST_TELLING = 100, 1000


class Match(NamedTuple):
    students: tuple[Student, ...] = ()
    group: str = ""  # its name, if a group handed in


class Attendance(NamedTuple):
    owners: dict[str, list[Student]]  # of each dataset
    groups: dict[str, str]  # of each dataset that a group handed in
    missing: dict[str, list[Student]]  # from each lab in which that can be told
    notes: list[str]


class Senders:
    """The rows of one list, against those who handed in to one lab."""

    def __init__(self, rows: Sequence[Student], submissions: Mapping[str, Submission]) -> None:
        self.rows, self.directory = rows, Directory(rows)
        self.senders = {sender.owner: sender for sender in submissions.values()}
        self.sections = {sender.owner: section_of(path) for path, sender in submissions.items()}
        self.names = Counter(squashed(sender.student) for sender in self.senders.values())
        self.by_number = defaultdict(list)
        columns = defaultdict(set)
        for row in rows:
            for column, value in row.id_in.items():
                columns[column].add(value)
            for column, written in zip(row.columns, row.ids, strict=False):
                # Moodle's worksheet writes "Participant 123" or, translated, "Teilnehmer/in123".
                forms = {squashed(written), *re.findall(r"^(?:\D+ |\D+/\D+)(\d+)$", written)}
                for form in forms:
                    self.by_number[form].append((column, row))
        ids = [sender.id for sender in self.senders.values()]
        # The columns that hold the system's own ids. A university's numbers are not among them.
        self.columns = {column for column, values in columns.items() if _lone_and_near(values, ids)} | {
            column
            for sender in self.senders.values()
            for column, row in self.by_number[squashed(sender.id)]
            if self._is_plausible(sender, row)
        }

    def has_id(self, row: Student) -> bool:
        return not self.columns.isdisjoint(row.columns)

    def matches(self) -> dict[Owner, Match]:
        found = {owner: self._by_id(sender) for owner, sender in self.senders.items()}
        taken = {row for match in found.values() if not match.group for row in match.students}
        for kind in ("name", "short"):
            named = {
                owner: row
                for owner, sender in self.senders.items()
                if not found[owner].students
                and (kind == "name" or ("name", squashed(sender.student)) not in self.directory.index)
                for row in self.directory.find(squashed(sender.student), [kind], self.sections[owner])
            }
            claims = Counter(named.values())
            for owner, row in named.items():
                if claims[row] == 1 and row not in taken and not self.has_id(row):
                    found[owner] = Match((row,))
            taken.update(claims)
        return found

    def _is_plausible(self, sender: Submission, row: Student) -> bool:
        """Whether a row with the sender's number can be the sender, so that the number is no accident."""
        name = squashed(sender.student)
        namesakes = self.directory.knows(name)
        if sender.system != "Moodle":
            return row in namesakes or not namesakes or not row.is_named
        # Moodle numbers groups and participants alike, so its number needs a name to go with it.
        blind = name + sender.id in row.id_in.values()
        return (
            blind or row in namesakes or (row.is_named and set(words(row.name)) >= {*words(sender.student)})
        )

    def _by_id(self, sender: Submission) -> Match:
        rows = [row for column, row in self.by_number[squashed(sender.id)] if column in self.columns]
        if sender.system == "Moodle":
            rows = [row for row in rows if self._is_plausible(sender, row)]
        if members := self._members(sender, rows[0] if rows else None):
            return Match(tuple(members), sender.student)
        return Match(tuple(dict.fromkeys(rows)))

    def _members(self, sender: Submission, member: Student | None) -> list[Student]:
        """The group that the sender's name stands for. Canvas gives one member's id with it."""
        name = squashed(sender.student)
        if self.directory.knows(name):
            return []
        if member:
            group = next((group for group in member.groups if _is_called(sender.student, group)), "")
            members = self.directory.index.get(("group", group), [])
            # "Table 1" is one group, but each section has its own "1".
            here = [row for row in members if section_key(row.section) == section_key(member.section)]
            return here if self._several_called(name) or group != name else members
        members = self.directory.find(name, ["group"], self.sections[sender.owner])
        if sender.system == "Moodle" and not self._several_called(name):
            members = members or self.directory.index.get(("group", name), [])
        if not members and sender.id == NO_GROUP and any(row.group for row in self.rows):
            return [row for row in self.rows if not row.group]
        # Where every member has an id, one of them must be the sender's.
        conflict = sender.system == "Canvas" and all(map(self.has_id, members))
        return [] if conflict else members

    def _several_called(self, name: str) -> bool:
        rows = self.directory.index.get(("group", name), [])
        sizes = Counter(section_key(row.section) for row in rows)
        return self.names[name] > 1 or sum(size > 1 for size in sizes.values()) > 1


def _is_called(name: str, group: str) -> bool:
    """A list may say "7" for "Table 7"."""
    return squashed(name) == group or re.findall(r"\d+$", squashed(name)) == [group]


def _lone_and_near(values: Collection[str], others: Iterable[str]) -> bool:
    numbers = [int(other) for other in others if re.fullmatch(r"\d{1,18}", other)]
    return len(values) == 1 and any(
        number >= SMALLEST_TELLING and abs(int(value) - number) <= NEAR
        for value in values
        if re.fullmatch(r"\d{1,18}", value)
        for number in numbers
    )


def _by_lab(submissions: Mapping[str, Submission]) -> dict[str, dict[str, Submission]]:
    labs: dict[str, dict[str, Submission]] = defaultdict(dict)
    for path, submission in submissions.items():
        labs[lab_of(path)][path] = submission
    return labs


def take_attendance(
    students: Sequence[Student], datasets: Iterable[str], submissions: Mapping[str, Submission]
) -> Attendance:
    directory = Directory(students)
    owners = {dataset: directory.named_in(dataset) for dataset in datasets if dataset not in submissions}
    groups, notes = {}, []
    for lab, own in _by_lab(submissions).items():
        matches = Senders(students, own).matches()
        for path, submission in own.items():
            owners[path] = list(matches[submission.owner].students)
            if group := matches[submission.owner].group:
                groups[path] = group
        strangers = [p for p, s in own.items() if s.student and not directory.knows(squashed(s.student))]
        if 2 * len(strangers) > len(own) and any(owners[path] and path not in groups for path in strangers):
            notes += [_about_groups(lab)] * any(s.system == "Canvas" for s in own.values())
    present: dict[str, set[Student]] = defaultdict(set)
    for dataset, found in owners.items():
        present[lab_of(dataset)].update(found)
    # Where no file names anyone, as in anonymous grading, to call the whole class missing would be untrue.
    missing = {lab: [s for s in students if s not in seen] for lab, seen in present.items() if seen}
    if unknown := [display_name(lab) or "data/" for lab in sorted(present) if students and not present[lab]]:
        notes.append(
            f"No file in {', '.join(unknown)} names anyone in {ROSTER}, so nobody is listed as missing there."
        )
    return Attendance(owners, groups, missing, notes)


def _about_groups(lab: str) -> str:
    return (
        f"The files in {display_name(lab)} seem to come from groups, of which Canvas names one member. "
        f"Their partners count as missing until {ROSTER} has a group column with the groups' names."
    )


def files_of_rows(
    people: Sequence[Student],
    roster: Sequence[Student],
    datasets: Sequence[str],
    submissions: Mapping[str, Submission],
) -> dict[Student, list[str]]:
    """The datasets that each row of another list is about. The roster knows other names, ids and groups."""
    first: dict[tuple[object, ...], Student] = {}
    person = {who: first.setdefault((*sorted(words(who.name)), who.ids, who.section), who) for who in people}
    rows = list(first.values())
    enrolled = _on_roster(rows, roster)
    listed, direct = (take_attendance(some, datasets, submissions) for some in (roster, rows))
    of_listed, of_direct = _files(listed, datasets), _files(direct, datasets)
    labs = {lab: Senders(rows, own) for lab, own in _by_lab(submissions).items()}

    def own(who: Student) -> list[str]:
        def has_id(dataset: str) -> bool:
            return dataset in submissions and labs[lab_of(dataset)].has_id(who)

        through_roster = [d for student in enrolled.get(who, ()) for d in of_listed[student]]
        return sorted(
            {d for d in through_roster if d in listed.groups or not has_id(d)}
            | {d for d in of_direct[who] if has_id(d) or not (listed.owners[d] or who in enrolled)}
        )

    return {who: own(person[who]) for who in people}


def _files(attendance: Attendance, datasets: Sequence[str]) -> dict[Student, list[str]]:
    files = defaultdict(list)
    for dataset in datasets:
        for student in attendance.owners[dataset]:
            files[student].append(dataset)
    return files


def _on_roster(rows: Sequence[Student], roster: Sequence[Student]) -> dict[Student, list[Student]]:
    """Whom each row means. A row with a name from the roster that cannot be settled means nobody."""
    directory = Directory(roster)
    kinds = _same_kinds(rows, roster)
    by_id = {
        who: found
        for who in rows
        for number in reversed((*who.ids, who.name))
        if (found := directory.find(squashed(number), ["id"]))
        # Two lists may each number their rows.
        and (not who.is_named or found[0] in (directory.knows(squashed(who.name)) or found))
    }
    by_name = {}
    for who in (who for who in rows if who not in by_id):
        found = directory.find(squashed(who.name), ["name", "short", "group", "part"], who.section)
        if found or directory.knows(squashed(who.name)):
            by_name[who] = [student for student in found if not _conflict(who, student, kinds)]
    claims = defaultdict(list)
    for who, found in (by_id | by_name).items():
        claims[tuple(found)].append(who)
    for who, found in by_name.items():
        same_columns = [(column, column) for column in who.columns]
        if found and who.is_named and any(_conflict(who, one, same_columns) for one in claims[tuple(found)]):
            by_name[who] = []
    return by_id | by_name


def _same_kinds(rows: Sequence[Student], others: Sequence[Student]) -> list[tuple[int, int]]:
    """The pairs of columns, one from each list, that hold ids of one kind."""
    ours: dict[int, set[str]] = defaultdict(set)
    theirs: dict[int, set[str]] = defaultdict(set)
    addresses = set()
    for side, (values, some) in enumerate(((ours, rows), (theirs, others))):
        for row in some:
            for column, written in zip(row.columns, row.ids, strict=False):
                values[column].add(squashed(written))
                addresses.update([(side, column)] * ("@" in written))
    return [
        (a, b)
        for a in ours
        for b in theirs
        if ours[a] & theirs[b] or _lone_and_near(ours[a], theirs[b]) or {(0, a), (1, b)} <= addresses
    ]


def _conflict(one: Student, other: Student, kinds: Iterable[tuple[int, int]]) -> bool:
    ours, theirs = one.id_in, other.id_in
    return any(a in ours and b in theirs and ours[a] != theirs[b] for a, b in kinds)
