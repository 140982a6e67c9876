"""The list of commands, by task."""

import click

from llmaug_edge.cli import describe, groups, lessons, research, streams, survey, upkeep, utilities

_SECTIONS = {
    "Get started": [utilities.demo, utilities.doctor, utilities.install_blocks],
    "Classify": [survey.survey, streams.listen, streams.replay, describe.describe, streams.record],
    "Teach": [
        lessons.label,
        lessons.retrain,
        lessons.confirm,
        lessons.evaluate,
        utilities.review,
        groups.groups,
    ],
    "Research": [research.embed, research.compare],
    "Look after a site": [
        *(upkeep.status, upkeep.examples, upkeep.rename, upkeep.forget, upkeep.undo, upkeep.redo),
        *(upkeep.rollback, upkeep.restore, upkeep.ignore, upkeep.export, upkeep.import_classes),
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
