"""Sweeps, overrides, metrics and recordings."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import DROP, run, texts, tumble, write


def parameters(results, *names):
    return [tuple(row) for row in zip(*(results["parameters"][name][:] for name in names))]


def test_blocks_multiply_with_the_last_fastest():
    write("label;Height [cm]\nlow;50\nhigh;150,5\n", "rows.csv")
    results = run(DROP + """
seed: 7
sweep:
  - table: rows.csv
  - cases: [{e: 0.1}, {duration: 0.5}]
  - trials: 2
""")
    assert parameters(results, "height", "e", "duration", "seed") == [
        (height, *case, seed) for height in (0.5, 1.505) for case in ((0.1, 1), (0.5, 0.5)) for seed in (7, 8)
    ]
    assert texts(results["parameters/label"]) == ["low"] * 4 + ["high"] * 4


@pytest.mark.parametrize("values, expected", [
    ("{from: 0.1, to: 0.5, count: 5}", [0.1, 0.2, 0.3, 0.4, 0.5]),
    ("{from: 0.9, to: 0.3, step: -0.3}", [0.9, 0.6, 0.3]),
    ("{from: 1 cm, to: 10 m, count: 4, scale: log}", [0.01, 0.1, 1, 10]),
    ("[50 cm, 2 * e, max(1, 3)]", [0.5, 1, 3]),
])
def test_values_of_an_axis(values, expected):
    assert list(run(DROP + f"sweep: {{height: {values}}}")["parameters/height"]) == expected


def test_set_leaves_the_sweep_and_sweep_replaces_an_axis():
    scene = DROP + "sweep: {e: [0, 1], height: [1, 2], world.rate: [30, 60]}"
    results = run(scene, "--set", "world.rate=50", "--sweep", "e=0.2:0.4:2", "--sweep", "seed=min(3, 4)")
    assert parameters(results, "e", "height", "seed") == [(0.2, 1, 3), (0.2, 2, 3), (0.4, 1, 3), (0.4, 2, 3)]
    assert len(results["time"]) == 51


def test_a_sweep_can_change_shapes_materials_and_the_number_of_bodies():
    results = run("""
        parameters: {n: 1, stuff: cork}
        duration: 0.1
        materials: {cork: {density: 200}, lead: {density: 11000}}
        bodies:
          b: {repeat: {i: n}, shape: {type: box, size: 1}, material: stuff, position: [3 * i, 1, 0]}
        sweep:
          - zip:
              n: [1, 3]
              stuff: [cork, lead]
              bodies.b.shape: [{type: box, size: 2}, {type: box, size: 1}]
        metrics: {mass: initial(energy.potential) / 9.81, x: final(average(b.x)), last: final(b_(2).x)}
        """, "--set", "bodies.b_2.position.x=9", "--set", "metrics.n_alive=final(count(b.x >= 0))")
    assert texts(results["body"]) == ["b_0", "b_1", "b_2"]
    assert texts(results["parameters/stuff"]) == ["cork", "lead"]
    assert np.allclose(results["metrics/mass"], [1600, 33000])
    assert list(results["metrics/x"]) == [0, 4] and list(results["metrics/n_alive"]) == [1, 3]
    assert np.isnan(results["metrics/last"][0]) and np.isnan(results["final/position"][0, 1:]).all()


def test_extends_merges_maps_and_removes_nulls():
    write(DROP + "sweep: {e: [0, 1]}", "base/drop.yaml")
    results = run("extends: base/drop.yaml\nbodies: {floor: null, ball: {mass: 4}}\nsweep: {height: [9.9]}")
    assert texts(results["body"]) == ["ball"] and results["energy/potential"][:, 0] == pytest.approx([392.4])


METRICS = {
    "initial(ball.y)": 1.35,
    "min(ball.vy)": -4.905,
    "max(initial(ball.y) - ball.y)": 9.81 / 8,
    "mean(t)": 0.25,
    "rms(e)": 0.5,
    "integral(ball.vy)": -9.81 / 8,
    "at(0.105, ball.speed)": 9.81 * 0.105,
    "at(9, t)": np.nan,
    "first(ball.y < 1)": 17 / 60,
    "first(ball.y > 2)": np.nan,
    "final(gap(ball, floor))": 1.25 - 9.81 / 8,
    "initial(distance(floor, ball))": 1.35,
    "max(touching(ball, floor) + inside(ball, floor) + penetration + at_rest + ball.tilt)": 0,
    "final(ball.face_up)": 2,
    "m0 * 2 + duration": 3.2,
    "at(first(ball.y < 1), ball.speed)": 9.81 * 17 / 60,
    "at(m8, ball.speed)": 9.81 * 17 / 60,
    "at(m9, t)": np.nan,
    "at(m8 - 0.105, ball.speed)": 9.81 * (17 / 60 - 0.105),
    "at(m0 * 0 + final(t), ball.speed)": 4.905,
    "at(m8 + 1, t)": np.nan,
    "at(at(final(t) / 2, t) / 2, t)": 0.125,
}


def test_reducers_and_signals():
    named = "".join(f"  m{number}: {text}\n" for number, text in enumerate(METRICS))
    results = run(DROP + "metrics:\n" + named, "--set", "duration=0.5")
    found = [results[f"metrics/m{number}"][0] for number in range(len(METRICS))]
    assert found == pytest.approx(list(METRICS.values()), abs=1e-5, nan_ok=True)


def test_stop_when_ends_a_variant_and_metrics_repeat():
    results = run(DROP + """
