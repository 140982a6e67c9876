"""The command line."""

import gc
import logging
import os
import sys

import click

from llmaug_edge.core.errors import LlmaugError
from llmaug_edge.core.names import printable


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        return prefix + printable(record.getMessage())


def _set_up_output() -> logging.Logger:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    log = logging.getLogger("llmaug_edge")
    log.handlers[:] = [handler]
    log.setLevel(logging.INFO)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    return log


def main() -> None:
    # The matrices are small: BLAS threads would only spin on the core that the radio needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Events come in thousands and make no cycles, so looking for those every 700 objects is wasted time.
    gc.set_threshold(200_000)
    from llmaug_edge.cli.commands import command_line

    log, status = _set_up_output(), 1
    try:
        status = command_line(prog_name="llmaug-edge", standalone_mode=False) or 0
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = 2
    except click.UsageError as error:
        log.error(
            "%s See `%s --help`.",
            " ".join(error.format_message().split()),
            error.ctx.command_path if error.ctx else "llmaug-edge",
        )
        status = 2
    except click.Abort, KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        pass
    except LlmaugError as error:
        log.error("%s", error)
    except OSError as error:
        log.error(
            "%s%s; check the path, its permissions and the free space",
            error.strerror or error,
            f": {error.filename}" if error.filename else "",
        )
    try:
        sys.stdout.flush()
    except OSError:  # It has been dealt with above; Python would report it again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # Or Python would search all that is left for cycles, on its way out.
    sys.exit(status)
