"""A manifest and its files as a study. The study changes only once every case has been read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np

from flamelens.errors import FlamelensError
from flamelens.files import atomic_path
from flamelens.jobs.progress import Progress, silent
from flamelens.readers.limits import MOST_PARAMETERS
from flamelens.readers.manifest import Manifest, read_manifest
from flamelens.readers.plane import Cut
from flamelens.readers.units import without_round_off
from flamelens.study.cases import Case
from flamelens.study.description import Description
from flamelens.study.store import MANIFEST, Study, case_path, mesh_path
from flamelens.workflows.importing import checks, injector, unused
from flamelens.workflows.importing.describing import describe
from flamelens.workflows.importing.options import OPTIONS_FILE, ImportOptions
from flamelens.workflows.importing.staging import Staged, Stager
from flamelens.workflows.importing.topologies import Topologies
from flamelens.workflows.importing.vocabulary import LENGTH, Vocabulary

_MOST_LISTED = 200


@dataclass(frozen=True)
class Imported:
    """`notes` say what was assumed, left out or kept."""

    study: Study
    notes: list[str]


def import_study(
    manifest: Path,
    folder: Path,
    options: ImportOptions | None = None,
    *,
    replace_cases: bool = False,
    confine_to: Path | None = None,
    progress: Progress = silent,
) -> Imported:
    """Makes the study, or adds the manifest's cases to it. With `replace_cases`, it starts afresh.

    All problems are raised together. With `confine_to`, no file outside that folder is read.
    """
    before, given = _present_study(folder), options or ImportOptions()
    earlier = None if replace_cases else before
    remembered = ImportOptions().after(folder) if earlier else ImportOptions()
    options = given.after(folder) if earlier else given
    options = replace(options, title=options.title or folder.resolve().name)
    if options.slice:
        Cut.parse(options.slice)
    wall_notes = _idle_walls(given, remembered, options)
    as_written = read_manifest(manifest, ignore=options.ignored, rename=options.renamed)
    listed = _in_study_terms(as_written, options, earlier)
    parent = next(above for above in (folder.resolve(), *folder.resolve().parents) if above.exists())
    # On the study's own file system, so that its files can be moved in rather than copied.
    with TemporaryDirectory(prefix=".importing-", dir=parent) as name:
        stager = Stager(Path(name), options, _vocabulary(options, earlier), _topologies(earlier), confine_to)
        staged, notes, problems = _stage_all(listed, stager, earlier, progress)
        idle: list[str] = []
        unit_notes: list[str] = []
        # A file that could not be read may be the one that has a name.
        all_read = not listed.problems and all(row.path in stager.columns for row in listed.rows)
        if all_read and (given.ignore or given.rename or given.units):
            columns = [
                *unused.table_columns(as_written, options),
                *chain.from_iterable(stager.columns.values()),
            ]
            taken = [*listed.units, *(name for name in stager.vocabulary.units if name != LENGTH)]
            names = unused.Names(columns, taken, {each.axes[0] for each in staged})
            misspelt, unit_notes = unused.idle_units(given, remembered, options, names)
            problems += misspelt
            idle += unused.idle_names(given, options, names)
        if problems:
            raise _refusal(problems, idle)
        description = describe(staged, options, listed.units, stager.vocabulary.units)
        cases = []
        for each in staged:
            holder = Study(each.folder, description)
            cases.append(
                replace(each.case, summary=holder.summarise(each.case.design, holder.solution(each.case)))
            )
            progress(len(listed.rows) + len(listed.rows) * len(cases) // len(staged), 2 * len(listed.rows))
        if before and _present_study(folder) != before:
            raise FlamelensError(f"{folder} changed during the import. Import again.")
        study = _commit(Study(folder, description, _named_apart(cases)), staged, options)
    return Imported(
        study, [*listed.notes, *notes, *_left_out(staged, description), *unit_notes, *idle, *wall_notes]
    )


def _idle_walls(given: ImportOptions, remembered: ImportOptions, options: ImportOptions) -> list[str]:
    """Walls that an earlier import accepted get a note, so that its command still adds cases."""
    if options.geometry == "injector" or not given.walls:
        return []
    complaint = "--wall has no effect without --geometry injector. Add that, or leave out --wall."
    if not given.walls.keys() <= remembered.walls.keys():
        raise FlamelensError(complaint)
    return [complaint]


def _present_study(folder: Path) -> Study | None:
    if (folder / MANIFEST).is_file():
        study = Study.open(folder)
        if not (folder / OPTIONS_FILE).is_file():
            raise FlamelensError(f"{folder} holds a study that was not imported. Choose another folder.")
        return study
    visible = folder.is_dir() and any(not path.name.startswith(".") for path in folder.iterdir())
    if folder.is_file() or (visible and not (folder / OPTIONS_FILE).is_file()):
        raise FlamelensError(f"{folder} exists and is not a study. Choose a new or empty folder.")
    return None


def _in_study_terms(listed: Manifest, options: ImportOptions, earlier: Study | None) -> Manifest:
    """The parameters with the spelling and units that the study has for them."""
    if not 1 <= len(listed.units) <= MOST_PARAMETERS:  # refused before any file is read
        raise _refusal(listed.problems)
    known = (
        {parameter.name: parameter.unit for parameter in earlier.description.parameters} if earlier else {}
    )
    vocabulary, columns = Vocabulary(known), {}
    for found, unit in listed.units.items():
        name, values = (
            vocabulary.spelling(found, listed.units),
            np.array([row.design[found] for row in listed.rows]),
        )
        converted = vocabulary.converted(name, values, unit or options.unit_of(name), str(listed.path))
        columns[name] = values.tolist() if converted is values else without_round_off(converted)
    if known and set(columns) != set(known):
        raise FlamelensError(
            f"{listed.path} has the parameters {', '.join(columns)}, and the study has {', '.join(known)}. "
            "Give the same ones, or start afresh with --replace."
        )
    rows = [
        replace(row, design={n: columns[n][i] for n in vocabulary.units}) for i, row in enumerate(listed.rows)
    ]
    return replace(listed, units=vocabulary.units, rows=rows)


def _vocabulary(options: ImportOptions, earlier: Study | None) -> Vocabulary:
    if earlier is None:
        return Vocabulary({LENGTH: injector.UNIT} if options.geometry == "injector" else {})
    description = earlier.description
    return Vocabulary(
        {field.name: field.unit for field in description.fields} | {LENGTH: description.geometry.x.unit}
    )


def _topologies(earlier: Study | None) -> Topologies:
    topologies = Topologies()
    if earlier:
        for topology, case in {case.topology: case for case in reversed(earlier.cases)}.items():
            topologies.remember(str(topology), earlier.mesh(case))
    return topologies


def _stage_all(
    listed: Manifest, stager: Stager, earlier: Study | None, progress: Progress
) -> tuple[list[Staged], list[str], list[str]]:
    """The manifest's cases and those of the study that they do not replace, with notes and problems."""
    fresh, problems = [], [*listed.problems, *checks.repeated_files(listed)]
    for done, row in enumerate(listed.rows, 1):
        try:
            fresh.append(stager.stage(row))
        except (FlamelensError, OSError) as error:
            problems += [f"{row.place}: {line}" for line in str(error).splitlines()]
        progress(done, 2 * len(listed.rows))
    problems += [*checks.conflicting_duplicates(fresh), *stager.vocabulary.ambiguities()]
    slots = {checks.slot(each.case): each for each in fresh}
    # The same file under another design is a corrected row.
    files = {(each.case.origin, each.case.digest) for each in fresh}
    old = earlier.cases if earlier else ()
    kept = [
        case for case in old if checks.slot(case) not in slots and (case.origin, case.digest) not in files
    ]
    staged = [*(Staged.kept(earlier, case) for case in kept if earlier), *slots.values()]
    problems += checks.too_few(listed, kept)
    if staged:
        required = [
            name
            for name in (kept[0].summary if kept else ())
            if name.casefold() not in stager.options.ignored
        ]
        problems += checks.missing_fields(staged, stager.options, () if stager.options.fields else required)
        problems += [
            *checks.cut_short(staged),
            *checks.other_scales(staged),
            *checks.mixed_geometries(staged, stager.options),
        ]
    changed = [c.name for c in old if (new := slots.get(checks.slot(c))) and new.case.digest != c.digest]
    notes = list(stager.vocabulary.assumptions())
    notes += [f"Kept {len(kept)} earlier cases that this table does not list; --replace drops them."] * bool(
        kept
    )
    notes += [f"Replaced by newer results at the same design: {', '.join(changed)}."] * bool(changed)
    notes += [f"Left out {len(fresh) - len(slots)} rows that repeat others exactly."] * (
        len(fresh) > len(slots)
    )
    return staged, notes, problems


