import gzip
import json

import pytest

from meshhub.common import limits
from meshhub.common.errors import InputError
from meshhub.signals.events import Signal
from meshhub.signals.reading.files import batches_of
from tests.signals.support import payloads, signal, start

CLEAN = [Signal("café", "temp", 1247.25, 1), Signal("007", "vibe", -0.5, 1200)]
HEADER = "device_id,signal_class,value,device_seq\n"
SEMICOLONS = HEADER.replace(",", ";")
ROWS = "café,temp,1247.25,1\n007,vibe,-0.5,1200\n"
FIRST = '{"device_id":"café","signal_class":"temp","value":1247.25,"device_seq":1}\n'
SECOND = '{"device_seq":1200.0,"note":[1],"value":-5e-1,"signal_class":"vibe","device_id":"007"}\n'


@pytest.fixture
def read(tmp_path):
    def signals_in(content):
        (tmp_path / "in").write_bytes(content.encode() if isinstance(content, str) else content)
        return [each for batch in batches_of(tmp_path / "in") for each in batch.signals]

    return signals_in


@pytest.mark.parametrize(
    "content",
    [
        FIRST + SECOND,
        f"\ufeff\n{FIRST}\n  \n\ufeff{SECOND.strip()}".replace("\n", "\r\n"),
        HEADER + ROWS,
        f"\ufeff{HEADER}{ROWS},,,\n".replace("\n", "\r\n"),
        (HEADER + ROWS).replace("\n", "\r"),
        (HEADER + ROWS).replace(",", "\t"),
        f"sep=;\n{SEMICOLONS}café;temp;1.247,25;1\n007;vibe;-0,5;1.200\n",
        f"{SEMICOLONS}café;temp;1\u202f247,25;1,00\n007;vibe;−,5;1 200\n",
        f'Readings, week 3,,\n\n{HEADER}"café", "temp","1,247.25",1\n007 , vibe ,-5E-01,"1,200",,\n',
        ',Value,Device ID,note,deviceSeq,Signal Class\n0,1247.25,café,"two\nlines",1,temp\n1,-0.5,007,,1200,vibe',
        HEADER + ROWS.replace("\n", "\n" + HEADER, 1),
    ],
)
def test_files_as_people_save_them_give_the_clean_signals(read, content):
    assert read(content) == CLEAN


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (FIRST + "\n" + FIRST.replace("1247.25", "NaN"), "line 3.value is not a finite number"),
        (FIRST.replace("1247.25", "1e999"), "line 1.value is not a finite number"),
        (FIRST.replace("1247.25", "9" * 400), "line 1.value is not a finite number"),
        (FIRST.replace("1247.25", '"1"'), "line 1.value is not a number"),
        (FIRST.replace("1247.25", "true"), "line 1.value is not a number"),
        (FIRST.replace('"café"', "7"), "line 1.device_id is not a string"),
        (FIRST.replace("signal_class", "class"), "line 1.signal_class is missing"),
        (FIRST.replace(":1}", ":1.5}"), "line 1.device_seq is not a whole number"),
        (FIRST.replace(":1}", ":-1}"), "line 1.device_seq is not from 0 to"),
        (FIRST.replace(":1}", ":1.7e18}"), "line 1.device_seq may have lost digits"),
        (FIRST + FIRST[:30], "line 2 is cut off"),
        (FIRST.strip() + FIRST, "line 1 is not JSON"),
        (FIRST + "[" * 5000, "line 2 nests too deeply"),
        (json.dumps(signal(), indent=2), "pretty-printed"),
        (json.dumps([signal()]), "is a JSON array"),
        ("> npm run export\n" + FIRST, "remove the text above line 2"),
        (FIRST.encode("utf-16"), "is UTF-16"),
        (HEADER.encode("utf-16-le"), "UTF-16 or binary"),
        ((HEADER + ROWS).encode("cp1252"), "line 2 is not UTF-8"),
        (gzip.compress(FIRST.encode(), mtime=0), "gzip"),
        (b"PK\x03\x04\x14\0", "is a workbook"),
        (b"x" * (limits.SIGNAL_LINE_BYTES + 1), "line 1 is past the limit of 8 MiB"),
        (ROWS, "neither JSON Lines nor CSV with a header"),
        (ROWS + HEADER + ROWS, "line 1 looks like data, but the header is on line 3"),
        (HEADER.replace("value", "reading"), "has no column value"),
        ("value," + HEADER, "has the column value more than once"),
        (HEADER + "a,temp,41,5,1", "line 2 has more cells than the header"),
        (HEADER.strip() + ",note\na,temp,41,5,1,", "line 2 has more cells than the header"),
        (HEADER + ROWS + "Total,,1246.75,", "line 4.signal_class is missing"),
        (HEADER + "a,temp,#DIV/0!,1", 'line 2.value is not a finite number (found "#DIV/0!")'),
        (HEADER + "a,temp,nan,1", "line 2.value is not a finite number"),
        (HEADER + "a,temp,1_0,1", "line 2.value is not a finite number"),
        (HEADER + "a,temp,45%,1", "line 2.value is not a finite number"),
        (HEADER + "a,temp,1,1.7E+12", "may have lost digits"),
        (HEADER + "a,temp,1,1.5", "line 2.device_seq is not a whole number"),
        (HEADER + '"a,temp,1,1\n' + ROWS, "line 2 has a quote that is not closed"),
        (HEADER + 'a,temp,"1,234",1', "could be 1234 or 1.234: give --decimal"),
        (SEMICOLONS + "a;temp;1.234;1", "could be 1.234 or 1234: give --decimal"),
        (SEMICOLONS + "a;temp;1,5;1\nb;temp;1.5;1", '"1.5" does not go with a decimal comma, and the file has "1,5"'),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "bytes",
)
def test_any_other_is_refused_by_its_cause(read, content, said):
    with pytest.raises(InputError) as refused:
        read(content)
    assert said in refused.value.message


@pytest.mark.parametrize(("mark", "value"), [("point", 1.234), ("comma", 1234)])
def test_the_decimal_option_settles_an_ambiguous_number(mark, value, signals, root, tmp_path):
    (tmp_path / "in.csv").write_text(SEMICOLONS + "a;temp;1.234;1")
    assert signals("append", "in.csv", "--decimal", mark).status == 0
    assert payloads(root)[1]["value"] == value


def test_half_a_surrogate_pair_becomes_the_replacement_character(read):
    assert read(FIRST.replace("café", r"a\ud83d"))[0].device_id == "a\ufffd"


def test_a_file_that_is_missing_a_folder_or_empty_is_said_to_be_so(signals, tmp_path):
    (tmp_path / "empty.csv").touch()
    assert signals("append", "absent.csv").error["code"] == "hub.input-not-found"
    assert signals("append", ".").error["code"] == "hub.input-unreadable"
    assert signals("append", "empty.csv").envelope["warnings"] == ["the input holds no signal"]
    (tmp_path / "header.csv").write_text("device_id,signal_class,value,device_seq\n")
    (tmp_path / "one.csv").write_text("device_id,signal_class,value,device_seq\nd,temp,1,1\n")
    among_others = signals("append", "empty.csv", "one.csv", "header.csv")
    assert among_others.envelope["warnings"] == ["empty.csv holds no signal", "header.csv holds no signal"]


def test_a_dash_reads_standard_input(root):
    process = start("append", "-", "--root", root, stdin=-1, encoding="utf-8")
    assert process.communicate(HEADER + ROWS) == ("appended 2 signals, 0 already in the log, which ends at seq 2\n", "")
