"""Choosing the command to run, and all that is said on standard error."""

import atexit
import copy
import difflib
import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import click

from lm.errors import InputError
from reducer.text.controls import visible

INTERRUPTED, CLOSED_PIPE, TERMINATED = 130, 141, 143  # as shells report these signals


class Command(click.Command):
    """Refuses an option that is given two values, of which click would keep the last."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        single = {each.name: each for each in self.params if isinstance(each, click.Option) and not each.multiple}
        repeatable = list(map(copy.copy, self.params))
        for each in repeatable:
            each.multiple = True
        found = click.Command(None, params=repeatable).make_parser(ctx).parse_args(list(args))[0]
        for name, values in found.items():
            if name in single and len(set(values)) > 1:
                flags = single[name].opts[-1:] + single[name].secondary_opts
                raise click.UsageError(f"{' or '.join(flags)} is given more than once, and takes only one value")
        return super().parse_args(ctx, args)


class Commands(click.Group):
    """Runs its default command unless the first argument names another, and reports each error in one line."""

    command_class = Command

    def default_command(self, function: Callable[..., None]) -> click.Command:
        class Default(Command):
            format_epilog = self.format_commands

        self._default = click.command(cls=Default, context_settings=self.context_settings)(function)
        return self._default

    def main(self, *args: Any, **kwargs: Any) -> NoReturn:
        for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
            if getattr(sys, name) is None:  # closed by the caller
                setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        for stream in sys.stdout, sys.stderr:
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="surrogateescape")
        logging.getLogger("reducer").handlers = logging.getLogger("native").handlers = [_Notes()]
        logging.getLogger().addHandler(logging.NullHandler())  # or pysubs2 adds one that repeats every note
        logging.getLogger("native").setLevel(logging.INFO)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))  # so that temporary files are removed
        # Collecting among numba's many objects, during imports and again at exit, would cost a fifth of a short run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # pyarrow's own would hold on to 80 MB more
        try:
            sys.exit(super().main(*args, **{"prog_name": "reduce", **kwargs, "standalone_mode": False}))
        except click.ClickException as error:
            _fail(error.format_message(), error.exit_code)

    def make_context(self, info_name: str | None, args: list[str], parent: Any = None, **extra: Any) -> click.Context:
        if not args or args[0] not in self.commands:
            self.explain_missing(args)
            return self._default.make_context(info_name, args, parent, **extra)
        if len(args) == 1 and os.path.isfile(args[0]):
            note(f"running the command `{args[0]}`; to reduce the file of that name, write ./{args[0]}")
        return super().make_context(info_name, args, parent, **extra)

    def invoke(self, ctx: click.Context) -> None:
        try:
            if ctx.command is self._default:
                self._default.invoke(ctx)
            else:
                super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would fail too
            sys.exit(CLOSED_PIPE)
        except KeyboardInterrupt as error:
            _fail("interrupted", INTERRUPTED, error)
        except InputError as error:
            _fail(str(error), 1, error)
        except OSError as error:
            _fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error), 1, error)
        except MemoryError as error:
            _fail("out of memory", 1, error)

    def explain_missing(self, arguments: Sequence[str]) -> None:
        """Refuse a first file that does not exist and was probably meant as a command, or as the text itself."""
        if not arguments or arguments[0].startswith("-") or os.path.exists(name := arguments[0]):
            return
        if name in self.commands:
            raise click.UsageError(f"{name}: no such file; a command goes first, as in `reduce {name} [OPTIONS]`")
        if "." not in name and (close := difflib.get_close_matches(name, self.commands, n=1)):
            raise click.UsageError(f"{name}: no such file or command; did you mean `reduce {close[0]}`?")
        if len(name.split()) > 3 and not os.path.splitext(name)[1].strip("."):
            raise click.UsageError(f'{name}: no such file; to reduce a sentence, write echo "..." | reduce')


def note(message: object) -> None:
    click.echo(f"reduce: {visible(str(message))}", err=True)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def _fail(message: str, status: int, error: BaseException | None = None) -> NoReturn:
    note(" ".join("; ".join([message, *getattr(error, "__notes__", [])]).splitlines()))
    sys.exit(status)
