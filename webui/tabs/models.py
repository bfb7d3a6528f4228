"""The Models tab."""

from ..widgets import widget


def build() -> None:
    widget("models", "models-list")
