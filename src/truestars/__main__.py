"""`python -m truestars`."""

from truestars.cli import main

main(prog_name="truestars")
