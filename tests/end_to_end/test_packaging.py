"""The schema for editors, the man page and the completions agree with the program."""

import json
import os
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml
from conftest import DROP, PROGRAM, ROOT, SCENES, tumble, write

PACKAGING = ROOT / "cli" / "packaging"


def faults(text):
    schema = json.loads(tumble("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return [error.message for error in jsonschema.Draft7Validator(schema).iter_errors(yaml.safe_load(text))]


def test_the_schema_accepts_every_example_and_workload():
    scenes = [*(ROOT / "configs").glob("*.yaml"), *SCENES.glob("*.yaml")]
    assert len(scenes) > 5 and [fault for scene in scenes for fault in faults(scene.read_text())] == []


def test_the_schema_accepts_split_calls_removals_and_x_keys():
    assert faults("""
        x-any: [1]
        bodies:
          gone: null
          a: {position: [uniform(1, 2), 0, 0], shape: {type: sphere, radius: uniform(1, 2)}, material: steel}
        record: false
    """) == []


@pytest.mark.parametrize("right, wrong", [
    ("radius", "raduis"), ("sphere", "spere"), ("mass: 2", "mass: -2"), (", 0]}", "]}"),
    ("duration", "durtion"), ("duration: 1", "duration: []"),
])
def test_the_schema_refuses_what_the_program_does(right, wrong):
    assert not faults(DROP) and len(faults(DROP.replace(right, wrong))) == 1


def options_of(command):
    return re.findall(r"^  (?:-., |    )(--[a-z-]+)", tumble("help", command).stdout, re.M)


def test_the_man_page_has_every_command_and_option():
    page = subprocess.check_output(["sh", PACKAGING / "manual.sh", PROGRAM], text=True).replace("\\-", "-")
    commands = re.findall(r"^  ([a-z]+)  ", tumble("--help").stdout, re.M)
    assert "merge" in commands and re.findall(r"^\.SS (.*)", page, re.M) == commands
    assert re.findall(r"^\.TP\n\.B (?:-., )?(--[a-z-]+)", page, re.M) == [
        option for command in commands for option in options_of(command)]


@pytest.mark.parametrize("words, offered", [(["me"], ["merge"]), (["run", "--res"], ["--resume"]),
                                            (["examples", "boun"], ["bounce"]), (["run", "a"], [])])
def test_bash_completes_commands_options_and_examples(words, offered):
    script = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _tumble; echo "${COMPREPLY[@]}"'
    assert subprocess.check_output(["bash", "-c", script, PACKAGING / "completion.bash", PROGRAM, *words],
                                   text=True).split() == offered


def test_assimp_is_loaded_only_for_a_model_file():
    if b"__asan_init" in Path(PROGRAM).read_bytes():
        pytest.skip("a build with sanitizers loads it at the start")
    write("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "flat.obj")
    traced = {"env": {**os.environ, "LD_DEBUG": "files"}}
    assert "libassimp" not in tumble("run", write(DROP), **traced).stderr
    mesh = "bodies.floor.shape={type: mesh, file: flat.obj}"
    assert "libassimp" in tumble("run", "scene.yaml", "--set", mesh, **traced).stderr
