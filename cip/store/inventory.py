"""A run's inventory.json says how many rows its parts held, so that a lost part is noticed."""

from collections.abc import Mapping

from pydantic import BaseModel, ValidationError

from cip.store.layout import RunFolder

_FILE = "inventory.json"


class Inventory(BaseModel):
    rows: dict[str, int] = {}
    loss_accepted: bool = False  # The run is known to be incomplete, so only `rows` is expected.


def read_inventory(run: RunFolder) -> Inventory:
    """The file is only a safeguard, so one that is missing or damaged counts as empty."""
    try:
        return Inventory.model_validate_json((run.path / _FILE).read())
    except (FileNotFoundError, ValidationError):
        return Inventory()


def write_inventory(run: RunFolder, inventory: Inventory) -> None:
    (run.path / _FILE).write(inventory.model_dump_json(indent=2).encode())


def update_inventory(run: RunFolder, rows: Mapping[str, int]) -> None:
    inventory = read_inventory(run)
    if any(inventory.rows.get(name, 0) != count for name, count in rows.items()):
        inventory.rows |= rows
        write_inventory(run, inventory)
