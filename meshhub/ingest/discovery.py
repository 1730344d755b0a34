"""Finds the input files under the paths, depth first in name order. A file is found once, however it is reached."""

import contextlib
import os
import stat
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from meshhub.common.buckets.addresses import is_address
from meshhub.common.errors import InputError, unreadable
from meshhub.common.text import well_formed
from meshhub.formats.database.layout import PARQUET_MARKER
from meshhub.formats.history.layout import MANIFESTS, newest_manifest
from meshhub.ingest import file_names
from meshhub.ingest.archives import members_of, open_stored
from meshhub.ingest.kinds import SIGNATURE_BYTES, starts_as_database, starts_as_zip, unread_content
from meshhub.ingest.sources import Found, PassedOver, Source, outcome_of, source_of
from meshhub.ingest.standard_input import STDIN_NAME, STDIN_PATH

_Identity = tuple[int, int]

_LOOKS_AN_ENDING = 3  # How many skipped objects with the same ending are opened, to see if they need a warning.


def find_sources(
    paths: Sequence[str],
    exclude: Sequence[str],
    base: str,
    *,
    stdin: str | None = None,
    set_aside: Collection[str] = (),
) -> list[Found]:
    """Lists the files to read and those passed over. A path that cannot be read has an error in its place.

    `base` is the working directory, and `stdin` is the saved copy that `-` stands for. The files in `set_aside` are
    skipped, and need not exist.
    """
    walk = _Walk(exclude, base, identities_of(paths, base), identities_of(set_aside, base))
    found: list[Found] = []
    for path in paths:
        if path in set_aside:
            continue
        found += walk.standard_input(stdin) if stdin and path == STDIN_PATH else walk.under(path)
    # A file that one path passes over may be read through another.
    read_elsewhere = {each for each, identity in walk.passed_over.items() if identity in walk.seen}
    return [each for each in dict.fromkeys(found) if each not in read_elsewhere]


def identities_of(paths: Iterable[str], base: str) -> set[_Identity]:
    """The device and inode of each path that exists."""
    identities = set()
    for path in paths:
        with contextlib.suppress(OSError, ValueError):
            status = os.stat(os.path.join(base, path))
            identities.add((status.st_dev, status.st_ino))
    return identities


class _Walk:
    """One search through folders, archives and buckets, which remembers what it has already seen."""

    def __init__(self, exclude: Sequence[str], base: str, named: set[_Identity], seen: set[_Identity]) -> None:
        self._globs = [
            each.rstrip("/")
            if is_address(each)
            else os.path.relpath(each, base)
            if os.path.isabs(each)
            else os.path.normpath(each)
            for each in exclude
        ]
        self._addresses_seen: set[str] = set()
        self._base = base
        self._named = named
        self.seen = seen
        self.passed_over: dict[PassedOver, _Identity] = {}

    def standard_input(self, copy: str) -> Iterable[Found]:
        # Nothing else writes to the copy, so it need not wait to be trusted.
        return self._file(source_of(STDIN_NAME, copy, os.stat(copy))._replace(is_settled=True, is_named=True))

    def in_bucket(self, given: str) -> Iterator[Found]:
        """Lists an address in a bucket by the same rules as a folder."""
        from meshhub.ingest.listings import list_address

        try:
            listing = list_address(given)
        except InputError as fault:
            yield fault
            return
        if listing.store and not self._is_excluded(listing.store.name):
            yield from self._unseen([listing.store])
        unread = []
        for source in self._unseen(listing.sources):
            if self._is_excluded_below(source.name, given):
                continue
            if source.is_named or file_names.is_input(source.name) or file_names.is_zip(source.name):
                is_optional = not (source.is_named or file_names.must_read(source.name))
                yield from self._file(source._replace(is_optional=is_optional))
            else:
                unread.append(source)
        yield from _passed_over_objects([each for each in unread if each.size])
        yield from (PassedOver(each, each) for each in listing.histories_within)

    def _unseen(self, sources: Iterable[Source]) -> Iterator[Source]:
        for source in sources:
            if source.path not in self._addresses_seen:
                self._addresses_seen.add(source.path)
                yield source

    def _is_excluded_below(self, name: str, top: str) -> bool:
        """Whether a glob matches the object, or one of the prefixes between `top` and it."""
        while self._globs and len(name) >= len(top.rstrip("/")):
            if self._is_excluded(name):
                return True
            name = name.rpartition("/")[0]
        return False

    def under(self, given: str) -> Iterator[Found]:
        if is_address(given):
            yield from self.in_bucket(given)
            return
        top = os.path.join(self._base, given)
        if not given or not os.path.lexists(top):
            yield InputError("hub.input-not-found", f"{well_formed(given) or repr(given)}: no such file or folder")
            return
        pending = [(top, well_formed(os.path.relpath(top, self._base)))]
        while pending:
            path, name = pending.pop()
            if self._is_excluded(name):
                continue
            is_optional = path != top and not file_names.must_read(name)
            if is_optional and not (file_names.is_input(name) or file_names.is_zip(name) or os.path.isdir(path)):
                yield self._pass_over(name, path)
                continue
            try:
                status = os.stat(path)
                if (identity := (status.st_dev, status.st_ino)) in self.seen:
                    continue
                self.seen.add(identity)
                if stat.S_ISDIR(status.st_mode):
                    is_optional = False
                    entries = _entries(path, name)
                    if any(os.path.basename(each) == MANIFESTS for each, _ in entries):
                        yield history_source(path, name) if identity in self._named else PassedOver(name, path)
                        continue
                    if identity in self._named and any(each.endswith(os.sep + PARQUET_MARKER) for each, _ in entries):
                        yield _parquet_export(path, name)
                        entries = [each for each in entries if not each[0].endswith(".parquet")]
                    pending += entries
                elif stat.S_ISREG(status.st_mode):
                    is_named = identity in self._named
                    source = source_of(name, path, status)
                    yield from self._file(source._replace(is_named=is_named, is_optional=is_optional and not is_named))
                else:
                    raise OSError("it is a pipe or a device; save its content as a file, or pipe it into `-`")
            except OSError as error:
                yield outcome_of(unreadable(name, error), Source(name, path, 0, "", True, is_optional=is_optional))

    def _file(self, source: Source) -> Iterable[Found]:
        """Says what a file stands for: itself, an export in DuckDB's format, or the members of a zip archive."""
        try:
            is_told_by_name = source.in_bucket and file_names.is_input(source.name)  # That spares a request.
            head = _head(source) if source.is_named and not is_told_by_name else b""
        except OSError as error:
            return [unreadable(source.name, error)]
        if starts_as_database(head):
            return [source._replace(export_form="duckdb")]
        is_zip = starts_as_zip(head) if source.is_named else file_names.is_zip(source.name)
        try:
            return list(self._members(source)) if is_zip else [source]
        except InputError as fault:
            return [outcome_of(fault, source)]

    def _members(self, archive: Source) -> Iterator[Found]:
        for member in members_of(archive):
            name = f"{archive.name}/{well_formed(member.name)}"
            if self._is_excluded(name) or any(_matches(member.name, f"{glob}/*") for glob in self._globs):
                continue
            stamp = f"{archive.stamp}#{member.number}"
            source = archive._replace(name=name, size=member.size, stamp=stamp, is_named=False, member=member.number)
            is_of_finder = member.name.startswith("__MACOSX/")  # The Finder keeps files' attributes there.
            if file_names.is_input(name) and not is_of_finder:
                yield source
            else:
                yield _passed_over(source, is_regular=not is_of_finder)

    def _pass_over(self, name: str, path: str) -> PassedOver:
        try:
            status = os.stat(path)
        except OSError:
            return _passed_over(Source(name, path, 0, "", True), is_regular=False)
        found = _passed_over(source_of(name, path, status), is_regular=stat.S_ISREG(status.st_mode))
        self.passed_over[found] = (status.st_dev, status.st_ino)
        return found

    def _is_excluded(self, name: str) -> bool:
        return any(_matches(name, glob) for glob in self._globs)


