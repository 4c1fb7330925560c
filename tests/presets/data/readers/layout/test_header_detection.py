"""One table, however it was saved and whatever stands around it."""

import pytest
from support.tables import columns_of

from fitscope.solvers.common.errors import InputError

CLEAN = "town,area,price\nZürich,12.5,1200.5\nGenève,30,2400\nZürich,7.25,980\nGenève,41,3100\n"
COLUMNS = {
    "town": ["Zürich", "Genève", "Zürich", "Genève"],
    "area": [12.5, 30, 7.25, 41],
    "price": [1200.5, 2400, 980, 3100],
}
HEADER, BODY = CLEAN.split("\n", 1)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def each_line(template):
    return "".join(template.format(*line.split(",")) + "\n" for line in CLEAN.splitlines())


SAME = {
    "semicolons": each_line("{};{};{}"),
    "tabs": each_line("{}\t{}\t{}"),
    "aligned": each_line("  {:8} {:>6} {:>8}"),
    "spaced": each_line("{} , {}, {}"),
    "quoted": each_line('"{}","{}","{}"'),
    "single quotes": each_line("'{}',{},{}"),
    "markdown": each_line("| {} | {} | {} |").replace("\n", "\n|---|---|---|\n", 1),
    "psql": each_line(" {} | {} | {}").replace("\n", "\n----+----+----\n", 1) + "(4 rows)\n",
    "database dump": each_line("{}\t{}\t{}") + "\\.\n",
    "Qualtrics": f"{HEADER}\nWhere?,How large?,How dear?\n"
    + ",".join(['"{""ImportId"":""QID1""}"'] * 3)
    + f"\n{BODY}",
    "SurveyMonkey": f"{HEADER}\n,Response,Open-Ended Response\n{BODY}",
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200").replace("2400", "2.400"),
    "thousands spaces": GERMAN.replace("1200", "1\xa0200").replace("2400", "2\u202f400"),
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"').replace("2400", '"2,400"'),
    "sep line": "sep=;\n" + GERMAN,
    "sep line and BOM": ("sep=;\r\n" + GERMAN).encode("utf-8-sig"),
    "BOM": each_line('"{}",{},{}').encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without BOM": CLEAN.encode("utf-16-le"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("ü", "u\u0308"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2).rstrip(),
    "title": "Flats for rent\n" + CLEAN,
    "title with a comma": "Flats, 2024\n\n" + CLEAN,
    "padded title": "Flats for rent,,\n,,\n" + CLEAN,
    "export details": "Exported,2024-05-01\nRows,4\n\n" + CLEAN,
    "group names": "Place,Flat,\n" + CLEAN,
    "comments": f"# by hand, in May\n{HEADER}\n# first four\n{BODY}",
    "NumPy header": "# " + CLEAN,
    "NumPy header and spaces": "# " + each_line("{} {} {}"),
    "units": f"{HEADER}\n,m²,CHF/mo\n{BODY}",
    "dashes for units": f"{HEADER}\n,,-\n{BODY}",
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "empty columns": each_line(",{},,{},{},"),
    "source line": CLEAN + "\nSource: the city's office, 2024\n",
    "padded source line": CLEAN + "Source: the city,,\n",
    "source line and a remark": CLEAN.replace("town,area,price", "town,area,price,")
    + "\nFrom the city's office,,,seen\n",
    "totals": CLEAN + "Total,90.75,7680.5\n",
    "header again": CLEAN.replace("2400\n", f"2400\n{HEADER}\n"),
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("form", SAME)
def test_the_same_as_the_clean_file(read, form):
    source = read(SAME[form])
    assert (columns_of(source), source.dropped_rows, source.ignored) == (COLUMNS, 0, {})


@pytest.mark.parametrize("name", ["año", "£", "m²", "größe", "è", "Ø"])
def test_one_western_letter_is_enough(read, name):
    assert name in columns_of(read(f"{name},y\n1,2\n3,5\n".encode("cp1252")))


def test_an_accent_or_a_quote_far_down_the_file(read):
    content = "town,y\n" + "Oslo,1.5\nBern,2.5\n" * 15_000 + '"Köln, am Rhein",3\n'
    assert columns_of(read(content.encode("cp1252")))["town"][-1] == "Köln, am Rhein"


def test_another_encoding_is_named_by_a_key(read):
    content = "город,y\n1,2\n3,5\n".encode("cp1251")
    assert "data.encoding" in read(content).notes[0]
    assert "город" in columns_of(read(content, encoding="cp1251"))


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("1.5,2\n3,4\n5,7\n", [1.5, 3, 5]),
        ("Flats\n1.5,2\n3,4\n5,7\n", [1.5, 3, 5]),
        ("2019,1.5\n2020,2.5\n2021,4\n", [2019, 2020, 2021]),
        (",,a\n2,2,b\n7,3,a\n4,4,b\n", [None, 2, 7, 4]),
        ("sunny,no\nrain,yes\nsunny,yes\nrain,no\n", ["sunny", "rain", "sunny", "rain"]),
    ],
)
def test_without_a_header_every_row_is_data(read, content, first):
    assert columns_of(read(content))["column_1"] == first


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("2019,2020\n1.5,2.5\n3.5,4.5\n", ["2019", "2020"]),
        (",0,1\n0,1.5,2.5\n1,3.5,4.5\n2,3,4\n", ["0", "1"]),
        ("0,1,2,3\n5,0,9,7\n1,8,2,30\n", ["0", "1", "2", "3"]),
        ("one,two\nx,y\n1,2\n3,5\n", ["x", "y"]),
        ("x,y\na,1,2\nb,3,5\nc,4,9\n", ["x", "y"]),
        ("x,x,y\n1,2,3\n4,5,7\n", ["x", "x_2", "y"]),
    ],
)
def test_an_unusual_header_is_pointed_out(read, content, names):
    source = read(content)
    assert list(columns_of(source)) == names
    assert len(source.warnings) == 1


