"""Leads as other programs take them: a record for the API and webhooks, and a CSV file for spreadsheets."""

import csv
import io
import re
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

from crm.models import Lead

_COLUMNS = "id bot user name phone email other_contacts interest stage owner notes created_at updated_at".split()  # noqa: SIM905
# A spreadsheet set to another separator also starts a cell after a semicolon, a tab or a line break.
_FORMULA_START = re.compile(r"^(?=\s*[=+\-@＝＋－＠]|[\t\r\n])|(?<=[;\t\r\n])(?=[ \"]*(?:[=@]|[+-]\S))")
_PHONE = re.compile(r"\+[0-9]{7}")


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
    """An apostrophe keeps a formula from running."""
    return _FORMULA_START.sub("'", text)


def spreadsheet_phone(contact: str) -> str:
    """As "(+7) 9160000000". A spreadsheet takes a leading plus for arithmetic, and a CRM may refuse an apostrophe."""
    codes = (contact[1:end] for end in (2, 3, 4) if _PHONE.match(contact))
    code = next((code for code in codes if int(code) in COUNTRY_CODE_TO_REGION_CODE), "")
    return f"(+{code}) {contact[1 + len(code) :]}" if code else contact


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
    row = describe_lead(lead) | {"bot": lead.bot.slug, "phone": spreadsheet_phone(lead.phone)}
    row["other_contacts"] = ", ".join(map(spreadsheet_phone, lead.other_contacts))
    for column in ("created_at", "updated_at"):
        row[column] = f"{getattr(lead, column).astimezone(lead.bot.zone):%Y-%m-%d %H:%M:%S}"
    return {column: spreadsheet_text(str(value or "")) for column, value in row.items()}
