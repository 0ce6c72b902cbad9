"""A balance lab's report in a terminal."""

from itertools import cycle

from rich import box
from rich.console import Console
from rich.progress_bar import ProgressBar
from rich.table import Table

from leywarden_rules.lab.experiment import Measure, Report
from leywarden_rules.text import english

_COLOURS = ("blue", "yellow", "green", "magenta", "cyan", "red")


def show(report: Report, console: Console) -> None:
    console.print(english(report.title), style="bold")
    console.print(" ".join(map(english, report.method)), style="dim")
    nothing = []
    for measure in report.measures:
        if most := _most(report, measure):
            console.print()
            console.print(_chart(report, measure, most))
        else:
            nothing.append(english(measure.label))
    console.print()
    if nothing:
        console.print(f"Always 0: {'; '.join(nothing)}.")
    for name, track in {english(series.label): english(series.track) for series in report.series}.items():
        if track:
            console.print(f"Corruption in {name} is counted as: {track}.")
    for series in report.series:
        for point in series.points:
            if point.note:
                console.print(f"No casts in {english(series.label)} at level {point.level}: {english(point.note)}")


def first_chart(report: Report) -> Table:
    return _chart(report, report.measures[0], _most(report, report.measures[0]) or 1)


def _most(report: Report, measure: Measure) -> float:
    return max(point.values[measure.key] for series in report.series for point in series.points)


def _chart(report: Report, measure: Measure, most: float) -> Table:
    """A row for each level, and a bar for each series. All bars share one scale."""
    chart = Table(title=english(measure.label), title_justify="left", title_style="bold", box=box.SIMPLE_HEAD)
    chart.expand, chart.show_edge, chart.pad_edge = True, False, False
    chart.add_column("Level", justify="right")
    colours = [colour for _, colour in zip(report.series, cycle(_COLOURS))]
    for series, colour in zip(report.series, colours, strict=True):
        chart.add_column(english(series.label), header_style=colour, ratio=1, overflow="fold")
    for points in zip(*(series.points for series in report.series), strict=True):
        values = (point.values[measure.key] for point in points)
        bars = (_bar(measure, value, most, colour) for value, colour in zip(values, colours, strict=True))
        chart.add_row(str(points[0].level), *bars)
    return chart


def _bar(measure: Measure, value: float, most: float, colour: str) -> Table:
    figure = f"{value:.1%}" if measure.share else f"{value:.{1 if most >= 10 else 2}f}"
    cell = Table.grid(expand=True, padding=(0, 1))
    cell.add_column(justify="right", width=6 if measure.share or most >= 1000 else 5, no_wrap=True)
    cell.add_column(ratio=1)
    cell.add_row(figure, ProgressBar(most, value, complete_style=colour, finished_style=colour))
    return cell
