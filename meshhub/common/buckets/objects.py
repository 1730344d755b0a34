"""Lists, reads, writes and deletes objects. Every function raises an `OSError` that says what to do.

A read names the version that was listed, so an object that changes meanwhile is never read half old and half new.
"""

import functools
import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from meshhub.common import limits
from meshhub.common.buckets.addresses import Address, StoredObject
from meshhub.common.buckets.clients import BucketError, client_for, explained

Item = TypeVar("Item")
Result = TypeVar("Result")

REQUESTS_AT_ONCE = 32
_FIRST_RANGE_BYTES = limits.MIB // 4  # This is enough to tell a file's kind, or to find where a line begins.
_RANGE_BYTES = 4 * limits.MIB
_RANGES_AHEAD = 4
_ATTEMPTS = 4

_outdated: set[StoredObject] = set()


def has_changed(stored: StoredObject) -> bool:
    """Whether an earlier read found the object replaced or deleted. This makes no request."""
    return stored in _outdated


def _asking(address: Address, request: Callable[[Any], Result]) -> Result:
    """Makes a request, and retries if the response's body breaks off. obstore itself retries only other failures."""
    from obstore import exceptions

    client, attempts_left = client_for(address), _ATTEMPTS
    while True:
        try:
            return request(client)
        except exceptions.AlreadyExistsError:
            raise FileExistsError("it exists already") from None
        except exceptions.PreconditionError:
            raise FileNotFoundError("it changed while it was read") from None
        except (exceptions.BaseError, FileNotFoundError) as error:
            attempts_left -= 1
            if not (attempts_left and "body" in str(error).partition("\n")[0] and "status code" not in str(error)):
                raise explained(error, address) from None


def _stored(within: Address, about: Any) -> StoredObject:
    address = within._replace(key=about["path"])
    return StoredObject(address, about["size"], about["e_tag"], about["last_modified"].timestamp())


def objects_under(prefix: Address) -> list[StoredObject]:
    """Lists all objects at any depth below the prefix, which is treated as a folder."""
    return _asking(
        prefix,
        lambda client: [_stored(prefix, each) for page in client.list(prefix.key, chunk_size=1000) for each in page],
    )


def object_at(address: Address) -> StoredObject:
    return _stored(address, _asking(address, lambda client: client.head(address.key)))


def read_range(stored: StoredObject, start: int, end: int) -> bytes:
    if start >= end:
        return b""
    options: dict[str, Any] = {"if_match": stored.etag} if stored.etag else {}
    if end - start < stored.size:
        options["range"] = (start, end)
    try:
        content: bytes = _asking(
            stored.address, lambda client: client.get(stored.address.key, options=options).bytes().to_bytes()
        )
    except FileNotFoundError:
        _outdated.add(stored)
        raise
    if len(content) != end - start:
        raise BucketError(f"the server sent {len(content)} bytes of {end - start}")
    return content


def read_whole(address: Address) -> bytes:
    """Reads a small object that never changes, such as a manifest, without first asking for its size or version."""
    content: bytes = _asking(address, lambda client: client.get(address.key).bytes().to_bytes())
    return content


def write_object(address: Address, content: Path | bytes, *, only_if_absent: bool = False) -> None:
    """Uploads an object. With `only_if_absent`, raises `FileExistsError` if the address is already taken."""
    mode = "create" if only_if_absent else "overwrite"
    _asking(address, lambda client: client.put(address.key, content, mode=mode, max_concurrency=2))


def delete_objects(addresses: Sequence[Address]) -> None:
    """Deletes objects, which must all be in the same bucket."""
    if addresses:
        _asking(addresses[0], lambda client: client.delete([each.key for each in addresses]))


@functools.cache
def _threads(purpose: str) -> ThreadPoolExecutor:
    """One pool for each purpose. A job on a whole object waits for its ranges, so sharing a pool could deadlock."""
    return ThreadPoolExecutor(REQUESTS_AT_ONCE, f"meshhub-{purpose}")


def side_by_side(
    work: Callable[[Item], Result], items: Iterable[Item], size_of: Callable[[Item], int], most_bytes: int
) -> Iterator[Result]:
    """Runs `work` on the items in parallel, and yields the results in order.

    It works ahead of its caller only until the waiting items have `most_bytes` together.
    """
    pending: deque[tuple[int, Future[Result]]] = deque()
    held = 0
    try:
        for item in items:
            pending.append((size := max(size_of(item), most_bytes // 1000), _threads("objects").submit(work, item)))
            held += size
            while held > most_bytes:
                size, future = pending.popleft()
                held -= size
                yield future.result()
        while pending:
            yield pending.popleft()[1].result()
    finally:
        for _, future in pending:
            future.cancel()


class ObjectReader(io.RawIOBase):
    """An object that can be read like a file. Sequential reading makes it fetch larger ranges, several at a time.

    Nothing past `likely_end` is fetched before it is asked for.
    """

    def __init__(self, stored: StoredObject, likely_end: int | None = None) -> None:
        self._stored, self._likely_end = stored, stored.size if likely_end is None else likely_end
        self._position = self._start = self._ranges_in_a_row = 0
        self._content = b""  # The range that begins at `_start`.
        self._ahead: deque[tuple[int, Future[bytes]]] = deque()  # The following ranges, each with its end.

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._stored.size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._stored.size:
            return 0
        if not self._start <= self._position < self._start + len(self._content):
            self._fetch()
        offset = self._position - self._start
        taken = memoryview(self._content)[offset : offset + len(buffer)]
        buffer[: len(taken)] = taken
        self._position += len(taken)
        return len(taken)

    def _fetch(self) -> None:
        if self._content and self._position == self._start + len(self._content):
            self._ranges_in_a_row += 1
        else:
            self._drop_ranges_ahead()
        size = _RANGE_BYTES if self._ranges_in_a_row and self._position < self._likely_end else _FIRST_RANGE_BYTES
        start = self._ahead[-1][0] if self._ahead else self._position
        while not self._ahead or (
            len(self._ahead) < min(self._ranges_in_a_row, _RANGES_AHEAD) and start < self._likely_end
        ):
            end = min(
                start + size, self._likely_end if start < self._likely_end else self._stored.size, self._stored.size
            )
            self._ahead.append((end, _threads("ranges").submit(read_range, self._stored, start, end)))
            start = end
        self._start, self._content = self._position, b""
        self._content = self._ahead.popleft()[1].result()

    def _drop_ranges_ahead(self) -> None:
        self._ranges_in_a_row = 0
        while self._ahead:
            self._ahead.pop()[1].cancel()

    def close(self) -> None:
        self._drop_ranges_ahead()
        super().close()
