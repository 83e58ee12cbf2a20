import csv
import io
import json
import re
from datetime import date
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.chart import BarChart

import rlsupport as rl

ROWS = ("S..#.", ".1.#.", "2...G")
COSTS = [[0, 2.5, 10], [3, 5, 0]]


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "maze.txt"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return rl.read_maze(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(ROWS),
        "\ufeff" + "\r\n".join(ROWS) + "\r\n",
        "\r".join(ROWS),
        "\n".join(ROWS).lower(),
        "\n\n" + "\n \n".join(f"  {row}\t" for row in ROWS),
        "My second maze, 2027\n\n" + "\n".join(ROWS),
        "# Maze 1\n" + "\n".join(ROWS),
        "Test\n====\n" + "\n".join(ROWS),
        "```text\n" + "\n".join(ROWS) + "\n```",
        "Maze 20270\n" + "\n".join(ROWS),
        "Fig. 1\n" + "\n".join(ROWS),
        "迷路\n" + "\n".join(ROWS),
        "Rooms\n" + "\n".join(ROWS) + "\nend",
        *("\n".join(ROWS).replace("#", wall) for wall in "Xx*█"),
        f"rows = {list(ROWS)}",
        json.dumps({"maze": ROWS}, indent=2),
        *("\n".join(separator.join(row) for row in ROWS) for separator in [",", ";", "\t", " ", " , "]),
        "Maze;;;;\n;;;;\n" + "\n".join(";".join(row) + ";" for row in ROWS),
    ],
)
def test_read_maze_accepts_waypoint_forms(read, text):
    assert read(text).rows == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "0,2.5,10\n3,5,0\n",
        "\ufeff0,2.5,10\r\n3,5,0\r\n",
        "0;2,5;10\n3;5;0",
        "0\t2,5\t10\n3\t5\t0",
        '0,"2,5",10\n3,5,0',
        "Maze 2\n0 2,5 10\n3 5 0",
        "0  2.5 10\n3  5   0",
        " 0 , -2.5 , \u221210 \n\n-3,-5,-0\n,,\n",
        "White,2.5,BLACK\ngreen,Red,white",
        "white,-2.5,black\ngreen,red,white",
        "Costs of maze 2,,\n,,\n0,2.5,10\n3,5,0",
        "Field map, first draft\n0;2,5;10\n3;5;0",
        ",0,2.5,1e1,\n,3,5,0,",
        "0,000;2,500;10,000\n3,000;5,000;0,000",
    ],
)
def test_read_maze_accepts_cost_forms(read, text):
    assert read(text).costs.tolist() == COSTS


