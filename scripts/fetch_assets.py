"""Download the assets that project.yml lists under the given directories.

Usage: python scripts/fetch_assets.py DIRECTORY...

`spacy project assets` can't select assets by workflow. A directory that already holds files is
used as it is, so a local copy or another collection can replace a download.
"""

import shutil
import sys
from pathlib import Path

from weasel.util import download_file, get_checksum, load_project_config


def fetch_directory(directory, assets):
    """Download and verify the assets under `directory`, which appears only once it is complete."""
    if directory.is_dir() and any(directory.iterdir()):
        print(f"Using the files in {directory}")
        return
    selected = [asset for asset in assets if Path(asset["dest"]).is_relative_to(directory)]
    if not selected:
        sys.exit(f"Error: project.yml lists no asset under {directory}.")
    staging_directory = directory.with_name(f".partial-{directory.name}")
    for asset in selected:
        path = staging_directory / Path(asset["dest"]).relative_to(directory)
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or get_checksum(path) != asset["checksum"]:
            print(f"Downloading {asset['url']}")
            download_file(asset["url"], path, force=True)
        if get_checksum(path) != asset["checksum"]:
            sys.exit(f"Error: the checksum of {asset['url']} is not {asset['checksum']}.")
    shutil.rmtree(directory, ignore_errors=True)
    staging_directory.rename(directory)


if __name__ == "__main__":
    project_assets = load_project_config(Path.cwd())["assets"]
    for argument in sys.argv[1:]:
        fetch_directory(Path(argument), project_assets)
