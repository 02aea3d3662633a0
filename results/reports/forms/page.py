"""One HTML file that needs no network and no script."""

from base64 import b64encode
from pathlib import Path

from django.template import Context, Engine

from results.reports.forms.palette import COLOURS, LEGEND
from results.reports.model import Report

_ENGINE = Engine(dirs=[str(Path(__file__).parent / "templates")])


def render(report: Report) -> bytes:
    values = {
        "report": report,
        "logo": b64encode(report.logo).decode(),
        "colours": COLOURS,
        "legend": LEGEND,
    }
    page = _ENGINE.get_template("report.html").render(Context(values, use_l10n=False))
    return page.encode()
