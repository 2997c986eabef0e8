from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from forjbot_site import views
from forjbot_site.api import api

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("healthz", views.healthz),
    path("i18n/", include("django.conf.urls.i18n")),
    path("admin/", admin.site.urls),
    path("api/v1/", api.urls),
]

handler400 = views.bad_request
handler404 = views.not_found
handler500 = views.server_error
