"""Options whose names match nothing."""

import json

import pytest

from flamelens.errors import FlamelensError
from flamelens.workflows.importing.options import ImportOptions
from flamelens.workflows.importing.study import import_study
from tests.importing import flows


@pytest.fixture
def notes(tmp_path):
    """Imports two tables with the fields T, U_x and U_y, and gives the notes about options."""
    for speed in (1, 2):
        lines = [f"{x},{y},{speed + x},{speed},{y}" for x in range(3) for y in range(3)]
        (tmp_path / f"{speed}.csv").write_text("\n".join(["x,y,T,U_x,U_y", *lines]))
    rows = [(f"{speed}.csv", speed, 7 * speed, 60) for speed in (1, 2)]
    manifest = flows.write_manifest(tmp_path, rows, "file,speed,seed,cost")

    def run(**options):
        found = import_study(manifest, tmp_path / "study", ImportOptions(**options)).notes
        return [note for note in found if note.startswith("--")]

    return run


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"units": {"sped": "m/s"}}, "--unit sped=m/s would set no unit.*There are: speed, seed, T"),
        ({"walls": {"recess": "3"}}, "--wall has no effect without --geometry injector"),
        ({"rename": {"Tmp": "heat"}, "fields": ("heat", "U")}, "Note: --rename Tmp=heat renamed nothing"),
    ],
)
def test_what_can_only_be_a_mistake_is_refused(notes, tmp_path, options, complaint):
    with pytest.raises(FlamelensError, match=complaint):
        notes(**options)
    assert not (tmp_path / "study").exists()


def test_other_idle_options_get_a_note_with_the_cause(notes):
    units = {"T": "K", "U": "m/s", "y": "mm", "cost": "h"}
    found = notes(ignore=("sead",), rename={"T": "heat", "Temp": "heat"}, units=units)
    expected = [
        ("--unit T=K set no unit", "write heat"),
        ("--unit U=m/s set no unit", "U_x, U_y"),
        ("--unit y=mm set no unit", "--unit x=UNIT"),
        ("--unit cost=h set no unit", "from its header"),
        ("--ignore sead left nothing out", "seed"),
        ("--rename Temp=heat renamed nothing", "parameter Temp"),
    ]
    for note, (start, cause) in zip(found, expected, strict=True):
        assert note.startswith(start)
        assert cause in note
    assert notes() == []  # remembered options may be about other files


def test_options_that_take_effect_get_no_note(notes):
    units = {"X": "mm", "y": "mm", "HEAT": "K", "pace": "m/s", "seed": "s"}
    assert notes(ignore=("SEED", "u"), rename={"t": "heat", "Speed": "pace"}, units=units) == []


def test_a_command_that_an_earlier_import_accepted_still_adds_cases(notes, tmp_path):
    notes()
    idle, path = {"units": {"sped": "m/s"}, "walls": {"recess": "3"}}, tmp_path / "study/import.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | idle))
    assert notes() == []
    assert [note.split()[0] for note in notes(**idle)] == ["--unit", "--wall"]
