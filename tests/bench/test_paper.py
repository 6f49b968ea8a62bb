import pytest
from PIL import Image

from bench import licensed, paper
from bench.methods import METHODS
from tests.support.planted import people


def save(face, path):
    Image.fromarray(face.astype("uint8")).save(path)


@pytest.fixture
def ar_folder(tmp_path):
    for person, faces in zip(["M-001", "M-002", "W-001"], people(3, 26), strict=True):
        for number, face in enumerate(faces, 1):
            save(face, tmp_path / f"{person}-{number:02}.bmp")
    save(face, tmp_path / "W-002-01.bmp")  # missed the second session
    return tmp_path


def numbers(samples):
    return sorted(int(sample.path.stem[-2:]) for sample in samples if sample.subject == "w-001")


def test_ar_is_split_as_in_the_paper(ar_folder):
    sunglasses, scarf, both = licensed.ar(ar_folder)
    assert both.subjects == ["m-001", "m-002", "w-001"]
    assert (numbers(sunglasses.gallery)[3:], numbers(sunglasses.probes)) == ([8, 9, 10], [21, 22, 23])
    assert (numbers(scarf.gallery)[3:], numbers(scarf.probes)) == ([11, 12, 13], [24, 25, 26])
    assert (numbers(both.gallery), numbers(both.probes)) == ([*range(8, 14)], [*range(21, 27)])


def test_ar_takes_fifty_of_each_sex(tmp_path):
    for person in [f"m-{n:03}" for n in range(52)] + ["w-001"]:
        for number in range(1, 27):
            (tmp_path / f"{person}-{number}.pgm").touch()
    assert licensed.ar(tmp_path)[0].subjects[-2:] == ["m-049", "w-001"]


def test_multi_pie_probes_only_people_of_the_first_session(tmp_path):
    for visit in "001_01", "001_03", "002_01", "300_03":
        for light in range(20):
            (tmp_path / f"{visit}_01_051_{light:02}.png").touch()
    (protocol,) = licensed.multi_pie(tmp_path)
    assert (protocol.name, len(protocol.gallery), len(protocol.probes)) == ("multi-pie-3", 14, 10)


@pytest.mark.parametrize("option", ["--ar", "--multi-pie"])
def test_a_wrong_folder_is_told_which_names_are_expected(option, tmp_path):
    with pytest.raises(SystemExit, match="named like"):
        paper.main([option, str(tmp_path)])


def test_every_method_tells_easy_people_apart(ar_folder, capsys):
    paper.main(["--ar", str(ar_folder)])
    rows = capsys.readouterr().out.splitlines()[2:]
    assert rows == [f"| {name} | 100.0 | 100.0 | 100.0 |" for name in METHODS]
