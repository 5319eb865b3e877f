"""The style sheets and scripts that are inlined."""

from importlib import resources


def asset_text(*names: str) -> str:
    folder = resources.files(__package__) / "assets"
    return "\n".join((folder / name).read_text("ascii") for name in names)
