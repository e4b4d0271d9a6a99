"""Run a module as `python -m` does, without the double quotes around any argument.

Usage: python scripts/run_module.py MODULE [ARGUMENT]...

project.yml quotes its variables, as paths may contain spaces. On Windows, `spacy project run`
passes those quotes on as part of the argument.
"""

import runpy
import sys


def strip_quotes(argument):
    is_quoted = len(argument) > 1 and argument[0] == argument[-1] == '"'
    return argument[1:-1] if is_quoted else argument


if __name__ == "__main__":
    sys.argv = [strip_quotes(argument) for argument in sys.argv[1:]]
    # `python -m` can import from the working directory.
    sys.path.append(".")
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
