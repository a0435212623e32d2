"""Django's admin behind django-otp's sign-in. Arguments: the port, a password, a seed in hex."""

import sys

import django
from django.conf import settings
from django.core.management import call_command

port, password, seed = sys.argv[1:]
contrib = ("admin", "auth", "contenttypes", "sessions", "messages")
processors = ("template.context_processors.request", "contrib.auth.context_processors.auth")
settings.configure(
    SECRET_KEY=password,
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF="__main__",
    STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db"}},
    INSTALLED_APPS=[
        *(f"django.contrib.{name}" for name in contrib),
        *("django_otp", "django_otp.plugins.otp_totp"),
    ],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django_otp.middleware.OTPMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": [f"django.{name}" for name in processors]},
        }
    ],
)
django.setup()


def prepare():
    from django.contrib.auth.models import User
    from django.urls import path
    from django_otp.admin import OTPAdminSite

    call_command("migrate", verbosity=0, skip_checks=True)
    User.objects.create_superuser("ada", password=password).totpdevice_set.create(key=seed)
    return [path("admin/", OTPAdminSite(OTPAdminSite.name).urls)]


urlpatterns = prepare()
call_command("runserver", f"127.0.0.1:{port}", "--noreload", "--skip-checks")
