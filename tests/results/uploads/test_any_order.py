"""Whatever people do to files and archives, in any order, each cell has the runs that it should."""

from dataclasses import dataclass, field
from itertools import count

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from benchsite.base.errors import Refusal
from results.datasets.exclusions import run_exclude
from results.labels.edits import label_merge, label_rename
from results.labels.labelling import LabelNames
from results.models import Measurement
from results.studies.edits import study_create
from results.uploads.edits import upload_delete, upload_relabel, uploads_relabel
from tests.blocks import assert_blocks_are_the_rows
from tests.folders import zipped
from tests.intake import add, work

FILES = st.integers(0, 2)
PICK = st.integers(0, 59)
KINDS = ("host", "state")


def values(file, length):
    return [round(100 * (file + 1) + run + 0.123457, 6) for run in range(length)]


def table(file, length):
    return "metric,value\n" + "".join(f"Score,{value}\n" for value in values(file, length))


def one_of(items, pick):
    return items[pick % len(items)]


@dataclass(eq=False)
class Archive:
    name: str
    data: bytes
    labels: dict
    lengths: dict


@dataclass(eq=False)
class Sent:
    """One sending of a file, by itself or in an archive. It counts until it is deleted."""

    file: int
    length: int
    labels: dict
    archive: Archive | None = None
    first_labels: dict | None = None  # As they were called then, unless it has been relabelled.
    excluded: set = field(default_factory=set)

    @property
    def cell(self):
        return self.labels["host"], self.labels["state"]

    @property
    def values(self):
        return set(values(self.file, self.length))