@pytest.mark.parametrize(
    ("text", "shape"), [("  S1G", (1, 3)), ("S\n1\nG", (3, 1)), ("1,2,3", (1, 3)), ("0\n5\n12", (3, 1))]
)
def test_read_maze_accepts_single_row_or_column(read, text, shape):
    assert read(text).shape == shape


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no maze"),
        ("S..\n..\n..G", "row 2 has 2 cells, but row 1 has 3"),
        ("...\n..G", r"no start \(S\)"),
        ("S..\n...", "no goal"),
        ("A title\n\nS.S\n..G", r"row 3, column 3: a second start \(S\); the first is at row 3, column 1"),
        ("S.1\n3.G", "no waypoint 2, though waypoint 3 is at row 2, column 1"),
        ("S.x\n..G", "row 1, column 3: found 'x'"),
        ("S...\n.,.G", "row 2, column 2: found ','"),
        ("S#G", "row 1, column 3: the goal cannot be reached"),
        ("S#1\nG##", "row 1, column 3: the waypoint 1 cannot be reached"),
        ("S. .\n...G", "row 1, column 3: found a blank"),
        (
            "white red blue green\ngreen white black red\nred blue white red\nred blu gren",
            "row 4, column 2: found 'blu'",
        ),
        ("S....\n.#.#.\n....G\nTWXTW", "row 4, column 1: found 'T'"),
        ("S,5,2\n3,1,4\n7,6,G", "ambiguous: if they are costs, .* if they are waypoints"),
        ("3 2\n0 5\n2 3\n5 0", "row 1 is ambiguous: if it is the size, .* if it is costs"),
        ("10\n20\n30\n10", "ambiguous: if each line is one cost, write 10 as 10.0; .* commas"),
        ("0,2,3,4\n3,5,0,1\nfive,two,ten", "row 3, column 1: found 'five'"),
        ("#####\n#S   #\n#  G#\n#####", "row 2 has 6 cells"),
        ("100\n250\n300", "ambiguous"),
        ("0,2,3\n3,5,2\n5,2,0\n8,9,5", "the last row is ambiguous: if it is totals"),
        ("0,2,3,5\n3,5,2,10\n5,2,0,7", "the last column is ambiguous"),
        ("SFFF\nFHFH\nFFFH\nHFFG", "row 1, column 2: .* FrozenLake"),
        ('desc = ["SFF", "FHF", "FFG"]', "FrozenLake"),
        ("+--+--+\n|S |G |\n+--+--+", r"\+--\+ stand between the cells"),
        ("S#.\n.X.\n..G", "row 2, column 2: found 'X'"),
        (str(np.ones((40, 40))), "omitted cells"),
        ("[[0, 2],\n ...,\n [3, 0]]", "row 2, column 1"),
        ("[[0, 2], [], [3, 0]]", "row 2, column 1"),
        ("[[0, 2], [3, 5], [5]]", "row 3 has 1 cells"),
        ("oooo\nS..G", "row 1, column 1: found 'o'"),  # mistyped first rows are not titles
        (".abc\nS..G", "row 1, column 2: found 'a'"),
        ("..x\nS..G\n....", "row 1, column 3"),
        ("0,blu,3\n3,5,0", "row 1, column 2: found 'blu', not a number or"),
        ("whte,blu,grn\n3,5,0", "row 1, column 1"),
        ("0 2 x\n3,5,0\n3,5,0", "row 1"),
        ("0 NA NA\n1 2 3\n4 5 0", "row 1, column 2"),
        ("white grey\nred red", "row 1, column 2"),
        ("0,1,2,3,4,5\n0,5,3,2,3,0", "row 1 is ambiguous"),
        ("0, 1,250\n2, 1,500", "both between cells and inside numbers"),
        ("0,1,1,1,1e308,0", "too extreme"),
        ("0,2\n3,5,0", "row 2 has 3 cells, but row 1 has 2"),
        ("0,,3\n3,5,0", "row 1, column 2: found a blank"),
        ("0,2,3\n3,nan,0", "row 2, column 2"),
        ("0,2,3\n3,-5,0", "row 1, column 2 is positive and row 2, column 2 is negative"),
        ("0;1,250\n3;0", "row 1, column 2: '1,250' may mark thousands; write 1250 or 1,2500"),
        ("0;1.250\n3,5;0", "thousands"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "no maze as text, CSV or .xlsx"),
        (b"PK\3\4 and then nothing", "not a valid .xlsx workbook"),
        ("NA NA\n0 2 3\n3 5 0", "row 1, column 1: found 'NA'"),
        ("0,2,3\n3,5,0\nn/a,n/a", "row 3, column 1: found 'n/a'"),
        ("NA,NA\nS,.,.\n.,.,G", "row 1, column 1: found 'NA'"),
        ("white.blue.red\nred,red,red\nred,red,white", "row 1, column 1: found 'white.blue.red'"),
        ("0100\n010\n0001", "row 2 has 3 cells, but row 1 has 4"),
        ("116\n13\n213", "row 2 has 2 cells"),
        ("01O0\n0101\n0001", "row 1, column 3: found 'O'"),
        ("01O\n0101\n0001", "row 1, column 3: found 'O'"),
        ("1,2,3\n0,5,3\n2,2,0", "row 1 is ambiguous: if it is labels, .* write its 1 as 1.0"),
        ("1,0,5\n2,5,3\n3,2,0", "column 1 is ambiguous"),
        ("0,1\nwhite,red\nred,white", "row 1 is ambiguous"),
        ("V1,V2,V3\n1,0,5\n2,5,3\n3,2,0", "column 1 is ambiguous"),
        ("1,2,3\nS,.,G", "row 1 is ambiguous: .* put a wall of # along that edge"),
        ("A,B,C\n0,5,3\n2,2,0", "row 1, column 1: found 'A'"),
        (",2,3\n5,2,3\n3,2,", "row 1, column 1: found a blank"),
        ("5,2,3\n5,2,\n3,2,5", "row 2 has 2 cells, but row 1 has 3; none may be blank"),
        ("5,2,3\n,,\n3,2,5", "row 2: its blanks may be floor"),
        ("5\t\t\n\t\t3", "blank"),
        ("S,,#\n,,\n#,,G", "row 1, column 2: found a blank"),
        ("S  \n   \n  G", "its blanks may be floor"),
        ("0\t1\xa0250\n2\xa0500\t0", "row 1: commas or spaces seem to stand both"),
        ("Stage 1\n1 5\n2 3", "column 1"),
        ("0,2,3\n3,5,0,the goal", "row 2, column 4: found 'the goal'"),
        ("0,2,3\n3,5,0\nTotal,7,3", "row 3, column 1: found 'Total'"),
        ("First maze\n0,2\n3,0\nSecond maze\n0,5\n3,0", "row 4, column 1: found 'Second maze'"),
        ("0 2 3\n3 5 0\n4 4 0 <- the goal is here", "row 3, column 4: found '<-'.* remark"),
        ("023 start\n350\n440", "row 1, column 4: found 'start'.* remark"),
        ("023\n350\n440 goal", "row 3, column 4: found 'goal'.* remark"),
        ("..#. top row\nS...\n...G", "row 1, column 5: found 'top row'.* remark"),
        ("S..# <- start\n....\n...G", "row 1, column 5: found '<- start'.* remark"),
        ("S...\n...G\n..# a short row", "row 3, .* remark"),
        ("5 is the start\n3\n0", "row 1, .* remark"),
        ("# 5 3\n3 5 0\n4 4 0", "row 1, column 1: found '#'"),  # a wall, perhaps, and so no comment
        ("#REF!,2,3\n3,5,0\n4,4,0", "row 1, column 1: found '#REF!'"),
        ("12345\nS....\n....G", "row 1 is ambiguous"),
        ("S....\n....G\n12345", "row 3 is ambiguous"),
        ("01234\n02350\n35200", "row 1 is ambiguous: .* commas between"),
        ("000000000011\n012345678901\n023500235002\n352003520035", "row 2 is ambiguous"),
        ("1S..\n2...\n3..G", "column 1 is ambiguous"),
        ("0,2\n3,5\n5,0\n\nwhite,0\nblue,2", "from row 5 .* legend"),
        ("0,white\n\nwhite,blue\nblue,white", "from row 1 .* legend"),
        ("red,red,red\nred,red,white\n,,\nwhite,0,\nred,5,", "from row 4 .* legend"),
        ("0,2,3\n3,5,0\n2,2,0\n\nwhite,blue,red\n0,2,5", "from row 5 .* legend"),
        ("0,2\n3,0\n\n5,5\n5,0", "from row 4 .* second maze"),
        ("02\n\n30\n\n\n\n55\n\n50", "from row 7 .* second maze"),
        ("0,1\n0,2\n3,5\n2,5", "row 1 is ambiguous"),
        pytest.param("1\n" * 1_900_000, "too large", id="many lines"),
        pytest.param(("0," * 400 + "\n") * 400, "limit is 100,000 cells", id="many cells"),
        pytest.param("." * 5_000_000, "too large", id="many bytes"),
    ],
)
def test_read_maze_reports_cause_in_one_line(read, text, message):
    with pytest.raises(ValueError, match=message) as error:
        read(text)
    assert "\n" not in str(error.value) and "delete" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "costs"),
    [
        ("0100\n0101\n0001\n1100", [[0, 1, 0, 0], [0, 1, 0, 1], [0, 0, 0, 1], [1, 1, 0, 0]]),
        ("Maze\n0100\n0101", [[0, 1, 0, 0], [0, 1, 0, 1]]),
        ("234\n567", [[2, 3, 4], [5, 6, 7]]),
        ("01\n10\n01", [[0, 1], [1, 0], [0, 1]]),
        ("0,1\n1,0", [[0, 1], [1, 0]]),
        ("2,3\n3,5\n5,0", [[2, 3], [3, 5], [5, 0]]),
        ("2.0,3,4\n0,5,3", [[2, 3, 4], [0, 5, 3]]),
        ("3 x 3 maze\n0 2 3\n3 5 0\nthe goal costs 0", [[0, 2, 3], [3, 5, 0]]),
        ("Maze 2027\n023\n350", [[0, 2, 3], [3, 5, 0]]),
        ("[[0, 1, 2], [1, 5, 0]]", [[0, 1, 2], [1, 5, 0]]),  # a list has no labels
        ("2 2\n[[0 2]\n [3 0]]", [[0, 2], [3, 0]]),
        ("[\n  [0, 2],  # start\n  # [5, 5],\n  [3, 0],\n]", [[0, 2], [3, 0]]),
        ("| | |\n|-|-|\n|0|2|\n|3|0|", [[0, 2], [3, 0]]),
        ("# 3 2\n0 5\n2 3\n5 0", [[0, 5], [2, 3], [5, 0]]),
        ("3.0 2\n0 5\n2 3\n5 0", [[3, 2], [0, 5], [2, 3], [5, 0]]),
        ("| a | b |\n|---|---|\n| 0 | 2 |\n| 3 | 0 |", [[0, 2], [3, 0]]),
        ("Costs [m]\n0,2,3\n3,5,0\n[1] Our second draft of it", [[0, 2, 3], [3, 5, 0]]),
        ("10.0\n20\n30", [[10], [20], [30]]),
        ("white，blue，red\nred,red,white", [[0, 2, 5], [5, 5, 0]]),
        ("7,2,3\n,,\n4,5,6", [[7, 2, 3], [4, 5, 6]]),
        ("1,2\n3,4", [[1, 2], [3, 4]]),
        ("1.0,2,3\n0,5,3", [[1, 2, 3], [0, 5, 3]]),  # as the message advises
        (",0,1,2\n0,1,2,3\n1,2,5,0", [[1, 2, 3], [2, 5, 0]]),  # only one set of labels goes
        (",a,b\nx,0,2\ny,3,0", [[0, 2], [3, 0]]),
        ("row,1,2\n1,0,2\n2,3,0", [[0, 2], [3, 0]]),
        ("0,\xa02\n3,\xa00".encode("cp1252"), [[0, 2], [3, 0]]),
    ],
)
def test_read_maze_resolves_unambiguous_costs(read, text, costs):
    assert read(text).costs.tolist() == costs


