"""`voicebooth models`."""

from typer import Typer

app = Typer(help="List, download, convert and remove models.", no_args_is_help=True)
