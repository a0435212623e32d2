import os
import random
import secrets
from itertools import product

import django
from django.conf import settings
from django.core.management import call_command

CONTRIB = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
PROCESSORS = (
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
)
settings.configure(
    SECRET_KEY=secrets.token_hex(),
    ALLOWED_HOSTS=[os.environ["HOST"]],
    ROOT_URLCONF="__main__",
    STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db"}},
    INSTALLED_APPS=[f"django.contrib.{name}" for name in CONTRIB],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": PROCESSORS},
        }
    ],
)
django.setup()


def routes() -> list[object]:
    from django.contrib import admin
    from django.urls import path

    return [path("admin/", admin.site.urls)]


def fill() -> None:
    from django.contrib.auth.models import Group, Permission, User
    from django.db import transaction

    firsts = "Ada Bo Cy Dana Eli Fay Gus Hana Ivo Jun Kai Lena"
    lasts = "Abara Berg Costa Diaz Endo Frey Gill Haas Ito Jain Kerr Lund"
    people = list(product(firsts.split(), lasts.split()))
    random.shuffle(people)
    with transaction.atomic():
        User.objects.create_superuser("admin", "admin@example.com", os.environ["PASSWORD"])
        teams = ("Contractors", "Editors", "Finance", "Support")
        groups = [Group.objects.create(name=name) for name in teams]
        groups[1].permissions.set(
            Permission.objects.filter(codename__in=["delete_user", "view_group"])
        )
        for number, (first, last) in enumerate(people):
            user = User.objects.create_user(
                f"{first}.{last}".lower(),
                f"{first[0]}{last}{number}@example.com".lower(),
                first_name=first,
                last_name=last,
                is_active=number % 5 != 0,
                is_staff=number % 3 == 0,
            )
            user.groups.add(groups[number % 4])


urlpatterns = routes()
call_command("migrate", verbosity=0)
fill()
call_command("runserver", "{HOST}:{PORT}".format_map(os.environ), "--noreload", "--insecure")