def test_packed_digits_give_known_optimal_cost(read):
    assert rl.optimal_cost(read("116\n138\n213").task()) == 1 + 2 + 1 + 3


def build_workbook(rows, **cells):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for coordinate, value in cells.items():
        book.active[coordinate] = value
    book.save(file)
    return file.getvalue()


def test_read_maze_uses_active_sheet_and_rejects_blank_row(read):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes"])
    book.active = book.create_sheet()
    book.active.append([0, 1.125, "red"])
    book.save(file)
    assert read(file.getvalue()).costs.tolist() == [[0, 1.125, 5]]
    with pytest.raises(ValueError, match="row 2: its blanks may be floor"):
        read(build_workbook([[2, 3], [], [5, 2]]))


def test_read_maze_rejects_oversized_workbook_before_loading(read, monkeypatch):
    large = build_workbook([[f"{row} " + "x" * 30_000] for row in range(450)])
    monkeypatch.setattr("rlsupport.tasks.maze_io.text.load_workbook", pytest.fail)
    with pytest.raises(ValueError, match="too large"):
        read(large)


def test_read_maze_rejects_wide_sparse_workbook(read):
    with pytest.raises(ValueError, match="too large"):
        read(build_workbook([], **{f"XFD{row}": 1 for row in range(1, 400)}))


