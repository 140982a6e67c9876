"""The list of commands, by task."""

import click

from llmaug_edge.cli import keeping, streaming, teaching, utilities

_SECTIONS = {
    "Get started": [utilities.demo, utilities.doctor, utilities.install_blocks],
    "Classify": [streaming.listen, streaming.replay, streaming.record],
    "Teach": [
        teaching.label,
        teaching.retrain,
        teaching.evaluate,
        utilities.review,
        teaching.groups,
        utilities.compare,
    ],
    "Look after a site": [
        *(keeping.status, keeping.rollback, keeping.examples, keeping.rename, keeping.forget, keeping.undo),
        *(keeping.ignore, keeping.export, keeping.import_classes),
    ],
}


class _SectionedGroup(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{each.name:<14}", each.get_short_help_str(62)) for each in commands])


@click.group(
    cls=_SectionedGroup,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="llmaug-edge")
def command_line() -> None:
    """Recognise radio signals, and teach new ones from about five examples."""
