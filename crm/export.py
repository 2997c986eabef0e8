"""Leads as other programs take them: a record for the API and webhooks, and a CSV file for spreadsheets."""

import csv
import io
import re
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse

from crm.models import Lead

_COLUMNS = "id bot user name phone email other_contacts interest stage owner notes created_at updated_at".split()  # noqa: SIM905
# A spreadsheet set to another separator also starts a cell after a semicolon, a tab or a line break.
_FORMULA_START = re.compile(r"^(?=\s*[=+\-@＝＋－＠]|[\t\r\n])|(?<=[;\t\r\n])(?=[ \"]*(?:[=@]|[+-]\S))")


def describe_lead(lead: Lead) -> dict[str, Any]:
    return {
        "id": lead.pk,
        "user": lead.user.public_id,
        "name": lead.name,
        "phone": lead.phone,
        "email": lead.email,
        "other_contacts": lead.other_contacts,
        "interest": lead.interest,
        "stage": lead.stage,
        "owner": lead.owner.username if lead.owner else None,
        "notes": lead.notes,
        "created_at": lead.created_at,
        "updated_at": lead.updated_at,
    }


def spreadsheet_text(text: str) -> str:
    """An apostrophe keeps a formula from running, and a phone number from turning into 7.9E+10."""
    return _FORMULA_START.sub("'", text)


def leads_csv(leads: QuerySet[Lead]) -> HttpResponse:
    # Without the byte order mark, Excel reads the file in the local code page.
    file = io.StringIO("\ufeff")
    file.seek(0, io.SEEK_END)
    writer = csv.DictWriter(file, _COLUMNS, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(map(_row, leads.select_related("user", "owner").prefetch_related("bot").iterator(2000)))
    headers = {"Content-Disposition": 'attachment; filename="leads.csv"'}
    return HttpResponse(file.getvalue(), content_type="text/csv; charset=utf-8", headers=headers)


def _row(lead: Lead) -> dict[str, str]:
    row = describe_lead(lead) | {"bot": lead.bot.slug, "other_contacts": ", ".join(lead.other_contacts)}
    for column in ("created_at", "updated_at"):
        row[column] = f"{getattr(lead, column).astimezone(lead.bot.zone):%Y-%m-%d %H:%M:%S}"
    return {column: spreadsheet_text(str(value or "")) for column, value in row.items()}
