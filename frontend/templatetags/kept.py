"""{% kept SOURCE … %} renders a part once, for all who ask with the same URL and sources."""

from django import template
from django.template.base import Node, Parser, Token

from frontend.base.kept import kept

register = template.Library()


@register.tag("kept")
class KeptPart(Node):
    def __init__(self, parser: Parser, token: Token) -> None:
        self.place = str(parser.origin), token.lineno
        self.sources = [parser.compile_filter(each) for each in token.split_contents()[1:]]
        self.nodelist = parser.parse(["endkept"])
        parser.delete_first_token()

    def render(self, context: template.RequestContext) -> str:  # type: ignore[override]
        sources = (each.resolve(context) for each in self.sources)
        # Whoever comes first renders it, and nothing of theirs may reach the others.
        with context.push(csrf_token=None, user=None):
            return kept(
                context.request, self.place, *sources, make=lambda: self.nodelist.render(context)
            )