def _passed_over(source: Source, *, is_regular: bool) -> PassedOver:
    """Notes a file that is not read, with a warning if it seems to hold input.

    Only a regular file is opened, since opening a pipe would wait for its writer.
    """
    problem = unread_content(source) if is_regular else None
    if not problem and file_names.may_hold_records(source.name):
        problem = "may hold records, and is not read: unpack or rename it, or leave it out with --exclude"
    return PassedOver(source.name, source.path, problem and f"{source.name}: {problem}")


def _parquet_export(folder: str, name: str) -> Source:
    """The source for a folder of Parquet tables. It has the stamp of one file, since all are replaced together."""
    marker = os.path.join(folder, PARQUET_MARKER)
    size = sum(each.stat().st_size for each in os.scandir(folder) if each.name.endswith(".parquet"))
    return source_of(name, marker, os.stat(marker))._replace(size=size, is_named=True, export_form="parquet")


def history_source(folder: str, name: str) -> Source:
    """The source for a history, which is its newest manifest. The files that it lists stay for at least a day."""
    manifest = os.path.join(folder, MANIFESTS, newest_manifest(os.listdir(os.path.join(folder, MANIFESTS))) or "")
    status = os.stat(manifest)
    stamp = f"{status.st_dev}:{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"
    return Source(name, manifest, status.st_size, stamp, is_settled=True, is_named=True, export_form="history")


def _passed_over_objects(sources: Sequence[Source]) -> Iterator[PassedOver]:
    """Notes objects that are not read. Opening one costs a request, so a few of each ending speak for the rest."""
    looks: Counter[str] = Counter()
    warnings: dict[str, str] = {}
    for source in sources:
        ending = source.name.rpartition("/")[2].partition(".")[2]
        looks[ending] += 1
        found = _passed_over(
            source, is_regular=looks[ending] <= _LOOKS_AN_ENDING and not file_names.is_surely_no_input(source.name)
        )
        if found.warning:
            warnings.setdefault(ending, found.warning.removeprefix(source.name))
        elif looks[ending] > _LOOKS_AN_ENDING and ending in warnings:
            found = found._replace(warning=source.name + warnings[ending])
        yield found


def _head(source: Source) -> bytes:
    with open_stored(source) as stream:
        return stream.read(SIGNATURE_BYTES)


def _entries(folder: str, name: str) -> list[tuple[str, str]]:
    """The path and the name of each entry in a folder, in reverse order so that a stack gives the first one first."""
    prefix = "" if name == "." else name + os.sep
    with os.scandir(folder) as entries:
        wanted = [each for each in entries if not file_names.is_own_work(each.name)]
    return sorted(((each.path, prefix + well_formed(each.name)) for each in wanted), reverse=True)


def _matches(name: str, glob: str) -> bool:
    """Whether a glob matches the whole name, or its end from some folder on. `.*` does not match `.` or `..`."""
    if not glob.startswith(os.pardir + os.sep):
        name = os.sep.join(each for each in name.split(os.sep) if each not in (os.curdir, os.pardir))
    return bool(name) and (fnmatchcase(name, glob) or fnmatchcase(name, f"*{os.sep}{glob}"))
