"""The settings that all web sources share. Their defaults are in `registrations/web.py`."""

from pathlib import Path

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
)

from .filters import normalize_domain

# Errors omit the rejected value, which may be a misplaced API key.
MODEL_CONFIG = ConfigDict(frozen=True, hide_input_in_errors=True, allow_inf_nan=False)


class WebSettings(BaseModel):
    model_config = MODEL_CONFIG

    hits: PositiveInt
    pages: int = Field(ge=1, le=10)  # Brave has no page after the tenth.
    send_sentences: bool
    blocked_domains: tuple[str, ...]
    drop_annotated: bool
    cache: Path | None
    replay: bool
    rate: PositiveFloat
    concurrency: PositiveInt
    retries: NonNegativeInt
    timeout: PositiveFloat
    deadline: PositiveFloat

    @field_validator("blocked_domains")
    @classmethod
    def _normalize_domains(cls, domains: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(normalize_domain, domains))
