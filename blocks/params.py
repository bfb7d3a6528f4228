"""One way to declare a model's settings and languages. Like the specs that use it, this imports no MLX."""

from typing import Annotated, Any

from pydantic import Field

from ..core.languages import Language
from ..core.spec import slider

Amount = Annotated[float, Field(ge=0)]
TopP = Annotated[float, Field(gt=0, le=1)]
TopK = Annotated[int, Field(ge=0)]


def setting(
    default: Any, label: str, offered: tuple[float, float, float] | None = None, **bounds: Any
) -> Any:
    """`label` is the title, a colon and the help; `offered` is the slider. `...` leaves the default open."""
    title, description = label.split(": ", 1)
    extra = slider(*offered) if offered else None
    return Field(default, title=title, description=description, json_schema_extra=extra, **bounds)


def languages(table: str, told_by_name: bool = False) -> tuple[Language, ...]:
    """From entries such as `fa Persian/Farsi;`: the ISO 639 code, the name and any other names."""
    entries = [entry.strip().replace(" ", "/", 1).split("/") for entry in table.split(";")]
    return tuple(
        Language(name if told_by_name else code, name, code, (*more,)) for code, name, *more in entries
    )
