import os
import pty
import subprocess
import sys
from contextlib import suppress

import click
import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from truestars.cli.terminal import render


def on_a_terminal(*words, columns=80):
    ours, theirs = pty.openpty()
    command, env = [sys.executable, *map(str, words)], os.environ | {"COLUMNS": str(columns)}
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=env):
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


def test_a_terminal_gets_a_screenful_and_a_count_of_the_rest(books):
    lines = click.unstyle(on_a_terminal("-m", "truestars", "rank", books)).splitlines()
    header, *rows, rest = lines[-22:]
    assert header.split()[:3] == ["rank", "title", "score"]
    assert [row.split()[:2] for row in rows] == [[str(n), "Simulated"] for n in range(1, 21)]
    assert "2,980 more" in rest
    assert max(map(len, [header, *rows])) <= 80


def test_top_and_where_decide_what_a_terminal_shows(books):
    words = ["-m", "truestars", "rank", books, "--top", 30, "--where", "stars_5 > 1"]
    header, *rows = click.unstyle(on_a_terminal(*words, columns=140)).splitlines()[-31:]
    assert "stars_5" in header and all("Simulated" in row for row in rows)


def test_hostile_text_is_shown_as_text():
    titles = ["[bold]Plain[/] :smile:", "\x1b[2J\x07", "two\nlines", "\u202eevil", "\x9b1m"]
    shown = render(pl.DataFrame({"title": titles}), 80).split("\n")[1:]
    assert shown == [titles[0], r"\x1b[2J\x07", r"two\nlines", r"\u202eevil", r"\x9b1m"]


@given(st.lists(st.text("a白é\n ", max_size=90), min_size=1, max_size=4), st.integers(30, 150))
def test_a_table_fits_its_window_with_the_figures_lined_up(titles, width):
    table = pl.DataFrame({"title": titles, "author": titles[::-1], "score": 4.25})
    lines = click.unstyle(render(table, width, spare=["author"])).split("\n")
    assert len(lines) == len(titles) + 1
    assert all(line.endswith("4.250") for line in lines[1:])
    assert len(set(map(cell_len, lines))) == 1 and cell_len(lines[0]) <= width


def test_progress_shows_on_long_work_and_clears_itself():
    script = """
import time
from truestars.cli.console import progress
with progress("Quick"):
    pass
with progress("Slow"):
    time.sleep(1.5)
"""
    shown = on_a_terminal("-c", script)
    assert "Slow" in shown and "Quick" not in shown and shown.endswith(" \r")
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b""
