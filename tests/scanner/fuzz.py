"""`make fuzz`: builds the scanner with AddressSanitizer and UBSan, and holds it against the careful parser.

Each round has a seed of its own, which is printed if the round fails, and which `--seed` runs first.
"""

import argparse
import contextlib
import ctypes
import importlib.util
import os
import random
import subprocess
import sys
import sysconfig
import tempfile
import time

from tests.support.places import ROOT

_MODULE = "meshhub.scanner._scanner"
_SANITIZED = ["-O2", "-g", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
_FAILING = [ROOT / "tests/scanner/failing_allocations.c", "-Wl,--wrap=realloc,--wrap=calloc"]


def build_and_rerun(is_plain):
    """The sanitizer must be in the process before Python is, so the rounds run in another."""
    with tempfile.TemporaryDirectory() as folder:
        library, source = f"{folder}/_scanner.so", ROOT / "meshhub/scanner/c/module.c"
        flags = ["-shared", "-fPIC", "-isystem", sysconfig.get_path("include"), *["-DSCANNER_PLAIN"] * is_plain]
        subprocess.run(["gcc", *_SANITIZED, *flags, source, *_FAILING, "-o", library], check=True)
        runtimes = [["gcc", f"-print-file-name={name}"] for name in ("libasan.so", "libstdc++.so")]
        preload = " ".join(subprocess.check_output(each, text=True).strip() for each in runtimes)
        settings = {"LD_PRELOAD": preload, "ASAN_OPTIONS": "detect_leaks=0:abort_on_error=1", "PYTHONMALLOC": "malloc"}
        command = [sys.executable, "-m", __spec__.name, *sys.argv[1:], "--library", library]
        return subprocess.run(command, env=os.environ | settings).returncode


def run_round(seed):
    """Gives how many lines were compared, and how many more only went through the scanner."""
    from meshhub.formats.agboss.record_lines import RECORDS
    from meshhub.scanner.choice import PYTHON, SCANNER
    from tests.scanner import formats, mutants, parsing

    chance = random.Random(seed)
    line_format, full = [
        (RECORDS, formats.FULL_RECORD),
        (formats.EVERYTHING, formats.FULL_EVERYTHING),
        (formats.SCANNED_SPANS, formats.FULL_SPANS),
    ][seed % 3]
    lines = [mutants.mutant(chance, full) for _ in range(40)]
    for content, is_document in [(b"".join(lines), False), *((each, True) for each in lines[:4])]:
        content = content[: chance.choice([None, chance.randrange(len(content))])]
        found = [parsing.parsed(line_format, each, content, is_document=is_document) for each in (SCANNER, PYTHON)]
        assert found[0] == found[1], "the scanner and the careful parser differ"
    _run_out_of_memory(line_format, b"".join(lines), chance)
    return len(lines), _scan_only(line_format, [mutants.damaged(chance, each) for each in lines * 25], chance)


def _run_out_of_memory(line_format, content, chance):
    """Whichever allocation fails, the scanner raises a `MemoryError` and breaks nothing."""
    from meshhub.scanner.choice import SCANNER
    from tests.scanner import parsing

    countdown = ctypes.c_long.in_dll(ctypes.CDLL(sys.modules[_MODULE].__file__), "allocations_until_failure")
    for _ in range(5):
        countdown.value = int(2 ** chance.uniform(0, 10))
        with contextlib.suppress(MemoryError):
            parsing.parsed(line_format, SCANNER, content)
            assert countdown.value, "an allocation failed, and the scanner went on"
    countdown.value = 0


def _scan_only(line_format, lines, chance):
    """Each line in a buffer of its own, so that a read past its padding is seen."""
    from collections import Counter, defaultdict

    from meshhub.scanner.compiled import ScannerParser
    from meshhub.scanner.line_format import PADDING, Chunk

    scanner = ScannerParser(line_format, defaultdict(Counter), lambda *_: None)
    for line in lines:
        size = chance.choice([len(line), len(line), chance.randint(0, len(line))])
        scanner.feed(Chunk(bytearray(line[:size] + b"a" * PADDING), size, 0, 0, 0))
    for table in scanner.finish()[0].values():
        table.validate(full=True)
    return len(lines)


def main():
    parser = argparse.ArgumentParser(prog="make fuzz ARGS=", description=__doc__)
    parser.add_argument("--seconds", type=float, default=1200)
    parser.add_argument("--seed", type=int, default=random.getrandbits(48))
    parser.add_argument("--plain", action="store_true", help="build the loop for processors without vector code")
    parser.add_argument("--library", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.library:
        return build_and_rerun(options.plain)
    spec = importlib.util.spec_from_file_location(_MODULE, options.library)
    sys.modules[_MODULE] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[_MODULE])
    end, rounds = time.monotonic() + options.seconds, []
    print(f"rounds from seed {options.seed} on", flush=True)
    while time.monotonic() < end or len(rounds) < 3:
        try:
            rounds.append(run_round(seed := options.seed + len(rounds)))
        except Exception as error:
            error.add_note(f"in the round of seed {seed}")
            raise
    compared, scanned = map(sum, zip(*rounds, strict=True))
    print(f"no fault in {compared:,} lines compared and {scanned:,} more scanned")
    return 0


if __name__ == "__main__":
    sys.exit(main())
