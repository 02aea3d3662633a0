from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularSwaggerSplitView

from results.api.reference import OpenApiDocument

api: list[URLPattern | URLResolver] = [
    path("", include("results.api.urls")),
    path("", include("runners.api.urls")),
    path("schema/", OpenApiDocument.as_view(), name="schema"),
    path(
        "docs/",
        SpectacularSwaggerSplitView.as_view(
            url_name="api:schema",
            template_name="frontend/api_reference.html",
            authentication_classes=[],
        ),
        name="docs",
    ),
]

urlpatterns = [
    path("api/v1/", include((api, "api"))),
    path("", include("runners.urls")),
    path("", include("frontend.urls")),
]

handler404 = "frontend.views.errors.not_found"
handler500 = "frontend.views.errors.server_error"
