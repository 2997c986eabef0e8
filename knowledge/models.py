"""Projects and suggestions are durable. Records and their edges are an index of the files, and can be rebuilt."""

import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from forjbot_core.models import BotConfig
from forjbot_core.models.keys import HashedKey
from forjbot_core.search import Searchable
from knowledge.files.record import MAX_ID, MAX_TITLE, Draft
from knowledge.text.markdown import gist


class RecordType(models.TextChoices):
    DECISION = "decision", _("decision")
    ENTITY = "entity", _("entity")
    PREFERENCE = "preference", _("preference")
    CONVENTION = "convention", _("convention")
    TECHNOLOGY = "technology", _("technology")
    SUMMARY = "summary", _("summary")


class Project(models.Model):
    name = models.CharField(_("name"), max_length=100)
    slug = models.SlugField(_("slug"), unique=True, help_text=_("The project's name in API addresses."))
    root = models.CharField(_("folder"), max_length=1000, unique=True)
    bots = models.ManyToManyField(
        BotConfig,
        blank=True,
        related_name="knowledge_projects",
        verbose_name=_("bots"),
        help_text=_("These bots answer from the project's records, to anyone who writes to them."),
    )
    members = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        blank=True,
        related_name="knowledge_projects",
        verbose_name=_("members"),
        help_text=_("Who sees the project in the console. Superusers see every project."),
    )
    # Tells projects apart in a Neo4j that several installations share.
    graph_scope = models.UUIDField(default=uuid.uuid4, editable=False)
    # Raised by every change to the records or edges, so that a reader can tell cheaply whether its copy is current.
    version = models.BigIntegerField(default=0, editable=False)
    queued_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = _("project")
        verbose_name_plural = _("projects")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> Path:
        return Path(self.root)


class ProjectKey(HashedKey):
    project = models.ForeignKey(Project, models.CASCADE, verbose_name=_("project"), related_name="keys")

    class Meta:
        verbose_name = _("project key")
        verbose_name_plural = _("project keys")


class KnowledgeRecord(Searchable):
    scope_field = "project"

    project = models.ForeignKey(Project, models.CASCADE, verbose_name=_("project"), related_name="records")
    record_id = models.CharField(_("id"), max_length=MAX_ID)
    type = models.CharField(_("type"), max_length=20, choices=RecordType)
    title = models.TextField(_("title"))
    body = models.TextField(_("body"))
    path = models.TextField(_("file"))  # inside `.knowledge/`
    created_at = models.DateField(_("created"))
    superseded_by = models.CharField(_("replaced by"), max_length=MAX_ID, blank=True)
    content_hash = models.CharField(max_length=64)
    # When the chat model should next be asked for this record's facts; null once it has answered, or failed for good.
    facts_due_at = models.DateTimeField(null=True)
    facts_attempts = models.PositiveSmallIntegerField(default=0)
    graph_stamp = models.UUIDField(default=uuid.uuid4)  # new whenever the record's edges are

    class Meta:
        verbose_name = _("record")
        verbose_name_plural = _("records")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["project", "record_id"], name="knowledge_record_identity")]

    def __str__(self) -> str:
        return self.title

    def search_text(self) -> str:
        return f"{self.title}\n{self.title}\n{self.body}"

    def embedding_text(self) -> str:
        return f"{self.title}\n{gist(self.body)}"


class GraphEdge(models.Model):
    record = models.ForeignKey(KnowledgeRecord, models.CASCADE, related_name="edges")
    project = models.ForeignKey(Project, models.CASCADE, related_name="edges", db_index=False)
    source_key = models.TextField(db_collation="C")
    source_name = models.TextField()
    relation = models.TextField()
    target_key = models.TextField(db_collation="C")
    target_name = models.TextField()
    by_model = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["project", "source_key"], name="knowledge_edge_source"),
            models.Index(fields=["project", "target_key"], name="knowledge_edge_target"),
        ]

    def __str__(self) -> str:
        return f"{self.source_name} {self.relation} {self.target_name}"


class Suggestion(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending", _("awaiting review")
        WRITING = "writing", _("approved, being written")
        APPROVED = "approved", _("approved")
        REJECTED = "rejected", _("rejected")
        WITHDRAWN = "withdrawn", _("approved, and later retired")

    UNWRITTEN = (Status.PENDING, Status.WRITING)

    class Action(models.TextChoices):
        ADD = "add", _("New record")
        EDIT = "edit", _("Change to a record")
        RETIRE = "retire", _("Retirement of a record")

    project = models.ForeignKey(Project, models.CASCADE, verbose_name=_("project"), related_name="suggestions")
    type = models.CharField(_("type"), max_length=20, choices=RecordType)
    title = models.CharField(_("title"), max_length=MAX_TITLE)
    body = models.TextField(_("body"))
    fingerprint = models.CharField(max_length=64, editable=False)  # of the text as it was filed
    origin = models.CharField(_("origin"), max_length=200)
    created_at = models.DateTimeField(_("filed"), auto_now_add=True)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.PENDING, db_index=True)
    # A name and not a key, so that the trail outlives the account.
    reviewed_by = models.CharField(_("reviewed by"), max_length=200, blank=True)
    reviewed_at = models.DateTimeField(_("reviewed"), null=True, blank=True)
    record_id = models.CharField(_("record"), max_length=MAX_ID, blank=True)  # of a new one, once it is written
    action = models.CharField(max_length=10, choices=Action, default=Action.ADD, db_default=Action.ADD)
    # Of the record that is to be changed or retired, as its author saw it.
    record_fingerprint = models.CharField(max_length=64, default="", db_default="", editable=False)

    class Meta:
        verbose_name = _("suggestion")
        verbose_name_plural = _("suggestions")
        default_permissions = ("view", "delete")
        permissions = [("review_suggestion", "Can approve and reject suggestions")]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "fingerprint"],
                condition=models.Q(status__in=["pending", "writing"]),
                name="knowledge_suggestion_filed_once",
            )
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def draft(self) -> Draft:
        return Draft(self.type, self.title, self.body)
