import io

import pytest
import xlsxwriter

from results.datasets.loading import load_dataset
from results.labels.edits import label_merge, label_rename
from results.labels.labelling import LabelNames
from results.uploads.evidence.facts import facts_set
from tests.intake import add

RESULTS = """host,guest,state,metric,value
esx01,,Pre,Score,10
esx01,web,Pre,Score,10
esx02,,Pre,Score,10
esx02,,Post,Score,10
"""
INVENTORY = "host,model,site\nesx01,R650,Malmö\nesx02,R740,\n"
EXPECTED = {
    "esx01": {"model": "R650", "site": "Malmö"},
    "esx01 / web": {"model": "R650", "site": "Malmö"},
    "esx02": {"model": "R740"},
}


@pytest.fixture
def send(api, study):
    def post(content):
        url = f"/api/v1/studies/{study.slug}/inventory/?filename=hosts"
        data = content.encode() if isinstance(content, str) else content
        return api.post(url, data, content_type="application/octet-stream")

    return post


def typed(study):
    dataset = load_dataset(study)
    return {
        system.name: {name: value for name, value in own.items() if name not in dataset.automatic}
        for system, own in dataset.attributes.items()
    }


def workbook():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for row, line in enumerate(["Our hosts", "", *INVENTORY.splitlines()]):
            sheet.write_row(row, 1, line.split(","))
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        INVENTORY,
        workbook(),
        INVENTORY.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        ("sep=;\n" + INVENTORY.replace(",", ";")).encode("cp1252"),
        "Hostname, Model ,Site\nESX01.corp.example, R650,Malmö\nesx02.corp.example,R740\n\n",
        "|Server|Model|Site|\n|--|--|--|\n|esx01|R650|Malmö|\n|esx02|R740|-|\n",
        '#TYPE Host\n"Name","Model","Site"\n"esx01","R650","Malmö"\n"esx02","R740",""',
    ],
    ids=["csv", "xlsx", "utf-16", "semicolons", "domains", "markdown", "powershell"],
)
def test_an_inventory_applies_however_it_was_saved_and_before_its_hosts_come(study, send, content):
    assert send(content).status_code == 200
    add(study, RESULTS)
    assert typed(study) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("model,site\nR650,Oslo\n", "'host' column"),
        ("host,model\nesx01,A\nESX01,B\n", "Line 3, column 'model'"),
        ("host,model,site\nesx01,A,B\n,C,D\n", "host is blank"),
        (f"host,model\nesx01,A\nesx02,{'x' * 201}\n", "longer than 200"),
        (RESULTS, "holds results"),
    ],
)
def test_a_bad_inventory_changes_nothing(study, send, content, cause):
    answer = send(content)
    assert answer.status_code == 400
    assert cause in answer.data["detail"]
    assert not study.attributes.exists()


def test_a_value_that_reads_like_a_heading_is_a_value(study, send):
    add(study, RESULTS)
    send("```\nName,System,Role\nesx01,R650,Server\nesx02,#REF!,Host\n```\n")
    assert typed(study)["esx01"] == {"system": "R650", "role": "Server"}
    assert typed(study)["esx02"] == {"role": "Host"}


def test_a_later_table_corrects_only_what_it_mentions(study, send):
    add(study, RESULTS)
    send(INVENTORY)
    answer = send("host,guest,site\nesx01.corp,,\nesx01.corp,WEB,Oslo\nesx09,,Oslo\n")
    assert answer.data["awaited"] == ["esx09"]
    assert typed(study) == EXPECTED | {
        "esx01": {"model": "R650"},
        "esx01 / web": {"model": "R650", "site": "Oslo"},
    }


def test_the_newest_cpu_and_the_family_need_no_typing(study, api, owner):
    add(study, RESULTS)
    for state, cpu in (("Post", "Xeon 6330"), ("Pre", "Xeon 6130")):
        labels = LabelNames(host="esx02", state=state)
        facts_set(study=study, actor=owner, labels=labels, facts={"cpu_model": cpu})
    url = f"/api/v1/studies/{study.slug}/attributes/"
    api.post(url, {"host": "esx02", "attributes": {"Ring": "1"}}, format="json")
    row = api.get(url).data["results"][-1]
    assert row["attributes"] == {"ring": "1", "cpu": "Xeon 6330", "family": "esx"}


def test_attributes_follow_renames_and_merges(study, send, owner):
    add(study, RESULTS)
    send("host,guest,model,site\nesx01.corp,,R650,Oslo\nesx01.corp,web,VM,\nesx02,,R740,\n")
    label_rename(label=study.hosts.get(name="esx01"), actor=owner, name="old")
    label_rename(label=study.guests.get(), actor=owner, name="www")
    label_merge(label=study.hosts.get(name="old"), into=study.hosts.get(name="esx02"), actor=owner)
    assert typed(study) == {
        "esx02": {"model": "R740", "site": "Oslo"},
        "esx02 / www": {"model": "VM", "site": "Oslo"},
    }
