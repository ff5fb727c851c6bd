"""Simulated replication."""

import numpy as np
import pytest
from conftest import ROOT, run, tumble, write

KICKED = """
duration: 10
world: {gravity: [0, 0, 0]}
bodies: {a: {shape: {type: sphere, radius: 0.1}, mass: 1}}
actions: [{at: 0.51, every: 0.37, do: impulse, body: a, value: [cos(9 * t), sin(9 * t), 0]}]
network: {send_rate: 60}
metrics: {error: mean(network.error), worst: max(network.error), bytes: final(network.bytes)}
"""


@pytest.mark.parametrize("name", ["dominoes", "rope_bridge", "darts", "boats", "conveyor"])
def test_over_a_perfect_link_a_client_has_the_servers_bits(name):
    arguments = ROOT / "configs" / f"{name}.yaml", "--variants", "0-2"
    results = run(*arguments, "--set", "network={clients: 2, send_rate: 7}")
    for quantity in "position", "rotation":
        assert results["network"][quantity][:].tobytes() == results["trajectory"][quantity][:].tobytes()
    assert np.nanmax(results["network/error"]) == 0
    assert list(results["hash"]) == list(run(*arguments, output="alone.h5")["hash"])


@pytest.mark.parametrize("key, values", [("latency", "0,0.05,0.2"), ("loss", "0,0.3,0.8"),
                                         ("send_rate", "60,10,3"), ("quantize", "0,0.01,0.1")])
def test_error_grows_as_the_link_gets_worse(key, values):
    error = run(KICKED, "--sweep", f"network.{key}={values}")["metrics/error"][:]
    assert error[0] < 1e-6 < error[1] < error[2]


def test_a_kick_is_missed_for_as_long_as_the_latency_and_a_smooth_correction_takes_longer():
    results = run(KICKED, "--set", "network.latency=0.2", "--sweep", "network.correction=snap,smooth")
    assert results["metrics/worst"][0] == pytest.approx(0.2, abs=1e-5)
    assert results["metrics/error"][1] > 1.5 * results["metrics/error"][0]


def test_a_thin_wall_lets_a_corrected_body_through_where_a_thick_one_does_not():
    metrics = run("""
        parameters: {thickness: 0.01}
        duration: 2
        world: {gravity: [9.81, 0, 0]}
        bodies:
          wall: {type: static, shape: {type: box, size: [thickness, 4, 4]},
                 position: [0.08 + thickness / 2, 0, 0]}
          a: {shape: {type: sphere, radius: 0.02}, position: [-0.5, 0, 0]}
        network: {quantize: 0.1, send_rate: 2}
        sweep: {thickness: [0.01, 0.5]}
        metrics: {through: final(network.tunnelled), deep: max(network.penetration)}""")["metrics"]
    assert list(metrics["through"]) == [1, 0] and metrics["deep"][1] == pytest.approx(0.04, abs=0.002)


def test_reliable_events_arrive_once_each_under_loss():
    results = run(ROOT / "configs" / "crate.yaml", "--set", "network={clients: 3, loss: 0.3, latency: 0.05}",
                  "--set", "duration=9", "--set", "actions.1.until=5")
    sent, delivered = results["network/sent"][:], results["network/delivered"][:]
    assert (delivered <= sent).all() and (delivered < sent).any() and sent[:, -1].min() >= 5
    assert (delivered[:, -1] == sent[:, -1]).all()
    on_server = np.isnan(results["trajectory/position"][:, -1])
    on_client = np.isnan(results["network/position"][:, -1])
    assert on_server[:, 0].any() and (on_server == on_client).all()


def test_a_local_body_is_never_sent():
    results = run(KICKED, "--sweep", "bodies.a.local=false,true")
    assert not results["network/position"][1].any() and results["metrics/worst"][1] == 0
    assert results["metrics/bytes"][1] == 0 < results["metrics/bytes"][0]


def test_a_late_clients_animation_converges_without_a_jump():
    results = run("""
        duration: 10
        bodies: {p: {shape: {type: box, size: 1}, drive: {type: oscillate, amplitude: 2, speed: 1}}}
        network: {clients: [{joins_at: 2, latency: 0.1}]}""")
    lag, x = results["network/phase_error"][0], results["network/position"][0, :, 0, 0]
    assert np.isnan(x[:120]).all() and lag[120] == pytest.approx(2) and lag[-1] < 1e-4
    assert (np.diff(lag[120:]) <= 1e-12).all() and abs(np.diff(x[120:])).max() <= 2 * 2 / 60


def test_a_networked_scene_verifies():
    link = "loss: 0.2, latency: 0.1, jitter: 0.05, correction: smooth"
    scene = write(KICKED.replace("send_rate: 60", link))
    tumble("verify", scene, "--update")
    tumble("verify", scene)


@pytest.mark.parametrize("deed", [
    "do: teleport, body: wall, position: [7, 0, 0]", "do: teleport, body: lift, position: [7, 5, 0]",
    "do: set, path: bodies.lift.drive.speed, value: 3", "do: reset",
    "do: set, path: bodies.lift.drive.enabled, value: false",
])
def test_a_client_hears_of_a_static_body_that_is_moved_and_of_a_drive_that_is_changed(deed):
    results = run(f"""
        bodies:
          wall: {{type: static, shape: {{type: box, size: 1}}}}
          lift: {{shape: {{type: box, size: 1}}, position: [0, 5, 0],
                 drive: {{type: oscillate, amplitude: 1}}}}
        actions: [{{at: 1, {deed}}}]
        network: {{latency: 0.1, loss: 0.3}}""")
    assert results["network/error"][0, 63] > 0.01 and results["network/error"][0, 180:].max() < 1e-5
    assert np.allclose(results["network/position"][0, -1], results["trajectory/position"][0, -1], atol=1e-5)


@pytest.mark.parametrize("correction, settled", [("snap", 45), ("smooth", 150)])
def test_a_client_simulates_a_characters_walk_and_jump_between_snapshots(correction, settled):
    error = run(f"""
        duration: 3
        bodies:
          floor: {{type: static, shape: {{type: plane}}}}
          me: {{shape: {{type: capsule, radius: 0.3, length: 1.2}}, position: [0, 0.9, 0], character: true}}
        actions:
          - {{at: 0.4, do: jump, body: me}}
          - {{at: 0.4, do: set, path: bodies.me.character.move, value: [2, 0, 0]}}
        network: {{latency: 0.1, send_rate: 2, correction: {correction}}}""")["network/error"][0]
    assert error[35] > 0.5 and error[settled:].max() < 1e-3


@pytest.mark.parametrize("floor", ["type: plane", "type: box, size: [9, 1, 9], position: [0, -0.5, 0]"])
def test_a_correction_into_the_floor_does_not_hide_one_through_a_wall(floor):
    metrics = run(f"""
        duration: 1
        bodies:
          floor: {{type: static, shape: {{{floor}}}}}
          wall: {{type: static, shape: {{type: box, size: [0.01, 4, 4]}}, position: [1.135, 0, 0]}}
          a: {{shape: {{type: sphere, radius: 0.03}}, position: [0, 0.03, 0], velocity: [3, 0, 0]}}
        network: {{quantize: 0.3, send_rate: 5}}
        metrics: {{through: final(network.tunnelled)}}""")["metrics"]
    assert metrics["through"][0] == 1
