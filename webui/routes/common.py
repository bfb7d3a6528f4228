"""What every route needs: the studio, who is asking, and downloads under safe names."""

from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, Path, Request

from ...core.access import Person
from ...core.studio import Studio


async def _studio(request: Request) -> Studio:
    return request.app.state.studio


async def _person(request: Request) -> Person:
    return request.state.person


TheStudio = Annotated[Studio, Depends(_studio)]
Asker = Annotated[Person, Depends(_person)]
Number = Annotated[int, Path(ge=0, le=2**31)]


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name, safe='')}"}