def format_table(rows, separator=",", **options):
    csv.writer(file := io.StringIO(), delimiter=separator, **options).writerows(rows)
    return file.getvalue()


def format_as_r(rows, corner, separator):
    names = [f"V{j + 1}" for j in range(len(rows[0]))]
    body = [[str(i), *row] for i, row in enumerate(rows, 1)]
    return format_table([corner + names, *body], separator, quoting=csv.QUOTE_NONNUMERIC)


def to_full_width(text):
    return "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else "\u3000" if c == " " else c for c in text)


def add_title(title, rows, note="Drawn for the second class of the week on Monday"):
    pad = [""] * (len(rows[0]) - 1)
    return [[title, *pad], ["", *pad], *rows, [note, *pad]]


def format_markdown(rows):
    header, *body = ("| " + " | ".join(map(str, row)) + " |" for row in rows)
    return "\n".join([header, "|:--" * len(rows[0]) + "|", *body])


FORMS = {
    "commas": format_table,
    "tabs": lambda rows: format_table(rows, "\t"),
    "aligned": lambda rows: "\n".join("".join(f"{cell:>7}" for cell in row) for row in rows),
    "decimal commas": lambda rows: format_table(
        [[c if isinstance(c, str) else f"{c}".replace(".", ",") for c in r] for r in rows], ";"
    ),
    "Python list": lambda rows: f"maze = {rows}",
    "list by lines": lambda rows: "maze = np.array([\n" + "".join(f"    {row},\n" for row in rows) + "], dtype=object)",
    "printed rows": lambda rows: "\n".join(map(str, rows)),
    "JSON": lambda rows: json.dumps(rows, indent=1),
    "NumPy str": lambda rows: str(np.array(rows)),
    "NumPy repr": lambda rows: repr(np.array(rows)),
    "Markdown": format_markdown,
    "Markdown, labelled": lambda rows: format_markdown(
        [["", *range(len(rows[0]))], *([i, *row] for i, row in enumerate(rows))]
    ),
    "quoted": lambda rows: format_table(rows, quoting=csv.QUOTE_ALL),
    "margins": lambda rows: format_table([["", "", *row, ""] for row in [[""] * len(rows[0]), *rows]]),
    "pandas": lambda rows: pd.DataFrame(rows).to_csv(),
    "pandas, printed": lambda rows: pd.DataFrame(rows).to_string(),
    "pandas, to Excel": lambda rows: (pd.DataFrame(rows).to_excel(file := io.BytesIO()), file.getvalue())[1],
    "R write.csv": lambda rows: format_as_r(rows, [""], ","),
    "R write.table": lambda rows: format_as_r(rows, [], " "),
    "R without row names": lambda rows: format_table([[f"V{j + 1}" for j in range(len(rows[0]))], *rows]),
    "full width": lambda rows: to_full_width(format_table(rows)),
    "full width, Shift-JIS": lambda rows: to_full_width(format_table(rows, " ")).encode("cp932"),
    "Shift-JIS": lambda rows: format_table(add_title("迷路①", rows, "メモ")).encode("cp932"),
    "cp1252": lambda rows: format_table(add_title("Coûts d’été", rows, "Größe"), ";").encode("cp1252"),
    "Unicode text": lambda rows: format_table(add_title("迷路", rows), "\t").encode("utf-16"),
    "xlsx": lambda rows: build_workbook(add_title("Maze 2", rows)),
}


