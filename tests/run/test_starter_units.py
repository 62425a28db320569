import yaml

from reportgen.cli import main


def test_a_unit_at_the_end_of_a_name_becomes_the_unit(tmp_path):
    wings, fat = [170 + i * 7 % 23 for i in range(40)], [i * 5 % 17 + 0.5 for i in range(40)]
    rows = [f"{20 * wings[i] + 30 * fat[i] + i * i % 11 * 20},{wings[i]},{fat[i]}" for i in range(40)]
    (tmp_path / "birds.csv").write_text("\n".join(["body_mass_g,wing.length,fat_pct", *rows]))
    out = ["--out", str(tmp_path / "birds.yaml")]
    assert main(["init", str(tmp_path / "birds.csv"), "--outcome", "body_mass_g", *out]) == 0
    assert yaml.safe_load((tmp_path / "birds.yaml").read_text())["variables"] == {
        "body_mass_g": {"label": "body mass", "unit": "g"},
        "wing.length": {"label": "wing length"},
        "fat_pct": {"label": "fat", "unit": "%"},
    }