def test_keys_set_the_header_and_the_separator(read):
    assert len(read("2019,2020\n1.5,2.5\n", header="none").data) == 2
    assert columns_of(read("1,2\n3,4\n5,7\n", header=2)) == {"3": [5], "4": [7]}
    both = "a, m;b, kg\n1,5;2,5\n3,5;4,5\n"
    assert columns_of(read(both, separator="semicolon"))["a, m"] == [1.5, 3.5]
    assert columns_of(read("x:y\n1:2\n3:5\n", separator=":"))["y"] == [2, 5]


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("n,x,y\na,1,2\nb,3,4\nTotal,4,6\nc,5,7\nd,1,1\n", 4),
        ("n,x,y\na,1,2\nb,3,4\nc,5,7\n,9,13\n", 5),
    ],
)
def test_totals_that_stay_in_are_pointed_out(read, content, line):
    assert f"Line {line} looks like totals" in read(content).warnings[0]


def test_a_last_row_is_not_mistaken_for_a_footer(read):
    source = read("q,x,y\ngood,1,2\nbad,3,4\ngood,5,7\naverage,2,3\n")
    assert (len(source.data), source.warnings) == (4, ())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n1,1\n2,2,5\n3,3\n4,4\n", r"Line 3 has 3 cells.*column 3 holds '5'. Put quotes"),
        ("x,y\n1,1,5\n2,2\n3,3\n4,4\n", "Line 2 has 3 cells"),
        ("x,y\n1,1\n2,2\n3,3\n4,4,5\n", "Line 5 has 3 cells"),
        ("x,y\n" + "1,2\n" * 30_000 + "1,2,3\n" + "1,2\n" * 50, "Line 30,002 has 3 cells"),
        ('n,y\n"a\nb",1\nc,2,3\nd,4\ne,5\n', "Line 4 has 3 cells"),
        ("a,b,y\n1,1,1\n2,2\n3,3,3\n", "Line 3 has 2 cells.*ends before column y"),
        ("a,b,y\n1,1,1\n2,2,2\n3,3,3\n4,", "Line 5 has 2 cells"),
        ('a,y\nu,1\n"v,2\nu,3\n', "Line 3 has a quote that does not close"),
        ("a, m;b, kg\n1,5;2,5\n3,5;4,5\n", "data.separator = comma or semicolon"),
        ("about 5,3,1\n4,2,7\n6,1,8\n", "Line 1 could be column names or data.*data.header"),
        ("x,y\n", "no rows"),
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("x\n1\n2\n", "one column"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "looks like another format: .*png"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_does_not_fit_is_refused_with_its_line(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    "keys", [{"encoding": "rot13"}, {"encoding": "ascii"}, {"separator": "ab"}, {"header": 99}]
)
def test_a_key_that_cannot_be_right_is_named(read, keys):
    with pytest.raises(InputError, match=f"data.{next(iter(keys))}"):
        read(CLEAN, **keys)


WORDS = "red,yes\nblue,no\nred,no\nblue,yes\n" * 2


def test_joined_tables_of_words_lose_their_second_header(read):
    assert columns_of(read(f"colour,buys\n{WORDS}" * 2))["buys"] == ["yes", "no", "no", "yes"] * 4


def test_a_row_that_equals_the_header_stays_if_its_words_are_labels(read):
    assert len(read(f"red,yes\n{WORDS}", header=1).data) == 8


def test_a_first_row_that_keeps_recurring_is_data(read):
    assert columns_of(read("sunny,no\nrain,yes\n" * 6))["column_1"] == ["sunny", "rain"] * 6


@pytest.mark.parametrize(
    ("content", "key"),
    [("Ann,Oslo\nBob,Bern\nCy,Rome\nDee,Riga\n", "none"), (WORDS, "1")],
)
def test_among_words_alone_a_note_names_the_key_for_the_header(read, content, key):
    assert any(f"data.header = {key}" in note for note in read(content).notes)
    assert not any("data.header" in note for note in read(content, header=1).notes)


def test_a_second_row_of_names_over_words_is_pointed_out(read):
    (warning,) = read(f"q1,q2\nYour colour,Would you buy\n{WORDS}").warnings
    assert "Line 2 is unlike the rows below" in warning


def test_response_may_be_a_label(read):
    source = read("dose,outcome\n,Response\n2,Relapse\n3,Response\n5,Relapse\n")
    assert columns_of(source)["outcome"] == ["Response", "Relapse"] * 2


def test_a_doubtful_header_does_not_take_its_copy_with_it(read):
    content = "Ann,Oslo\nBob,Bern\nCy,Rome\nAnn,Oslo\nBob,Bern\nDee,Riga\nEve,Rome\n"
    assert "Ann" in columns_of(read(content))["Ann"]
