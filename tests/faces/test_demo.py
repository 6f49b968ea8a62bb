"""`rdlrr demo`, from start to picture."""

from click.testing import CliRunner
from PIL import Image

from app.commands.demo import command


def test_the_demo_knows_the_covered_face_and_not_the_stranger(model_dir, tmp_path):
    picture = tmp_path / "demo.png"
    environment = {"RDLRR_MODEL_DIR": str(model_dir), "RDLRR_CACHE_DIR": str(tmp_path)}
    result = CliRunner().invoke(command, ["--output", str(picture)], env=environment, catch_exceptions=False)
    assert "in a scarf: this is s12 " in result.output
    assert "not enrolled: unknown" in result.output
    with Image.open(picture) as image:
        assert image.width > 2 * image.height