class Study(RuleBasedStateMachine):
    def __init__(self, owner):
        super().__init__()
        self.owner, self.study = owner, study_create(actor=owner, name="Any order")
        self.names = {"host": ["h-a", "h-b"], "state": ["s-a", "s-b"]}
        self.lengths, self.sent, self.archives, self.serial = [1, 2, 3], [], [], count()

    def labels(self, pick):
        picks = (pick, pick // 6)
        return {kind: one_of(self.names[kind], n) for kind, n in zip(KINDS, picks, strict=True)}

    def upload_of(self, sent):
        host, state = sent.cell
        rows = self.study.uploads.filter(host__name=host, state__name=state)
        return rows.filter(filename=f"f{sent.file}.csv", size=len(table(sent.file, sent.length)))

    def same_upload(self, sent):
        key = (sent.file, sent.length, sent.cell)
        return [one for one in self.sent if (one.file, one.length, one.cell) == key]

    @initialize()
    def start_entangled(self):
        """Few steps would seldom bring two archives, a grown file and a rename together."""
        self.send_archive({0, 1}, place=0)
        self.send_archive({1, 2}, place=0)
        self.send(2, place=0, grows=True)
        self.each_cell_has_its_runs()
        self.rename_or_merge("host", pick=0, merges=False)

    @rule(file=FILES, place=PICK, grows=st.booleans())
    def send(self, file, place, grows):
        self.lengths[file] += grows
        labels, length = self.labels(place), self.lengths[file]
        add(self.study, table(file, length), f"f{file}.csv", **labels)
        self.sent.append(Sent(file, length, labels, first_labels=dict(labels)))

    @precondition(lambda self: any(one.first_labels for one in self.sent))
    @rule(pick=PICK, grows=st.booleans())
    def send_again_under_its_first_names(self, pick, grows):
        old = one_of([one for one in self.sent if one.first_labels], pick)
        self.lengths[old.file] += grows
        length = self.lengths[old.file] if grows else old.length
        add(self.study, table(old.file, length), f"f{old.file}.csv", **old.first_labels)
        self.sent.append(Sent(old.file, length, dict(old.labels)))

    @rule(files=st.sets(FILES, min_size=1), place=PICK)
    def send_archive(self, files, place):
        name, lengths = f"{next(self.serial)}.zip", {file: self.lengths[file] for file in files}
        members = {f"f{file}.csv": table(file, length) for file, length in lengths.items()}
        archive = Archive(name, zipped(members | {"run.sh": name}), self.labels(place), lengths)
        self.archives.append(archive)
        self.unpack(archive)

    @precondition(lambda self: self.archives)
    @rule(pick=PICK)
    def send_archive_again(self, pick):
        self.unpack(one_of(self.archives, pick))

    def unpack(self, archive):
        add(self.study, archive.data, archive.name, **archive.labels)
        held = {one.file for one in self.sent if one.archive is archive}
        for file in archive.lengths.keys() - held:
            self.sent.append(Sent(file, archive.lengths[file], dict(archive.labels), archive))

    @precondition(lambda self: self.sent)
    @rule(pick=PICK, place=PICK)
    def relabel_file(self, pick, place):
        sent, labels = one_of(self.sent, pick), self.labels(place)
        uploads = self.upload_of(sent)
        assert uploads_relabel(study=self.study, actor=None, uploads=uploads, changes=labels) == 1
        for one in self.same_upload(sent):
            one.labels = dict(labels)
        self.forget_first_names(sent.file)

    @precondition(lambda self: self.archives)
    @rule(pick=PICK, kind=st.sampled_from(KINDS), place=PICK)
    def relabel_archive(self, pick, kind, place):
        archive, name = one_of(self.archives, pick), self.labels(place)[kind]
        own = [one for one in self.sent if one.archive is archive]
        if name == (before := archive.labels[kind]):
            return
        share_one = len({one.labels[kind] for one in own}) == 1
        moving = [one for one in own if share_one or one.labels[kind] == before]
        upload, labels = (
            self.study.uploads.get(filename=archive.name),
            archive.labels | {kind: name},
        )
        try:
            upload_relabel(upload=upload, actor=None, labels=LabelNames(**labels))
        except Refusal:
            assert not moving
            return
        archive.labels = labels
        for one in moving:
            one.labels[kind] = name
            self.forget_first_names(one.file)

    def forget_first_names(self, file):
        for one in self.sent:
            one.first_labels = None if one.file == file else one.first_labels

    @rule(kind=st.sampled_from(KINDS), pick=PICK, merges=st.booleans())
    def rename_or_merge(self, kind, pick, merges):
        rows = list(getattr(self.study, f"{kind}s").order_by("id"))
        if len(rows) <= merges:
            return
        row, fresh = rows.pop(pick % len(rows)), f"{kind[0]}-{next(self.serial)}"
        old, new = row.name, rows[0].name if merges else fresh
        if merges:
            label_merge(label=row, into=rows[0], actor=self.owner)
        else:
            label_rename(label=row, actor=self.owner, name=fresh)
        self.names[kind] = [fresh if name == old else name for name in self.names[kind]]
        for one in (*self.sent, *self.archives):
            one.labels[kind] = new if one.labels[kind] == old else one.labels[kind]

    @precondition(lambda self: self.sent)
    @rule(pick=PICK, run=PICK)
    def exclude(self, pick, run):
        sent = one_of(self.sent, pick)
        value = one_of(sorted(sent.values), run)
        row = self.upload_of(sent).get().runs.get(measurement_set__value=value)
        run_exclude(run=row, actor=None, reason="A backup ran")
        sent.excluded.add(value)

    @precondition(lambda self: self.sent)
    @rule(pick=PICK)
    def delete_file(self, pick):
        sent = one_of(self.sent, pick)
        upload_delete(upload=self.upload_of(sent).get(), actor=None)
        gone = self.same_upload(sent)
        self.sent = [one for one in self.sent if one not in gone]

    @precondition(lambda self: self.archives)
    @rule(pick=PICK)
    def delete_archive(self, pick):
        archive = self.archives.pop(pick % len(self.archives))
        upload_delete(upload=self.study.uploads.get(filename=archive.name), actor=None)
        self.sent = [one for one in self.sent if one.archive is not archive]

    @invariant()
    def each_cell_has_its_runs(self):
        work()
        work()
        excluded = {(one.cell, value) for one in self.sent for value in one.excluded}
        for one in self.sent:
            one.excluded = {value for value in one.values if (one.cell, value) in excluded}
        expected = {(*one.cell, value) for one in self.sent for value in one.values - one.excluded}
        counted = Measurement.objects.filter(
            run__study=self.study, run__excluded=False, run__duplicate_of=None
        )
        found = counted.values_list("run__host__name", "run__condition__state__name", "value")
        assert sorted(found) == sorted(expected)
        assert not self.study.uploads.exclude(status="parsed").exists()
        assert_blocks_are_the_rows(self.study)


def test_each_cell_has_the_runs_of_a_simple_model(owner):
    rules = settings(
        max_examples=16,
        stateful_step_count=15,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Study(owner), settings=rules)
