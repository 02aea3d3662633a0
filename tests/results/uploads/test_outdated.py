"""Files that an earlier Benchsite read, or could not."""

from django.urls import reverse

from results.uploads.worker.outdated import untried
from tests.intake import FIXTURES, add, work

SYSBENCH = (FIXTURES / "sysbench" / "cpu.txt").read_text()
OFFER = "may now read differently"


def test_the_overview_offers_to_read_them_again_once(client, owner, api, study):
    add(study, SYSBENCH, "cpu.txt", host="A", state="Pre")
    add(study, "Dear team, all went well.\n", "mail.txt", host="A", state="Pre")
    add(study, "metric,value\nBuild,fast\n", "bad.csv", host="A", state="Pre")
    client.force_login(owner)
    pages = [reverse(name, args=[study.slug]) for name in ("overview", "uploads")]
    assert not any(OFFER in client.get(page).text for page in pages)

    study.uploads.filter(filename="cpu.txt").update(parser_version=1)
    study.uploads.filter(filename="bad.csv").update(refused_by=0)
    assert all(f"2 files {OFFER}" in client.get(page).text for page in pages)
    assert api.get(f"/api/v1/studies/{study.slug}/uploads/reread/").json()["outdated"] == 2
    client.post(reverse("settings-reading", args=[study.slug]), {"reread": "outdated"})
    work()
    assert not untried(study).exists()
    assert not any(OFFER in client.get(page).text for page in pages)


def test_a_new_question_takes_the_earlier_values_out_until_it_is_answered(api, study):
    table = (FIXTURES / "passmark" / "version-8.csv").read_text().replace("This Computer", "")
    upload = add(study, table, answers={"passmark_computer": "all"}, host="A", state="Pre")
    study.uploads.update(answers={}, parser_version=1)
    api.post(f"/api/v1/studies/{study.slug}/uploads/reread/", {"outdated": True}, format="json")
    work()
    upload.refresh_from_db()
    assert (upload.question["code"], upload.runs.count()) == ("passmark_computer", 0)
