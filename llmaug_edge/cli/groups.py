"""The review pool on the command line."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from llmaug_edge.cli import options as shared
from llmaug_edge.cli.reports import RETRAIN_HINT, Report, short_time, show, table
from llmaug_edge.core.errors import InputError
from llmaug_edge.core.packet import short_code
from llmaug_edge.core.units import format_hz
from llmaug_edge.core.wording import counted

if TYPE_CHECKING:
    from llmaug_edge import Site

_MEMBER_COLUMNS = (
    *("id", "source", "sample_start", "freq_lower_hz", "freq_upper_hz"),
    *("duration_s", "snr_db", "modulation", "code"),
)


def _groups_text(groups: list[Report], scrap_count: int) -> Iterator[str]:
    yield from table(
        [
            {key: group[key] for key in ("group", "label", "heard", "kept", "modulation")}
            | {
                "frequency": format_hz(round(group["freq_hz"], -2), 7),
                "width": format_hz(group["bandwidth_hz"], 3),
                "length": f"{group['duration_s'] * 1e3:.1f} ms",
                "SNR": f"{group['snr_db']} dB",
                "code": group["code"] and short_code(group["code"]),
                "last_heard": short_time(group["last_heard"]),
            }
            for group in groups
        ]
    )
    if scrap_count:
        yield f"And {counted(scrap_count, 'scrap')}, faint or seldom heard; `llmaug-edge groups --scraps` lists all."
    if groups:
        yield f"Name one by its number, as in `llmaug-edge groups {groups[0]['group']} --as NAME`."
    else:
        yield "Nothing is waiting. Signals gather here during `listen` and `replay --collect`."


@click.command()
@click.argument("group", type=shared.NUMBER, required=False)
@click.option("--as", "name", metavar="NAME", help="Add the group's signals as examples of this class.")
@click.option(
    "--leave-out", type=shared.NUMBER, metavar="ID", multiple=True, help="A stray, which stays in the pool; repeatable."
)
@shared.unit_or_distinct
@click.option("--ignore", is_flag=True, help="Stop reporting unknown signals of the group's kind.")
@click.option("--scraps", is_flag=True, help="Also list the groups that are faint or seldom heard.")
@shared.site
def groups(
    site: Site,
    group: int | None,
    name: str | None,
    leave_out: list[int],
    unit: bool,
    distinct: bool,
    ignore: bool,
    scraps: bool,
) -> None:
    """List the collected signals by kind, or name one group."""
    if (name is not None and group is None) or (name is None and (leave_out or unit or distinct)):
        raise InputError("name a group like this: llmaug-edge groups 7 --as doorbell [--leave-out ID]")
    if ignore and (group is None or name is not None):
        raise InputError("ignore a group like this: llmaug-edge groups 7 --ignore")
    if group is None:
        every = site.groups()
        listed = [each for each in every if scraps or not each["scrap"]]
        show(site.settings.format, listed, lambda _: _groups_text(listed, len(every) - len(listed)))
    elif ignore:
        show(site.settings.format, site.ignore_group(group))
    elif name is None:
        show(site.settings.format, [{key: member.get(key) for key in _MEMBER_COLUMNS} for member in site.group(group)])
    else:
        report = site.name_group(group, name, leave_out=leave_out, unit=unit, distinct=distinct)
        show(site.settings.format, report, lambda _: [report["done"], RETRAIN_HINT])
