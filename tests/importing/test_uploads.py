import gc
import gzip
import io
import zipfile

import pytest

from flamelens.errors import FlamelensError
from flamelens.jobs.progress import silent
from flamelens.models.storage import is_current
from flamelens.readers.archive import check_confined, unpack
from flamelens.readers.files import read_source
from flamelens.readers.manifest import read_manifest
from flamelens.study.store import Study
from flamelens.workflows.importing.options import ImportOptions
from flamelens.workflows.importing.preview import import_upload, likely_manifests
from flamelens.workflows.importing.upload import Upload, zipped
from flamelens.workflows.models import trained_models
from tests.importing import flows


def archive(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in members.items():
            packed.writestr(name, data)
    return content


def imported(content):
    upload = Upload([("runs.zip", content)])
    return upload, import_upload(upload, likely_manifests(upload)[0], ImportOptions(), silent).study


def test_an_archive_becomes_a_trained_study_that_goes_with_its_upload(tmp_path):
    flows.tables(tmp_path)
    upload, study = imported(io.BytesIO(zipped(tmp_path, "runs")))
    zipfile.ZipFile(io.BytesIO(zipped(study.folder, "study"))).extractall(tmp_path)
    assert trained_models(Study.open(tmp_path / "study"))[0].name == "kriging"
    assert is_current(Study.open(tmp_path / "study"), "metrics")
    del upload
    gc.collect()
    assert not study.folder.exists()


@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "..\\escaped", "{}/escaped"])
def test_an_archive_cannot_write_outside_its_folder(tmp_path, name):
    (tmp_path / "a.zip").write_bytes(archive({name.format(tmp_path): "x"}).getvalue())
    with pytest.raises(FlamelensError, match="outside the upload"):
        unpack(tmp_path / "a.zip", tmp_path / "inner")
    assert [path.name for path in tmp_path.iterdir()] == ["a.zip"]


def test_an_upload_cannot_read_outside_itself(tmp_path):
    flows.tables(tmp_path)
    link = zipfile.ZipInfo("link.csv")
    link.external_attr = 0o120777 << 16
    rows = f"file,speed\n{tmp_path}/run1.csv,1\n../../../..{tmp_path}/run2.csv,2\nlink.csv,3\nlist.vtm,4\n"
    with pytest.raises(FlamelensError) as raised:
        imported(archive({"cases.csv": rows, link: str(tmp_path / "run3.csv"), "list.vtm": ""}))
    lines = str(raised.value).splitlines()[1:]
    assert ["not in the upload" in line for line in lines] == [True, True, False, False]
    assert "link.csv has no line of names" in lines[2]
    assert "can refer to other files" in lines[3]
    assert "flamelens-upload" not in str(raised.value)


@pytest.mark.parametrize(
    "directive", ['#include "../../secret"', '#include\n"{}/secret"', '#sinclude "$HOME/secret"']
)
def test_an_uploaded_openfoam_case_cannot_include_outside_files(tmp_path, directive):
    field = tmp_path / "upload/case/1/T"
    field.parent.mkdir(parents=True)
    field.write_text('#include "include/initial.dat"\n#includeEtc "caseDicts/setConstraintTypes"')
    check_confined(tmp_path / "upload/case", tmp_path / "upload")
    field.write_text(directive.format(tmp_path))
    with pytest.raises(FlamelensError, match="#include"):
        check_confined(tmp_path / "upload/case", tmp_path / "upload")


def test_compressed_bombs_are_refused(tmp_path):
    filler = b"0" * 70_000_000
    bomb = archive({"xl/worksheets/sheet1.xml": filler})
    with pytest.raises(FlamelensError, match="holds over"):
        Upload([("bomb.zip", bomb)])
    (tmp_path / "a.xlsx").write_bytes(bomb.getvalue())
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(filler, 6))
    for name in ("a.xlsx", "a.csv.gz"):
        with pytest.raises(FlamelensError, match="holds over"):
            read_source(tmp_path / name)


def test_too_many_cases_are_refused_before_any_is_read(tmp_path):
    with pytest.raises(FlamelensError, match="5,001 cases, and the limit is 5,000"):
        read_manifest(
            flows.write_manifest(tmp_path, [(f"{index}.vtu", "low", index) for index in range(5001)])
        )
