"""The form for what the author puts in the report."""

from django import forms
from django.db import transaction
from django.http import HttpRequest

from benchsite.base.errors import Refusal
from frontend.base.edits import as_shown
from frontend.base.pages import actor
from results.models import Study
from results.models.reports import MOST_RECOMMENDATION
from results.reports.brief import SECTIONS
from results.reports.choices import choices_of, chosen, options_of, report_choose, report_logo_set


class ChoicesForm(forms.Form):
    title = forms.CharField(max_length=200, required=False)
    recommendation = forms.CharField(
        required=False,
        widget=forms.Textarea(
            {
                "rows": 5,
                "maxlength": MOST_RECOMMENDATION,
                "placeholder": "Roll it out in March, after adding two hosts.",
            }
        ),
        help_text="In your own words, on page one. The rest is written from the data.",
    )
    logo = forms.FileField(
        required=False, widget=forms.FileInput({"accept": ".png,.jpg,.jpeg,.gif,.webp"})
    )
    remove_logo = forms.BooleanField(required=False, label="Remove the logo")

    def __init__(self, study: Study) -> None:
        choices, options = choices_of(study), options_of(study)
        texts = {"title": choices.title, "recommendation": choices.recommendation}
        picked = chosen(choices, options)
        super().__init__()
        self.initial = {**texts, **picked}
        self.fields["title"].widget.attrs["placeholder"] = study.name
        if not choices.logo:
            del self.fields["remove_logo"]
        for kind, names in options.items():
            if len(names) > 1 or len(picked[kind]) < len(names):
                self.fields[kind] = forms.MultipleChoiceField(
                    choices=[
                        (name, SECTIONS[name] if kind == "sections" else name) for name in names
                    ],
                    required=False,
                    widget=forms.CheckboxSelectMultiple({"class": "picks"}),
                )

    def clean_recommendation(self) -> str:
        """A browser counts a line break as one character, but sends two."""
        text: str = self.cleaned_data["recommendation"].replace("\r\n", "\n")
        if len(text) > MOST_RECOMMENDATION:
            raise forms.ValidationError(f"Page one has room for {MOST_RECOMMENDATION} characters.")
        return text


def save_choices(request: HttpRequest, study: Study, form: ChoicesForm) -> bool:
    """A refusal goes on the form, so that what the author typed stays."""
    fields = {name: form.cleaned_data[name] for name in form.changed_data}
    logo, remove = fields.pop("logo", None), fields.pop("remove_logo", False)
    try:
        _check_still_there(request, study)
        with transaction.atomic():
            if fields:
                report_choose(study=study, actor=actor(request), **fields)
            if logo or remove:
                report_logo_set(study=study, actor=actor(request), file=logo)
    except Refusal as error:
        form.add_error(error.field or None, error.detail)
    return not form.errors


def _check_still_there(request: HttpRequest, study: Study) -> None:
    """What the author took out must not slip back in under a new name, but be asked about once."""
    shown = as_shown(request) or {}
    for kind, names in options_of(study).items():
        was = shown.get(kind)
        known = {*names, *request.POST.getlist(kind)}
        if isinstance(was, list) and (gone := [name for name in was if name not in known]):
            raise Refusal(f"“{gone[0]}” has been renamed or removed meanwhile. Check the {kind}.")
