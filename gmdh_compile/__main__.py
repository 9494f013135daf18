"""`python -m gmdh_compile` is the command line."""

from gmdh_compile.cli import main

main()
