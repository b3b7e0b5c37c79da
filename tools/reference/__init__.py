"""Writes the generated pages of docs/reference, from the models, the commands, the public names and the routes."""

from pathlib import Path

from tools.reference import commands, keys, names, routes, settings

FOLDER = Path(__file__).parents[2] / "docs" / "reference"
NOTICE = "<!-- Generated from the source by `make reference`. Do not edit. -->"


def pages() -> dict[str, str]:
    """Their text, by file name."""
    blocks = {
        "experiment-yaml.md": keys.experiment_page(),
        "clusters-yaml.md": keys.clusters_page(),
        "settings.md": settings.page(),
        "commands.md": commands.page(),
        "python.md": names.page(),
        "routes.md": routes.page(),
    }
    # MkDocs takes a page's title from its first line.
    return {name: "\n\n".join([title, NOTICE, *rest]) + "\n" for name, (title, *rest) in blocks.items()}
