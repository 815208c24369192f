"""Times the dashboard, the commands and the Python API, and prints the table of docs/benchmarks.md.

    python -m benchmarks.everything [--baseline APP.py] [--only PART ...] [--studies NAME ...] [--keep FOLDER]

Each control's own time goes to standard error as it is taken.
"""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.everything.classroom import time_class
from benchmarks.everything.commands import FLAMELENS, command_seconds, time_commands, time_functions
from benchmarks.everything.controls import PAGES, time_pages
from benchmarks.everything.explore import time_explore
from benchmarks.everything.studies import SIZES, write_cases
from benchmarks.everything.transfer import beta_drags
from flamelens.paths import BUNDLED_STUDY
from flamelens.simulation.fuels import FUELS
from tests import serving

PARTS = ("explore", "pages", "commands", "python", "class")
STUDIES = ("bundled", *SIZES)
# The others do not depend on the study, or need a U-Net, which only the bundled one has.
STUDY_PAGES = ("Explore", "Design", "Errors", "3D", "Data")


def duration(seconds):
    return f"{1000 * seconds:.0f} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def explore_rows(browser, study, baseline):
    command, rivals = [FLAMELENS, "serve", study], {}
    if study == BUNDLED_STUDY:
        rivals["A Streamlit slider that recolours a div"] = Path(__file__).with_name("recolour.py")
        rivals |= {"Five `st.plotly_chart` maps": baseline} if baseline else {}
    yield from time_explore(browser, command, rivals)
    if study == BUNDLED_STUDY:
        for name, figure in time_explore(browser, command, {}, query="model=Transferred+U-Net"):
            yield f"{name}, with the U-Net", figure


def page_rows(browser, study, pages):
    titles = [title for title in pages if study == BUNDLED_STUDY or title in STUDY_PAGES]
    with serving.server([FLAMELENS, "serve", study], port_option="--port") as url:
        for title, cold, warm, answers in time_pages(browser, url, titles):
            yield f"{title}: opens warm; first", f"{duration(warm.total)}; {duration(cold.total)}"
            if answers:
                seconds = [answer.seconds for answer in answers]
                figures = f"{duration(median(seconds))}; {duration(max(seconds))} ({len(answers)})"
                yield f"{title}: controls, median; worst (count)", figures
        if "Transfer" in titles:
            rates = ", ".join(f"{rate:.0f}" for rate in beta_drags(browser, url))
            yield f"Transfer: frames a second in a drag ({', '.join(FUELS)})", rates


def rows(part, study, browser, options):
    with TemporaryDirectory() as scratch:
        if part == "explore":
            yield from explore_rows(browser, study, options.baseline)
        elif part == "pages":
            yield from page_rows(browser, study, options.pages)
        elif part == "class":
            yield from time_class().items() if study == BUNDLED_STUDY else ()
        else:
            timed = (time_commands if part == "commands" else time_functions)(study, Path(scratch))
            yield from ((name, duration(seconds)) for name, seconds in timed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, help="A plain Streamlit app with five maps")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--studies", nargs="+", choices=STUDIES, default=STUDIES)
    parser.add_argument("--pages", nargs="+", choices=PAGES, default=PAGES)
    parser.add_argument("--keep", type=Path, help="Keep the made-up studies here, for the next run")
    options = parser.parse_args()
    table = {part: {} for part in PARTS}
    with ExitStack() as stack:
        folder = (options.keep or Path(stack.enter_context(TemporaryDirectory()))).resolve()
        browser = stack.enter_context(serving.chromium())
        for name in options.studies:
            study = folder / name if name in SIZES else BUNDLED_STUDY
            if not study.exists():
                cases = write_cases(folder / f"{name}-files", SIZES[name])
                seconds = command_seconds("import", cases, "-o", study, folder=folder, repeats=1)
                table["commands"].setdefault("import", {})[name] = duration(seconds)
            for part in options.only:
                for row, figure in rows(part, study, browser, options):
                    print(f"{name}, {part}, {row}: {figure}", file=sys.stderr, flush=True)
                    table[part].setdefault(row, {})[name] = figure
    print(f"| | {' | '.join(options.studies)} |\n|---|{'---|' * len(options.studies)}")
    for part, found in table.items():
        for row, figures in ({f"**{part.capitalize()}**": {}} | found if found else {}).items():
            print(f"| {row} | {' | '.join(figures.get(name, '') for name in options.studies)} |")


if __name__ == "__main__":
    main()