@pytest.mark.parametrize("form", FORMS)
def test_random_mazes_round_trip(read, form):
    rng, colours = np.random.default_rng(0), {0: "white", 2: "Blue", 3: "green", 5: "RED", 10: "black"}
    for seed in range(6):
        shape = tuple(rng.integers(2, 14, size=2).tolist())
        colour_costs, real_costs = (
            rl.CostMaze.random(seed, shape).costs.astype(int),
            rng.lognormal(0, 2, shape).round(2),
        )
        assert np.array_equal(
            read(FORMS[form]([[colours[c] for c in row] for row in colour_costs])).costs, colour_costs
        )
        for costs in colour_costs, -colour_costs, real_costs:
            assert np.array_equal(read(FORMS[form](costs.tolist())).costs, abs(costs))
        maze = rl.WaypointMaze.random(seed, waypoints=seed % 3, size=6 + 2 * seed)
        assert read(FORMS[form]([list(row) for row in maze.rows])) == maze


@pytest.mark.parametrize("write", [str, to_full_width, lambda text: f"迷路\n{text}\nS is the start".encode("cp932")])
def test_random_packed_mazes_round_trip(read, write):
    rng = np.random.default_rng(0)
    for seed in range(30):
        digits, maze = rng.integers(seed % 2, 10, size=rng.integers([2, 5], 9)), rl.WaypointMaze.random(seed)
        assert np.array_equal(read(write("\n".join("".join(map(str, row)) for row in digits))).costs, digits)
        assert read(write("\n".join(maze.rows))) == maze