def _refusal(problems: Sequence[str], notes: Sequence[str] = ()) -> FlamelensError:
    more = [f"... and {len(problems) - _MOST_LISTED} more."] * (len(problems) > _MOST_LISTED)
    heading = f"Nothing was imported. {len(problems)} problem{'s' * (len(problems) > 1)}:"
    listing = "\n- ".join([heading, *problems[:_MOST_LISTED], *more])
    return FlamelensError("\n".join([listing, *(f"Note: {note}" for note in notes)]))


def _named_apart(cases: Sequence[Case]) -> tuple[Case, ...]:
    named: dict[str, Case] = {}
    for case in cases:
        names = (f"{case.name} ({number})" if number > 1 else case.name for number in count(1))
        name = next(name for name in names if name not in named)
        named[name] = replace(case, name=name)
    return tuple(named[name] for name in sorted(named))


def _commit(study: Study, staged: Sequence[Staged], options: ImportOptions) -> Study:
    """Files are named after their content, so the earlier study stays whole until `study.json` is swapped."""
    with atomic_path(study.folder / OPTIONS_FILE) as partial:
        partial.write_bytes(msgspec.json.format(msgspec.json.encode(options)))
    used = set()
    for each in staged:
        for locate in (case_path, mesh_path):
            source, target = locate(each.folder, each.case), locate(study.folder, each.case)
            if target not in used:
                target.parent.mkdir(exist_ok=True)
                used.add(source.replace(target))
    study.save()
    for folder in {path.parent for path in used}:
        for stale in set(folder.glob("[0-9a-f]" * 16 + ".nc")) - used:
            stale.unlink()
    return study


def _left_out(staged: Sequence[Staged], description: Description) -> Iterator[str]:
    shared, shown = checks.shared_fields(staged), {field.name for field in description.fields}
    if partial := sorted({name for each in staged for name in each.ranges} - set(shared)):
        yield f"Left out, as not every case has them: {', '.join(partial)}."
    if vanishing := [name for name in shared if name not in shown]:
        yield f"Left out, as they are zero but for round-off: {', '.join(vanishing)}."
