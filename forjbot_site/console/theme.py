"""django-unfold's settings. Imported by the settings module, so it names callbacks and imports none."""

UNFOLD = {
    "SITE_TITLE": "ForjBot",
    "SITE_HEADER": "ForjBot",
    "SITE_SYMBOL": "neurology",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": "/static/console/icon.svg"}],
    "SHOW_LANGUAGES": True,
    "SHOW_VIEW_ON_SITE": False,
    "DASHBOARD_CALLBACK": "forjbot_site.console.dashboard.dashboard",
    "LOGIN": {"form": "forjbot_site.console.sign_in.ThrottledSignInForm"},
    "SIDEBAR": {"navigation": "forjbot_site.console.navigation.sidebar"},
    "STYLES": ["/static/console/console.css"],
    "SCRIPTS": ["/static/console/time_zone.js", "/static/console/forms.js"],
}