@pytest.mark.parametrize("shape", [(2, 3), (3, 2), (3, 3), (2, 40), (40, 2), (30, 30)])
def test_read_maze_rejects_one_sided_labels_that_may_be_cells(read, shape):
    costs, floor = pd.DataFrame(rl.CostMaze.random(0, shape).costs), np.full(shape, ".")
    floor[0, 0], floor[-1, -1] = "S", "G"
    for option, position in ("index", "row 1"), ("header", "column 1"):
        with pytest.raises(ValueError, match=f"{position} is ambiguous"):
            read(costs.to_csv(**{option: False}))
        assert read(pd.DataFrame(floor).to_csv(**{option: False})).shape == shape


def test_read_maze_recognizes_labels_of_slice(read):
    part = pd.DataFrame(rl.CostMaze.random(0).costs.astype(int)).iloc[2:5, 12:15]
    assert np.array_equal(read(part.to_csv()).costs, part)
    with pytest.raises(ValueError, match="column 1 is ambiguous: .* write its 2 as 2.0"):
        read(part.to_csv(header=False))
    with pytest.raises(ValueError, match="row 1 is ambiguous"):
        read(part.to_csv(index=False))


@pytest.mark.parametrize(
    "remark", ["{} start", "{} <- the goal is in this row", "top row: {}", "{}←ゴール", "{} # edge"]
)
@pytest.mark.parametrize("separator", ["", " ", ",", "\t"])
def test_read_maze_rejects_row_with_remark(read, remark, separator):
    for grid in ["02", "35", "40"], ["02350", "35200", "44020"], ["..", "SG", "#."], ["..#..", "S.1.G", "#####"]:
        for i in 0, 2:
            lines = [separator.join(row) for row in grid]
            lines[i] = remark.format(lines[i])
            with pytest.raises(ValueError, match=f"row {i + 1}, .* remark"):
                read("\n".join(lines))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("01234\nS..#.\n.1.#.\n2...G", ROWS),
        ("12345\nS..#.\n.1.#.\n2...G\n12345", ROWS),
        (" 12345\n1S..#.\n2.1.#.\n32...G", ROWS),
        ("12345678901\nS.........G", ("S.........G",)),
        ("###\n123\nS.G", ("###", "123", "S.G")),  # as the message advises
    ],
)
def test_read_maze_drops_ruler_that_cannot_be_waypoints(read, text, rows):
    assert read(text).rows == rows


def test_read_maze_ignores_empty_lines(read):
    for shape in (7, 3), (6, 6):
        costs = rl.CostMaze.random(0, shape).costs
        lines = format_table(costs.tolist()).splitlines()
        with_empty_line = ["\n".join([*lines[:i], "", *lines[i:]]) for i in range(len(lines))]
        for text in "\n\n".join(lines), *with_empty_line:
            assert np.array_equal(read(text).costs, costs)


def test_read_maze_requires_saved_formula_values(read):
    for cells, position in (
        ({"C1": "=A1", "C2": "=A2"}, "row 1, column 3"),
        ({"A3": "=A1", "B3": "=B1"}, "row 3, column 1"),
    ):
        with pytest.raises(ValueError, match=f"{position}: a formula has no saved value"):
            read(build_workbook([[0, 2], [3, 0]], **cells))
    unsaved = ZipFile(io.BytesIO(build_workbook([[0, 2, '=""'], [3, "=B1+3"]])))
    with ZipFile(file := io.BytesIO(), "w") as saved:  # with the values that Excel would add
        for name in unsaved.namelist():
            part = re.sub(rb"B1\+3</f><v ?(/>|></v>)", b"B1+3</f><v>5</v>", unsaved.read(name))
            saved.writestr(name, part.replace(b'r="C1"', b'r="C1" t="str"'))
    assert read(file.getvalue()).costs.tolist() == [[0, 2], [3, 5]]


