"""The attributes of every host and guest: as a table, from an inventory, or typed."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from benchsite.base.errors import Refusal
from frontend.base.csv_downloads import csv_response, wants_csv
from frontend.base.edits import merged
from frontend.base.pages import actor, back, page_of, study_view
from frontend.views.comparisons.systems import side_list
from frontend.views.datasets.pages import ROWS_PER_PAGE, render_analysis
from results.analysis.attributes import having, wanted_in
from results.analysis.formatting import counted, listed
from results.datasets.analyses import analysis_of
from results.labels.attributes import Applied, attribute_remove, attributes_set, inventory_of
from results.models import Study
from results.uploads.evidence.inventory import inventory_apply


@study_view()
def attributes(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        _edit(request, study)
        return back(request, "attributes", study.slug)
    dataset, inventory = analysis_of(study).dataset, inventory_of(study)
    typed = sorted({name for own in inventory.values.values() for name in own})
    side = side_list(request, study)
    everyone = side["everyone"]
    if wants_csv(request):  # To fill in and send back, so it has only what was typed.
        places = [(each.host, each.guest) for each in everyone]
        places += [(host, None) for host in inventory.awaited()]
        names = typed or ["model", "site"]
        rows = ([*place, *map(inventory.own(*place).get, names)] for place in places)
        return csv_response(f"{study.slug}-inventory", ["host", "guest", *names], rows)
    if wanted := wanted_in(request.GET.get("attribute")):
        everyone = [it for it in having(dataset, wanted) if not it.members]
    found = {name for own in dataset.attributes.values() for name in own}
    names = [*typed, *sorted(found & dataset.automatic)]
    page = page_of(request, everyone, ROWS_PER_PAGE)
    known = (dataset.attributes.get(it) or inventory.of(it.host, it.guest) for it in page)
    return render_analysis(
        request,
        study,
        "frontend/comparisons/attributes.html",
        "systems",
        typed=typed,
        names=names,
        page=page,
        rows=[(it, [own.get(n, "") for n in names]) for it, own in zip(page, known, strict=True)],
        awaited=listed(inventory.awaited(), 8),
        **side,
    )


def _edit(request: HttpRequest, study: Study) -> None:
    sent, person = request.POST, actor(request)
    if name := sent.get("remove"):
        attribute_remove(study=study, actor=person, name=name)
        messages.success(request, f"Removed {name} from every system.")
    elif "host" in sent:
        place = sent["host"], sent.get("guest", "")
        stored = inventory_of(study).own(place[0], place[1] or None)
        typed = dict(zip(sent.getlist("name"), sent.getlist("value"), strict=False))
        if own := dict(merged(request, stored, typed=typed).items() - stored.items()):
            attributes_set(study=study, actor=person, values={place: own})
        messages.success(request, "Saved.")
    elif file := request.FILES.get("file"):
        _report(request, *inventory_apply(study=study, actor=person, file=file))
    else:
        raise Refusal("Choose the inventory's file first.")


def _report(request: HttpRequest, applied: Applied, warnings: list[str]) -> None:
    names = listed(applied.names, 8)
    messages.success(request, f"Set {names} for {counted(applied.systems, 'system')}.")
    if applied.unlisted:
        warnings = [f"Not in the inventory: {listed(applied.unlisted, 8)}.", *warnings]
    for text in warnings:
        messages.warning(request, text)
