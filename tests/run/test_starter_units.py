import yaml

from reportgen.cli import main


def test_a_unit_at_the_end_of_a_name_becomes_the_unit(tmp_path):
    rows = [f"{3000 + 37 * i + i * i % 11 * 40},{170 + i * 7 % 23},{i * 5 % 17}.5" for i in range(40)]
    (tmp_path / "birds.csv").write_text("\n".join(["body_mass_g,wing.length,fat_pct", *rows]))
    assert main(["init", str(tmp_path / "birds.csv"), "--out", str(tmp_path / "birds.yaml")]) == 0
    assert yaml.safe_load((tmp_path / "birds.yaml").read_text())["variables"] == {
        "body_mass_g": {"label": "body mass", "unit": "g"},
        "wing.length": {"label": "wing length"},
        "fat_pct": {"label": "fat", "unit": "%"},
    }
