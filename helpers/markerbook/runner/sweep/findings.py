"""Which of a sweep's results a reader is shown, and its main result in words."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from markerbook.report.text import counted, listing, literal, number
from markerbook.runner.sweep.table import ResultColumn, as_label, describe, is_number, results_of
from markerbook.runner.sweep_store import OK, Sweep

MOST_LEVELS_IN_WORDS, MOST_UNTITLED = 8, 4
LIMITS = ("_low", "_high")


def shown_results(sweep: Sweep) -> tuple[list[ResultColumn], list[ResultColumn]]:
    """The main results, and the others. Once a notebook gives titles, the untitled are left out."""
    results = results_of(sweep)
    recorded = {result.title: result for result in results if not result.in_ledger}
    ledger = [result for result in results if result.in_ledger]
    given = {k: v for run in sweep.in_order(OK) for k, v in run.results.titles.items()}
    # The entries of a recorded mapping share its title.
    titles = {
        name: title + name.removeprefix(key).replace(".", ": ", 1)
        for key, title in given.items()
        for name in recorded
        if name.partition(".")[0] == key
    }
    shown = []
    for name in titles or recorded:
        result = recorded[name]
        # Counts can agree by chance; fractions in every run cannot.
        is_fractional = any(is_number(value) and value % 1 for value in result.values.values())
        if twin := next((r for r in ledger if is_fractional and r.values == result.values), None):
            ledger.remove(twin)
            result = replace(twin, title=f"{twin.title} ({name})")
        ends = [recorded[name + end].values for end in LIMITS if name + end in recorded]
        limits = {run: [end.get(run) for end in ends] for run in result.values if len(ends) == 2}
        shown.append(replace(result, title=titles.get(name, result.title), limits=limits))
    if titles:
        return shown, ledger
    main = [result for result in shown + ledger if is_plotted(result)][:MOST_UNTITLED]
    return main, [result for result in shown + ledger if result not in main]


def findings(sweep: Sweep, main: list[ResultColumn]) -> Iterator[str]:
    """Lines of Markdown: the first main number by setting, and the first main word."""
    numbers = [result for result in main if any(map(is_number, result.values.values()))]
    for result in numbers[:1]:
        yield from _by_setting(sweep, result)
    for result in [result for result in main if result not in numbers][:1]:
        counts = Counter(value for value in result.values.values() if value is not None)
        tally = [f"“{literal(word)}” in {counted(n, 'run')}" for word, n in counts.most_common(5)]
        yield f"**{literal(result.title)}**: {listing(tally)}."
    if (n_runs := len(sweep.in_order(OK))) > 1:
        yield (
            f"The best of {n_runs:,} settings flatters, because it is picked on the same data "
            "that score it. Report the range, or the setting that you fixed beforehand."
        )


def is_plotted(result: ResultColumn) -> bool:
    return len({value for value in result.values.values() if is_number(value)}) > 1


def _by_setting(sweep: Sweep, result: ResultColumn) -> Iterator[str]:
    runs = [run for run in sweep.in_order(OK) if is_number(result.values.get(run.name))]
    found = [(result.values[run.name], sweep.settings_of(run)) for run in runs]
    title, swept = f"**{literal(result.title)}**", sweep.swept
    published = "".join(
        f" Published: {literal(p)}." for p in dict.fromkeys(result.published.values())
    )
    if not is_plotted(result):
        yield f"{title} is {number(found[0][0])} in {counted(len(runs), 'run')}.{published}"
        return
    low, high = (
        f"**{number(value)}** ({literal(describe(settings, swept))})"
        for value, settings in (pick(found, key=lambda each: each[0]) for pick in (min, max))
    )
    yield f"{title} ranges from {low} to {high}.{published}"
    for name in swept:
        levels = defaultdict(list)
        for value, settings in found:
            levels[as_label(settings[name])].append(value)
        means = {literal(level): fmean(values) for level, values in levels.items()}
        how = ", averaged over the other settings" * (len(swept) > 1)
        if len(means) > MOST_LEVELS_IN_WORDS:
            span = f"{number(min(means.values()))} to {number(max(means.values()))}"
            yield f"Over {len(means):,} values of *{literal(name)}*{how}: {span}."
        elif len(runs) > 2:
            each = listing(f"{number(mean)} with {level}" for level, mean in means.items())
            yield f"By *{literal(name)}*{how}: {each}."