stop_when: at_rest
sweep: {height: [0, 1.25]}
metrics:
  end: final(t)
  hardest: max(ball.impact)
  naps: final(events(sleep, ball))
  y: {repeat: {k: 2}, value: "at(k / 10, ball.y)"}
""", "--set", "e=0", "--set", "duration=9")
    assert results["metrics/end"][:] == pytest.approx([0.5, 1], abs=0.02)
    assert results["metrics/hardest"][:] == pytest.approx([0, 9.9045], abs=1e-3)
    assert list(results["metrics/naps"]) == [1, 1]
    assert results["metrics/y_1"][1] == pytest.approx(1.35 - 0.04905)


def test_overall_figures_and_expectations():
    done = tumble("run", write(DROP + """
sweep: {height: [1, 2, 3, 6]}
metrics:
  h: initial(ball.y) - 0.1
  some: if(height > 1, h, 0 / 0)
overall:
  low: share(h < 2.5)
  middle: quantile(h, 0.5)
  spread: std(h)
  span: max(h) - min(h)
  rest: mean(some)
expect: [h < 5, low == 0.5, middle > 3]
"""), status=1)
    results = h5py.File("scene.h5")
    figures = [results["overall"][name][()] for name in ("low", "middle", "spread", "span", "rest")]
    assert figures == pytest.approx([0.5, 2.5, np.std([1, 2, 3, 6]), 5, 11 / 3])
    assert list(results["status"]) == [0, 0, 0, 1] and "h < 5" in texts(results["failures/message"])[0]
    assert "middle > 3" in done.stderr and "low ==" not in done.stderr
    assert "leaves out 1 variant" in done.stderr


def test_measured_rows_are_matched_interpolated_and_dropped():
    rows = [f"{case},{t},{case * (t + 0.1)},0,0,0,0,{np.sin(0.1)},{np.cos(0.1)},{case + 0.5}"
            for case in (2, 1) for t in (0.123, 0.5, 1.2)]
    write("\n".join(["speed,time,x,y,z,qx,qy,qz,qw,v", *rows]), "seen.csv")
    scene = """
        parameters: {speed: 0}
        duration: 1
        world: {gravity: [0, 0, 0]}
        bodies: {b: {shape: {type: sphere, radius: 1}, velocity: [speed, 0, 0]}}
        sweep: {speed: [1, 2]}
        measured: {file: seen.csv, match: speed, body: b, columns: {v: b.vx}}
        """
    metrics = run(scene)["metrics"]
    assert metrics["position_error"][:] == pytest.approx([0.1, 0.2], abs=1e-6)
    assert np.allclose(metrics["rotation_error"], 0.2) and np.allclose(metrics["v_error"], 0.5)
    assert "2 rows are after the end" in tumble("run", "scene.yaml").stderr
    assert "variant 1" in tumble("check", "scene.yaml", "--sweep", "speed=1,3", status=2).stderr


def test_overall_figures_see_the_status_and_set_wins_over_sweep():
    scene = DROP + "metrics: {n: variant}\nexpect: [n < 3]\noverall: {ok: share(status == 0)}"
    results = run(scene, "--sweep", "e=0:1:4", "--sweep", "height=1,2", "--set", "height=3", status=1)
    assert results["overall/ok"][()] == 0.75 and set(results["parameters/height"]) == {3}


FIXED = DROP.replace("height: 1.25", "height: 1.25, n: 3, top: n * 1 m, luck: 'uniform(0, 1)'")


def test_ranges_counts_and_distributions_may_use_fixed_parameters():
    scene = FIXED + "sweep: [{grid: {height: {from: top / 3, to: top, count: n}}}, {trials: n - 1}]"
    assert parameters(run(scene), "height", "seed") == [(h, seed) for h in (1, 2, 3) for seed in (0, 1)]
    scene = FIXED + "sweep: [{sample: {method: latin, count: n, of: {height: {uniform: [1, top + 1]}}}}]"
    drawn = run(scene, "--set", "n=5", output="five.h5")["parameters/height"][:]
    assert sorted(np.floor(drawn)) == [1, 2, 3, 4, 5]


def test_a_sample_follows_a_seed_that_is_an_expression():
    scene = FIXED + "sweep: [{sample: {count: 4, of: {e: {uniform: [0, 1]}}}}]"
    drawn = [list(run(scene, "--set", f"seed={seed}", output=f"{i}.h5")["parameters/e"])
             for i, seed in enumerate(["n + 1", 4, 5])]
    assert drawn[0] == drawn[1] != drawn[2]


def test_bounds_budgets_and_tolerances_may_use_fixed_parameters():
    scene = write(FIXED + "metrics: {h: height}\nverify: {tolerance: {h: {atol: n / 10}}}\n"
                  "tune: {vary: {height: [1, top]}, maximize: h, budget: 10 * n}")
    found = json.loads(tumble("tune", scene, "--format", "json").stdout)
    assert found["best"]["height"] == pytest.approx(3) and found["evaluations"] <= 30
    tumble("verify", scene, "--update")
    tumble("verify", scene, "--set", "height=1.5")
    tumble("verify", scene, "--set", "height=1.6", status=1)


@pytest.mark.parametrize("rest, message", [
    ("sweep: {height: {from: 1, to: top, count: 2}, n: [2, 3]}", "'n' differs between variants"),
    ("sweep: {e: [0, 1]}\ntune: {vary: {height: [e, 2]}, minimize: height}", "'e' differs between variants"),
    ("sweep: {e: {from: 0, to: luck, count: 2}}", "'luck' must be one fixed number"),
    ("sweep: [{trials: topp}]", "did you mean 'top'"),
    ("sweep: [{e: [0, 1]}]", "belong under 'grid'"),
    ("metrics: {m: world.rate}", "neither a signal nor a swept path"),
])
def test_a_number_that_is_not_there_to_be_used_is_refused_by_name(rest, message):
    assert message in tumble("check", write(FIXED + rest), status=2).stderr


def test_a_scene_needs_no_bodies():
    scene = write("parameters: {a: 1}\nsweep: {a: [1, 2, 3]}\nmetrics: {square: a^2}")
    assert "warning: the scene has no bodies" in tumble("check", scene).stderr
    results = run(scene)
    assert list(results["metrics/square"]) == [1, 4, 9] and results["final/position"].shape == (3, 0, 3)
    tumble("verify", scene, "--update")


@pytest.mark.parametrize("rule, recorded", [("{layers: junk}", ["bit_0", "bit_1", "bit_2"]),
                                            ("{skip_layers: junk}", ["ball"]), ("[bit_2]", ["bit_2"])])
def test_a_body_is_recorded_if_the_filter_accepts_it_in_any_variant(rule, recorded):
    bits = "  bit: {repeat: {i: n}, layer: junk, shape: {type: box, size: 0.2}, position: [i + 1, 1, 0]}\n"
    results = run(FIXED + bits + f"sweep: {{n: [1, 3, 2]}}\nrecord: {{bodies: {rule}}}")
    assert texts(results["trajectory/recorded"]) == recorded


@pytest.mark.parametrize("sweep, first, second, expected", [
    ("{e: {from: 0, to: 0.5, count: 2}}", "duration=0.1", "sweep.e.to=1", [0, 1]),
    ("{e: {from: 0, to: 0.5, count: 2}}", "duration=0.1", "sweep.0.grid.e.to=1", [0, 1]),
    ("[{trials: 1}, {grid: {e: [0, 0.5]}}]", "duration=0.1", "sweep.e.1=1", [0, 1]),
    ("[{grid: {height: [1, 2]}}, {grid: {e: [0]}}]", "height=1", "sweep.1.grid.e=[0, 1]", [0, 1]),
    ("{trials: 3}", "e=1", "sweep.trials=2", [1, 1]),
    ("null", "duration=0.1", "sweep.e=[0, 1]", [0, 1]),
    ("{e: [0, 0.5]}", "e=1", "sweep.e=[0, 0.1]", [1]),
    ("[{table: old.csv}]", "e=1", "sweep.0.table=new.csv", [1, 1]),
])
def test_a_path_into_the_sweep_means_the_same_before_and_after_other_options(sweep, first, second, expected):
    write("e,height\n0,1\n0.5,2\n", "new.csv")
    for number, (a, b) in enumerate([(first, second), (second, first)]):
        results = run(DROP + f"metrics: {{used: e}}\nsweep: {sweep}", "--set", a, "--set", b,
                      output=f"{number}.h5")
        assert list(results["metrics/used"]) == expected


@pytest.mark.parametrize("sweep, change, variants", [
    ("{e: RANGE}", "e.count=3", 3),
    ("{e: RANGE}", "grid.e.count=3", 3),
    ("{grid: {e: RANGE}}", "e.count=3", 3),
    ("{zip: {e: RANGE}}", "e.count=3", 3),
    ("[{grid: {bodies.ball.mass: RANGE}}, {grid: {e: RANGE}}]", "bodies.ball.mass.count=3", 6),
    ("{e: RANGE}", "world.rate=[60, 90, 120]", 6),
    ("{e: RANGE}", "trials=3", 6),
    ("{e: RANGE}", "e=null", 1),
    ("{trials: 2}", "e=[0, 0.1, 0.2]", 6),
    ("{trials: 2}", "trials=null", 1),
])
def test_a_path_into_the_sweep_means_the_same_in_a_scene_and_in_its_results(sweep, change, variants):
    run(DROP + "sweep: " + sweep.replace("RANGE", "{from: 0.1, to: 0.5, count: 2}"))
    for source in ["scene.yaml", "out.h5"]:
        assert f"valid: {variants} variant" in tumble("check", source, "--set", "sweep." + change).stdout


def test_a_variant_is_built_the_same_after_others_as_alone():
    scene = """
        parameters: {size: 1, stretch: 1, density: 1, lean: 0}
        duration: 0.3
        world: {gravity: [lean, -9, 0]}
        bodies:
          floor: {type: static, shape: {type: plane}}
          b:
            repeat: {i: 2}
            scale: [1, stretch, 1]
            position: [9 * i, 1.1, 0]
            angular_velocity: [1, 2, 3]
            shapes:
              - {type: box, size: size, density: density}
              - {type: sphere, radius: 0.2, position: [1, 0, 0]}
        sweep:
          cases: [{}, {size: 2}, {}, {stretch: 2}, {}, {density: 900}, {}, {lean: 1}]
        """
    hashes = list(run(scene)["hash"])
    assert len(set(hashes)) == 5
    for variant in [1, 3, 5, 7]:
        assert run(scene, "--variants", variant, output=f"{variant}.h5")["hash"][0] == hashes[variant]


def test_the_extremes_of_joints_leave_out_those_that_a_variant_lacks():
    results = run("""
        parameters: {n: 0}
        bodies:
          b: {repeat: {i: 3}, shape: {type: sphere, radius: 0.1}, mass: i + 1, position: [i, 0, 0]}
        joints:
          hook: {repeat: {i: n}, type: point, a: b_(i)}
        sweep: {n: [0, 2, 3]}
        metrics: {most: final(highest(hook.force)), least: final(lowest(hook.force))}
        """, "--set", "world.sleep=false")
    assert list(results["metrics/most"]) == pytest.approx([np.nan, 19.62, 29.43], rel=1e-3, nan_ok=True)
    assert list(results["metrics/least"]) == pytest.approx([np.nan, 9.81, 9.81], rel=1e-3, nan_ok=True)


@pytest.mark.parametrize("change, status", [
    ("duration=0.02", 0), ("bodies.b.mass=2500 - k", 2), ("bodies.b.mass=k", 2),
    ("bodies.b.inertia=[1, 1, 1 + k / 2000]", 0), ("bodies.b.inertia=[1, 1, 3]", 0),
])
def test_a_large_sweep_is_checked_alike_on_any_number_of_threads(change, status):
    scene = write("""
        parameters: {k: 0}
        duration: 0.02
        record: false
        bodies:
          b: {repeat: {i: 1 + (k == 2900)}, shape: {type: sphere, radius: 0.1}, position: [i, 0, 0]}
        sweep: {k: {from: 0, to: 3999, count: 4000}}
        """)
    one, four = (tumble("run", scene, "-o", f"{n}.h5", "--threads", n, "--set", change, status=status)
                 for n in (1, 4))
    assert one.stderr == four.stderr
    assert status or Path("1.h5").read_bytes() == Path("4.h5").read_bytes()


@pytest.mark.parametrize("mass, radius", [("abs(k - 5)", "1"), ("k", "abs(k - 10000)")])
def test_the_check_gives_up_as_soon_after_an_error_on_any_number_of_threads(mass, radius):
    scene = write(f"""
        parameters: {{k: 0}}
        bodies:
          b: {{shape: {{type: sphere, radius: {radius}}}, mass: {mass}}}
          c: {{repeat: {{i: 50}}, shape: {{type: sphere, radius: 1}}}}
        sweep: {{k: {{from: 0, to: 9999999, count: 10000000}}}}
        """)
    one, four = (tumble("check", scene, "--threads", n, status=2, timeout=20) for n in (1, 4))
    assert one.stderr == four.stderr
