"""The optional `knockon.toml` in the home."""

import tomllib
from datetime import date
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from knockon.errors import UserError
from knockon.models.default.config import DefaultConfig
from knockon.models.tft_dcp.config import TftDcpConfig
from knockon.models.two_stage.config import TwoStageConfig
from knockon.rules import LONGEST_HORIZON_MIN

QUEUES = {"cpu": "dagster", "gpu": "gpu"}  # from the names that users give to Celery's names
DateOrder = Literal["month-first", "day-first"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Downloads(Section):
    bts_table: Literal["reporting", "marketing"] = "reporting"
    bts_url: str = Field(default="https://transtats.bts.gov/PREZIP/", pattern="^https?://")
    lcd_url: str = Field(default="https://www.ncei.noaa.gov/oa/local-climatological-data/", pattern="^https?://")
    iem_url: str = Field(default="https://mesonet.agron.iastate.edu/cgi-bin/request/", pattern="^https?://")
    awc_url: str = Field(default="https://aviationweather.gov/data/cache/", pattern="^https?://")
    iem_pause_seconds: float = Field(default=1.5, ge=0, le=600)
    connections: int = Field(default=4, ge=1, le=8)
    attempts: int = Field(default=5, ge=1)
    backoff_seconds: float = Field(default=2, ge=0)
    stall_seconds: float = Field(default=60, gt=0)
    watch_months: int = Field(default=6, ge=1)


class Cluster(Section):
    redis_url: str = Field(default="redis://127.0.0.1:6379/0", pattern="^rediss?://")
    postgres_url: str = Field(default="postgresql://knockon@127.0.0.1:5432/knockon", pattern="^postgresql://")
    lost_after_seconds: float = Field(default=60, ge=2)


class Event(Section):
    first_day: date
    last_day: date
    history_months: int = Field(default=12, ge=0)
    train: bool = True
    description: str = ""

    @model_validator(mode="after")
    def check_order(self) -> Self:
        if self.last_day < self.first_day:
            raise ValueError("last_day is before first_day")
        return self


class Settings(Section):
    horizons_min: list[Annotated[int, Field(ge=1, le=LONGEST_HORIZON_MIN)]] = Field(
        default=[15, 60, 180, 360, 1440], min_length=1
    )
    memory_limit_gb: float = Field(default=3, ge=0.5)
    source: Path | None = None
    date_order: DateOrder | None = None
    tafs: bool = True
    weather_gaps: Literal["best", "paper"] = "best"
    buffers_absorb: Literal["inherited_first", "new_first", "in_proportion"] = "inherited_first"
    delay_minute_usd: float = Field(default=100, ge=0, le=1e6)
    cancellation_usd: float = Field(default=10_000, ge=0, le=1e9)
    stations: dict[Annotated[str, Field(pattern="^[A-Z0-9]{3}$")], Annotated[str, Field(pattern=r"^\w*$")]] = {}
    webhook_url: str = Field(default="", pattern=r"^(https?://\S+)?$")
    executor: Literal["local", "celery"] = "local"
    cluster: Cluster = Cluster()
    downloads: Downloads = Downloads()
    default: DefaultConfig = DefaultConfig()
    two_stage: TwoStageConfig = TwoStageConfig()
    tft_dcp: TftDcpConfig = TftDcpConfig()
    events: dict[Annotated[str, Field(pattern="^[a-z0-9-]+$")], Event] = {}

    @field_validator("horizons_min")
    @classmethod
    def sort_horizons(cls, horizons: list[int]) -> list[int]:
        return sorted(set(horizons))


def load_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is not valid UTF-8 TOML: {error}") from error
    except ValidationError as error:
        problems = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise UserError(f"{path}: {problems}") from error
