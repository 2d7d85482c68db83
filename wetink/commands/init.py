"""`wetink init`: an annotated config to start from."""

import os
from importlib.resources import files

import typer

from planner.config.invocation import invocation
from planner.errors import WetinkError


def init() -> None:
    """Write an annotated config, and print its path. It never overwrites one."""
    from planner.config.settings import default_config_file
    from wetink.install.files import create_private
    from wetink.install.places import Computer

    file = Computer().path_in("WETINK_CONFIG") or default_config_file()
    hint = "Set WETINK_CONFIG to another path to write a new one."
    if os.path.lexists(file):
        raise WetinkError("config_exists", f"{file} exists, and was left as it is.", hint)
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        create_private(file, files("wetink.install").joinpath("starter.toml").read_bytes())
    except OSError as error:
        message = f"{file} cannot be written: {error.strerror}."
        raise WetinkError("invalid_config", message, hint) from error
    typer.echo(file)
    check = f"{invocation(os.environ)} check"
    typer.echo(f"Written, with every example commented out. Edit it, then: {check}", err=True)
