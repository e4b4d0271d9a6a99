"""Write docs/reference/cli.md from the commands' own help texts."""

import inspect
import re
from pathlib import Path

from typer import Context
from typer.main import get_command

from spacy_globalner.cli.app import app

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "cli.md"
INTRODUCTION = """\
# Command line

`globalner --version` prints the version, and `globalner COMMAND --help` a command's options.
`python -m spacy_globalner` is the same program.
`scripts/generate_cli_reference.py` writes this page.

The exit status is 0 on success, 1 on an error and 2 on invalid usage. `tag` exits with 3 if it
finished but rejected some records. [Formats](formats.md) lists the files that each command takes.
"""


def format_parameter(parameter, context):
    """Return the table row for an argument or an option."""
    cells = (" ".join(cell.split()) for cell in parameter.get_help_record(context))
    signature, description = (cell.replace("|", r"\|") for cell in cells)
    return f"| `{signature}` | {description} |"


def format_command(name, command):
    """Return the section for one command: description, usage, examples and parameters."""
    help_text = inspect.cleandoc(command.help).replace("\b", "")
    description, *examples = re.split(r"Examples?:", help_text, maxsplit=1)
    arguments = [
        p.metavar or p.name.upper() for p in command.params if p.param_type_name == "argument"
    ]
    example_lines = [line.strip() for line in "".join(examples).splitlines() if line.strip()]
    return "\n".join(
        [
            f"## {name}\n",
            f"`{' '.join(['globalner', name, *arguments])} [OPTIONS]`\n",
            f"{description.strip()}\n",
            *(["```bash", *example_lines, "```\n"] if example_lines else []),
            "| Parameter | Description |\n|---|---|",
            *(format_parameter(parameter, Context(command)) for parameter in command.params),
            "",
        ]
    )


if __name__ == "__main__":
    sections = [format_command(*item) for item in get_command(app).commands.items()]
    PAGE.write_text("\n".join([INTRODUCTION, *sections]), encoding="utf-8")
