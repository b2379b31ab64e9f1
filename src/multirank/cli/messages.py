"""Errors and warnings as one line each, with no traceback."""

import os
import sys
import warnings
from typing import Any

import click


class OneLineGroup(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                # Python flushes once more as it exits, and would complain again.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                raise click.ClickException("The output was closed before all of it was written") from None
            except OSError as error:
                cause = f"{error.filename}: {error.strerror}" if error.filename else error
                raise click.ClickException(_one_line(cause)) from None
            except ValueError as error:
                raise click.ClickException(_one_line(error)) from None
            except MemoryError:
                raise click.ClickException("Out of memory; try fewer rows or columns") from None
            except KeyboardInterrupt:
                click.echo("Interrupted", err=True)
                ctx.exit(130)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(f"Warning: {_one_line(message)}", err=True)


def _one_line(message: object) -> str:
    return " ".join(str(message).splitlines())
