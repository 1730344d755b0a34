"""Tells what an address in a bucket stands for: one object, a history, a Parquet export, or the objects under it."""

import contextlib
from typing import NamedTuple

from meshhub.common.buckets.addresses import Address, StoredObject, address_of
from meshhub.common.buckets.objects import object_at, objects_under
from meshhub.common.errors import InputError, unreadable
from meshhub.formats.database.layout import PARQUET_MARKER
from meshhub.formats.history.layout import MANIFESTS, newest_manifest
from meshhub.ingest.sources import Source, source_in_bucket


class Listing(NamedTuple):
    """What lies at an address. `sources` are in the order that a walk through folders would give.

    `store` is set if the address itself is a history or an export.
    """

    sources: list[Source]
    store: Source | None = None
    histories_within: tuple[str, ...] = ()  # These are passed over, since a history is read only where it is named.


def list_address(given: str) -> Listing:
    address = address_of(given)
    try:
        if history := history_at(address):
            return Listing([], history)
        if objects := objects_under(address):
            return _listing(address, objects)
        with contextlib.suppress(FileNotFoundError):
            if address.key and not given.endswith("/"):
                return Listing([source_in_bucket(object_at(address))._replace(is_named=True)])
    except OSError as error:
        raise unreadable(given, error) from None
    raise InputError("hub.input-not-found", f"{given}: no such object, and none under it")


def history_at(address: Address) -> Source | None:
    """The source for the history at this address, or None if there is none. Only its manifests are listed."""
    manifests = {each.address.key.rpartition("/")[2]: each for each in objects_under(address.joined(MANIFESTS))}
    if not (newest := newest_manifest(manifests)):
        return None
    return source_in_bucket(manifests[newest])._replace(name=str(address), is_named=True, export_form="history")


def _listing(address: Address, objects: list[StoredObject]) -> Listing:
    sources = sorted(map(source_in_bucket, objects), key=lambda each: each.name.split("/"))
    histories = sorted({each.name.partition(f"/{MANIFESTS}/")[0] for each in sources if f"/{MANIFESTS}/" in each.name})
    within = tuple(f"{each}/" for each in histories)
    sources = [each for each in sources if not each.name.startswith(within)]
    marker = next((each for each in sources if each.name == str(address.joined(PARQUET_MARKER))), None)
    if not marker:
        return Listing(sources, histories_within=tuple(histories))
    tables = {
        each for each in sources if each.name.rpartition("/")[0] == str(address) and each.name.endswith(".parquet")
    }
    size = sum(each.size for each in tables)
    export = marker._replace(name=str(address), size=size, is_named=True, export_form="parquet")
    return Listing([each for each in sources if each not in tables], export, tuple(histories))
