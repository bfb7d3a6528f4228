"""What each model costs and how much of it is on this machine."""

from dataclasses import dataclass
from pathlib import Path

from . import hub
from .catalog import Catalog, Place, missing
from .errors import Refused
from .jobs.downloads import Downloads
from .jobs.records import Record
from .spec import Licence, ModelSpec, Precision, Source

LISTENER = "whisper"


class Holding(Record):
    id: str
    name: str
    purpose: str
    licence: Licence
    download_bytes: int  # in all
    missing_bytes: int
    disk_bytes: int
    installed: bool
    removable: bool  # a folder named with --checkpoint is not ours to delete
    precision: Precision | None = None  # the one that it would run at
    memory_bytes: int | None = None
    refusal: str | None = None  # why it cannot run on this machine
    downloading: tuple[int, int] | None = None  # bytes done and in all
    error: str | None = None  # of the last download


@dataclass(frozen=True)
class Inventory:
    catalog: Catalog
    downloads: Downloads | None = None

    def holdings(self) -> list[Holding]:
        return [self.holding(model) for model in (*(spec.id for spec in self.catalog), LISTENER)]

    def holding(self, model: str) -> Holding:
        places = self.places(model)
        absent = missing(places)
        sizes = [place.size if isinstance(place, Source) else hub.disk_usage(place) for place in places]
        return Holding(
            id=model,
            **(self._about_listener() if model == LISTENER else self._about(self.catalog[model])),
            download_bytes=sum(sizes),
            missing_bytes=sum(source.size for source in absent),
            disk_bytes=sum(map(hub.disk_usage, self._with_presets(model))),
            installed=not absent,
            removable=any(hub.disk_usage(source) for source in self._own_sources(model)),
            **self._progress(absent),
        )

    def places(self, model: str) -> list[Place]:
        if model == LISTENER:
            return [self.catalog.listener()]
        spec = self.catalog[model]
        return self.catalog.places(spec, spec.params())

    def to_download(self, model: str) -> list[Source]:
        """Refuses a model that could not run here."""
        if refusal := self.holding(model).refusal:
            raise Refused(refusal)
        return missing(self.places(model))

    def remove(self, model: str) -> None:
        if all(isinstance(place, Path) for place in self.places(model)):
            raise Refused(f"{model} is read from a folder that you named. Delete that folder yourself.")
        for source in self._own_sources(model):
            hub.remove(source)

    def _own_sources(self, model: str) -> list[Source]:
        """A codec stays for as long as another model on this machine needs it."""
        others = (self.places(spec.id) for spec in self.catalog if spec.id != model)
        shared = {place for places in others if places[1:] and hub.locate(places[0]) for place in places}
        return [it for it in self._with_presets(model) if isinstance(it, Source) and it not in shared]

    def _with_presets(self, model: str) -> list[Place]:
        places = self.places(model)
        if model != LISTENER and (spec := self.catalog[model]).preset_param:
            voices = (spec.parse_params({spec.preset_param: preset}) for preset in spec.presets)
            places += [self.catalog.checkpoint(spec, params) for params in voices]
        return list(dict.fromkeys(places))

    def _about(self, spec: ModelSpec) -> dict:
        about = {"name": spec.name, "purpose": spec.purpose, "licence": spec.licence}
        try:
            precision = self.catalog.precision(spec, spec.params(), None)
        except Refused as error:
            return about | {"refusal": str(error), "memory_bytes": spec.memory_needed("4bit")}
        memory = self.catalog.sized(spec, spec.params()).memory_needed(precision)
        return about | {"precision": precision if spec.weights else None, "memory_bytes": memory}

    def _about_listener(self) -> dict:
        place = self.catalog.listener()
        size = (place.name if isinstance(place, Path) else place.repo).rpartition("whisper-")[2]
        purpose = "Writes down what a recording says, and checks each passage for missing words."
        return {"name": f"Whisper {size}", "purpose": purpose, "licence": self.catalog.listener_licence}

    def _progress(self, absent: list[Source]) -> dict:
        records = [record for source in absent if self.downloads and (record := self.downloads.get(source))]
        if running := [record for record in records if record.state == "running"]:
            return {"downloading": (sum(it.done for it in running), sum(it.total for it in running))}
        return {"error": next((record.error for record in records if record.state == "failed"), None)}
