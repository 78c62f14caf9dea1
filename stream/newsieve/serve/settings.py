"""The settings of `serve`."""

from pathlib import Path
from typing import Annotated

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field

from newsieve.settings import FetchingSettings, as_folder
from newsieve.worker.settings import ServiceSettings, with_default


def default_folder() -> Path:
    return user_data_path("newsieve", appauthor=False)


class ServeSettings(ServiceSettings, FetchingSettings):
    every: float = Field(
        300, ge=1, le=604_800, description="Seconds between two looks at each feed and file."
    )
    state_dir: Annotated[Path | None, BeforeValidator(as_folder)] = Field(
        None, description="The folder for all that it keeps; unset, `newsieve` in the user's data folder."
    )
    api_port: int | None = with_default("api_port", 8080)
    context_memory_mb: float = with_default("context_memory_mb", 96)

    @property
    def folder(self) -> Path:
        return self.state_dir or default_folder()