@pytest.mark.parametrize(
    "header", ["my maze", "maze 2", "a,b,c", "two lines\n\nof title", "3 by 3, first draft", "4 {}"]
)
@pytest.mark.parametrize("delimiter", [" ", ","])
def test_read_maze_ignores_savetxt_header_and_footer(read, header, delimiter):
    for width in range(1, 7):
        costs = rl.CostMaze.random(1, (4, width)).costs + 0.5
        np.savetxt(file := io.StringIO(), costs, delimiter=delimiter, header=header.format(width), footer="the end")
        assert np.array_equal(read(file.getvalue()).costs, costs)


@pytest.mark.parametrize("wall", "#X*█")
def test_read_maze_accepts_spaces_as_floor_inside_walls(read, wall):
    assert read("#####\n#S  #\n# # G\n#####".replace("#", wall)).rows == ("#####", "#S..#", "#.#.G", "#####")


def test_read_maze_names_date_and_chart_sheet(read):
    with pytest.raises(ValueError, match="row 2, .* holds a date"):
        read(build_workbook([[0, 2, 3], [3, date(2027, 1, 2), 5], [2, 2, 0]]))
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active = book.create_chartsheet()
    book.active.add_chart(BarChart())
    book.save(file)
    with pytest.raises(ValueError, match="chart sheet"):
        read(file.getvalue())


def generate_grid(rng):
    """Return the cells of a random maze as strings, and their value as `get_cells` gives it."""
    shape, kind = tuple(rng.integers(3, 9, size=2)), rng.integers(3)
    if kind == 0:
        grid = rng.choice([".", ".", ".", "#"], shape)
        grid[1] = ["S", *"." * (shape[1] - 2), "G"]  # so that a maze without its first or last row would be valid
        return grid.tolist(), ["".join(row) for row in grid]
    indices = rng.integers(5, size=shape)
    costs = np.array([0, 2, 3, 5, 10] if kind == 1 else rng.choice(10, 5))[indices]
    names = np.array(["white", "blue", "green", "red", "black"])[indices] if kind == 1 else costs.astype(str)
    return names.tolist(), costs.tolist()


def get_cells(maze):
    return list(maze.rows) if isinstance(maze, rl.WaypointMaze) else maze.costs.tolist()


def mistype_row(row, rng):
    """Corrupt from one to all of the cells, and perhaps drop or repeat one."""
    row = list(row)
    for j in rng.permutation(len(row))[: rng.integers(1, len(row) + 1)]:
        k = rng.integers(len(row[j]))
        row[j] = row[j][:k] + row[j][k + 1 :] if len(row[j]) > 1 else str(rng.choice([*"TWXO?"]))
    lengths = [row] if all(cell in "TWXO?" for cell in row) else [row, row[:-1], [*row, row[0]]]
    return lengths[rng.integers(len(lengths))]


@pytest.mark.parametrize("form", ["packed", "commas", "tabs", "aligned", "Python list", "NumPy str", "Markdown"])
def test_mistyped_first_or_last_row_is_never_dropped(read, form):
    rng, format_rows = np.random.default_rng(0), FORMS.get(form, lambda rows: "\n".join(map("".join, rows)))
    for _ in range(150):
        grid, expected = generate_grid(rng)
        if form == "packed" and len(grid[0][0]) > 1:
            continue
        try:
            assert get_cells(read(format_rows(grid))) == expected
        except ValueError as error:
            assert "ambiguous" in str(error)
        index = rng.choice([0, -1])
        grid[index] = mistype_row(grid[index], rng)
        try:
            maze = read(format_rows(grid))
        except ValueError:
            continue
        assert get_cells(maze) == [row.replace("X", "#") for row in map("".join, grid)]  # X alone may be the wall
