"""`tumble verify`, with faults planted in scenes and baselines."""

import math
import os
import re
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest
from conftest import DROP, engines, run, tumble, write
from machines import ARM

SCENE = DROP + """
sweep: {e: [0.3, 0.5, 0.7]}
metrics: {last: final(ball.y), fastest: max(ball.speed)}
overall: {typical: mean(last)}
expect: [min(ball.y) > 0.09]
"""
BASELINE = Path("scene.baseline")


def verify(*arguments, status=0, **options):
    return tumble("verify", "scene.yaml", *arguments, status=status, **options).stdout


def accept(text=SCENE):
    write(text)
    verify("--update")


def test_a_missing_baseline_fails_until_it_is_written():
    write(SCENE)
    assert "'scene.baseline' is missing" in verify(status=1)
    assert not BASELINE.exists()
    verify("--update")
    said = verify()
    for way in [*engines(), "1 thread", "reshuffled", "alone", "saved and restored"]:
        assert way in said


def test_the_baseline_holds_the_hashes_and_metrics_of_a_run_however_it_was_made():
    accept()
    text = BASELINE.read_text()
    results = run(SCENE)
    rows = [line.split() for line in text.splitlines() if line.startswith("variant ")]
    assert [int(row[2], 16) for row in rows] == list(results["hash"])
    assert [float(row[3]) for row in rows] == list(results["metrics/last"])
    verify("--update", "--threads", "3", "--simd", "scalar")
    assert BASELINE.read_text() == text


def test_what_does_not_change_the_meaning_does_not_change_the_digest():
    write("e\n0.3\n0.5\n", "e.csv")
    accept(SCENE.replace("sweep: {e: [0.3, 0.5, 0.7]}", "sweep: [{table: e.csv}]"))
    text = Path("scene.yaml").read_text()
    text = text.replace("mass: 2, position: [0, height + 0.1, 0]",
                        "position: [0.0, height+0.1, 0], mass: 2 kg")
    write("# a comment\ndescription: other\nrecord: false\n" + text)
    Path("e.csv").write_bytes(b"e\r\n0.30\r\n.5\r\n")
    BASELINE.write_bytes(BASELINE.read_bytes().replace(b"\n", b"\r\n"))
    verify()
    write("e\n0.3\n0.6\n", "e.csv")
    assert "file e.csv: changed" in verify(status=1)


def test_one_ulp_in_the_scene_is_a_change_of_inputs_and_is_named():
    accept()
    mass = math.nextafter(2, 3)
    write(SCENE.replace("mass: 2", f"mass: {mass!r}"))
    said = verify(status=1)
    assert "the inputs changed" in said and "simulation changed" not in said
    assert f"bodies.ball.mass: 2 -> {mass!r}" in said


def test_a_change_that_acts_at_the_landing_is_placed_there():
    accept()
    write(SCENE.replace("0.5, 0.7]", "0.5, 0.8]"))
    said = verify(status=1)
    assert f"at step {math.ceil(60 * math.sqrt(2 * 1.25 / 9.81))} " in said
    assert "1 of 3 variants: variant 2" in said
    assert "metric last moved" in said and "metric fastest" not in said


def test_other_results_from_the_same_inputs_are_a_change_of_simulation():
    accept()
    BASELINE.write_text(re.sub(r"variant 1 \w+", "variant 1 " + "0" * 16, BASELINE.read_text()))
    said = verify(status=1)
    assert "the simulation changed" in said and "variant 1 (e = 0.5)" in said
    verify("--variants", "0,2")


def test_tolerances_compare_metrics_in_place_of_bits():
    accept(SCENE + "verify: {tolerance: {fastest: {rtol: 0.02}, typical: {atol: 1}}}")
    assert "though the inputs changed" in verify("--set", "height=1.26")
    assert "metric fastest moved in 3 of 3" in verify("--set", "height=1.5", status=1)
    write(SCENE + "verify: {tolerance: {fastets: {atol: 1}}}")
    assert "did you mean 'fastest'" in tumble("check", "scene.yaml", status=2).stderr


def test_a_large_sweep_is_folded_and_one_changed_variant_still_shows():
    text = DROP + "sweep: {e: {from: 0, to: 1, count: 3001}}\nmetrics: {y: final(ball.y)}\n"
    write(text.replace("duration: 1", "duration: 0.05").replace("height: 1.25", "height: 1"))
    verify("--update", "--repeat", "40")
    assert BASELINE.stat().st_size < 10000
    verify("--variants", "1500")
    said = verify("--repeat", "0", "--set", "height=if(abs(e - 0.5) < 1e-6, 2, 1)", status=1)
    first, last = map(int, re.search(r"1 of \d+ ranges: variants (\d+)-(\d+)", said).groups())
    assert first <= 1500 <= last


def test_a_false_expectation_fails_and_keeps_the_baseline():
    accept()
    before = BASELINE.read_text()
    write(SCENE.replace("> 0.09", "> 5").replace("mass: 2", "mass: 3"))
    assert "min(ball.y) > 5" in verify("--update", status=1)
    verify("--update", "--variants", "0", status=2)
    assert BASELINE.read_text() == before


@pytest.mark.parametrize("damage", [lambda text: text[:len(text) // 2], lambda text: text[:-4],
                                    lambda text: "", lambda text: re.sub(r"variant 1 .*\n", "", text),
                                    lambda text: text.replace("variant 1", "<<<<<<< HEAD\nvariant 1")])
def test_a_damaged_baseline_is_bad_input_and_can_be_rewritten(damage):
    accept()
    whole = BASELINE.read_text()
    BASELINE.write_text(damage(whole))
    assert "--update" in tumble("verify", "scene.yaml", status=2).stderr
    verify("--update")
    assert BASELINE.read_text() == whole


def test_outputs_never_replace_other_files():
    accept()
    write("mine", "notes.txt")
    for arguments in [("--junit", "scene.yaml"), ("--junit", BASELINE),
                      ("--update", "--baseline", "notes.txt")]:
        verify(*arguments, status=2)
    verify()
    assert Path("notes.txt").read_text() == "mine"


def test_junit_and_annotations_cover_every_scene_and_keep_text_as_text():
    accept()
    odd = write(SCENE.replace("> 0.09", "< 0 % 2"), "a<&\",b.yaml")
    write("bodies: {ball: {mas: 1}}", "broken.yaml")
    said = tumble("verify", "broken.yaml", odd, "scene.yaml", "--junit", "out.xml", status=2,
                  env={**os.environ, "GITHUB_ACTIONS": "true"}).stdout
    suites = ElementTree.parse("out.xml").getroot()
    assert [(s.get("name"), s.get("failures"), s.get("errors")) for s in suites] == [
        ("broken.yaml", "0", "1"), (str(odd), "2", "0"), ("scene.yaml", "0", "0")]
    assert "min(ball.y) < 0 % 2" in suites.find(".//failure").text
    line = odd.read_text().splitlines().index("expect: [min(ball.y) < 0 % 2]") + 1
    assert f"::error file=a<&\"%2Cb.yaml,line={line}," in said and "0 %25 2" in said
    assert "::error file=broken.yaml,line=1," in said
    assert "::error" not in tumble("verify", odd, status=1, env={**os.environ, "GITHUB_ACTIONS": ""}).stdout


def test_joints_and_probes_are_deterministic_and_survive_a_checkpoint():
    accept(ARM)
    assert "saved and restored" in verify()
