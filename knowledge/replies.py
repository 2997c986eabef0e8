"""What the five operations take and return, over MCP and the JSON API alike."""

from typing import Literal

from pydantic import AliasChoices, BaseModel, Field

from knowledge.text.markdown import digest

TEXT_PER_RECORD = 4000


class Candidate(BaseModel):
    type: str = "decision"
    title: str = ""
    # Agents guess at this name, and a wrong guess must not lose their text.
    body: str = Field(default="", validation_alias=AliasChoices("body", "content", "text", "description"))


class RecordView(BaseModel):
    id: str
    type: str
    title: str
    body: str
    path: str
    created_at: str
    superseded_by: str | None = None
    why: str | None = Field(default=None, description="In a briefing: relevant, related or standing")
    note: str | None = None

    def text(self) -> str:
        marks = [f"REPLACED by {self.superseded_by}" if self.superseded_by else "", self.note or ""]
        lines = [f"### {self.title}", f"{self.type} {self.id}", *marks, digest(self.body, TEXT_PER_RECORD)]
        return "\n".join(filter(None, lines))


class Relation(BaseModel):
    source: str
    relation: str
    target: str
    record_id: str = Field(description="The record that states it")


class Reply(BaseModel):
    project: str = Field(description="The project's root folder")
    warnings: list[str]

    def text(self) -> str:
        warnings = "\n".join(f"Warning: {warning}" for warning in self.warnings)
        return "\n\n".join(filter(None, [f"Project: {self.project}", *self.paragraphs(), warnings]))

    def paragraphs(self) -> list[str]:
        raise NotImplementedError


class Found(Reply):
    records: list[RecordView]
    matched_by: Literal["meaning and words", "words"]

    def paragraphs(self) -> list[str]:
        if not self.records:
            return [f"No record matches (searched by {self.matched_by})."]
        return [f"Best first, by {self.matched_by}:", *(record.text() for record in self.records)]


class Context(Found):
    relations: list[Relation]

    def paragraphs(self) -> list[str]:
        lines = [f"- {relation.source} → {relation.relation} → {relation.target}" for relation in self.relations]
        return [*super().paragraphs(), "\n".join(["## Relations", *lines]) if lines else ""]


class Briefing(Found):
    left_out: int = Field(default=0, description="Standing conventions and preferences that did not fit")

    def paragraphs(self) -> list[str]:
        for_task = [record.text() for record in self.records if record.why != "standing"]
        standing = [record.text() for record in self.records if record.why == "standing"]
        return [
            *(["## For this task", *for_task] if for_task else ["Nothing recorded bears on this task in particular."]),
            *(["## Standing conventions and preferences", *standing] if standing else []),
            f"{self.left_out} more did not fit; `search` finds them by type." if self.left_out else "",
        ]


class Suggested(BaseModel):
    type: str
    title: str
    body: str
    duplicate_of: str | None = None
    conflicts_with: list[str] = []
    id: str | None = Field(default=None, description="The suggestion's id, where it awaits an operator")

    def text(self) -> str:
        marks = [
            f"DUPLICATE of {self.duplicate_of}: do not remember it again." if self.duplicate_of else "",
            f"CONFLICTS with {', '.join(self.conflicts_with)}." if self.conflicts_with else "",
            f"Filed as suggestion {self.id}." if self.id else "",
        ]
        return "\n".join(filter(None, [f"### {self.title}", f"type: {self.type}", *marks, self.body]))


class Proposal(Reply):
    suggestions: list[Suggested]
    approval: str
    judged_by: str = Field(description="model, sampling or rules")

    def paragraphs(self) -> list[str]:
        if not self.suggestions:
            return ["Nothing durable to remember from this task."]
        next_step = (
            "An operator reviews the new ones in the console; there is nothing more to do."
            if self.approval == "operator"
            else "Nothing is saved yet. Show these to the person, and call `remember` for each one they approve. "
            "To replace a record, end the body with the line `Supersedes: <its id>`."
        )
        return [*(suggestion.text() for suggestion in self.suggestions), next_step]


class Remembered(Reply):
    id: str = Field(description="The record's id, or the suggestion's while it awaits approval")
    path: str | None
    status: Literal["written", "awaiting_approval"]

    def paragraphs(self) -> list[str]:
        if self.status == "written":
            return [f"Remembered as {self.id} in {self.path}"]
        return [
            f"Filed as suggestion {self.id}, awaiting approval. The record is written when an operator approves it."
        ]
