"""Shapes as a scene gives them: their keys, their masses, and model files."""

import base64
import json
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from conftest import engines, run, tumble, write

CORNERS = [(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)]
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
TRIANGLES = [t for a, b, c, d in QUADS for t in ((a, b, c), (a, c, d))]


def obj(*objects, quads=QUADS):
    """Cubes, each a name, an edge and its lowest corner."""
    lines = []
    for number, (name, edge, at) in enumerate(objects):
        lines += [f"o {name}"] + ["v %r %r %r" % tuple(np.array(c) * edge + at) for c in CORNERS]
        lines += ["f " + " ".join(str(8 * number + i + 1) for i in quad) for quad in quads]
    return "\n".join(lines) + "\n"


def gltf(uri):
    return {
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "root", "scale": [2, 2, 2], "children": [1]},
                  {"name": "cube", "mesh": 0, "scale": [0.5, 0.5, 0.5]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3",
                       "min": [0, 0, 0], "max": [1, 1, 1]},
                      {"bufferView": 1, "componentType": 5125, "count": 36, "type": "SCALAR"}],
        "bufferViews": [{"buffer": 0, "byteLength": 96}, {"buffer": 0, "byteOffset": 96, "byteLength": 144}],
        "buffers": [{"byteLength": 240, **({"uri": uri} if uri else {})}],
    }


def fbx():
    vertices = ",".join(str(v) for c in CORNERS for v in c)
    indices = ",".join(str(i) for a, b, c, d in QUADS for i in (a, b, c, ~d))
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{
  FBXVersion: 7400
}}
Objects: {{
  Geometry: 1, "Geometry::cube", "Mesh" {{
    Vertices: *24 {{
      a: {vertices}
    }}
    PolygonVertexIndex: *24 {{
      a: {indices}
    }}
  }}
  Model: 2, "Model::cube", "Mesh" {{
    Version: 232
  }}
}}
Connections: {{
  C: "OO",2,0
  C: "OO",1,2
}}
"""


def write_cube(name):
    """A unit cube from the origin, in the format that the name says."""
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    buffer = np.array(CORNERS, "<f4").tobytes() + np.array(TRIANGLES, "<u4").tobytes()
    if path.suffix == ".obj":
        path.write_text("mtllib absent.mtl\n" + obj(("cube", 1, (0, 0, 0))))
    elif path.suffix == ".STL":
        faces = [struct.pack("<12fH", 0, 0, 0, *(v for i in t for v in CORNERS[i]), 0) for t in TRIANGLES]
        path.write_bytes(bytes(80) + struct.pack("<I", 12) + b"".join(faces))
    elif path.suffix == ".ply":
        head = ["ply", "format ascii 1.0", "element vertex 8", *(f"property float {a}" for a in "xyz"),
                "element face 6", "property list uchar int vertex_indices", "end_header"]
        rows = ["%d %d %d" % c for c in CORNERS] + ["4 %d %d %d %d" % q for q in QUADS]
        path.write_text("\n".join(head + rows) + "\n")
    elif path.suffix == ".fbx":
        path.write_text(fbx())
    elif path.suffix == ".glb":
        text = json.dumps(gltf(None)).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", 240, b"BIN") + buffer
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    elif path.stem == "embedded":
        uri = "data:application/octet-stream;base64," + base64.b64encode(buffer).decode()
        path.write_text(json.dumps(gltf(uri)))
    else:
        path.write_text(json.dumps(gltf("cube.bin")))
        path.with_name("cube.bin").write_bytes(buffer)


def weigh(shape, body=""):
    """The mass, centre of mass, moment of inertia about y, and height of the lowest point."""
    results = run(f"""
        duration: 1 / 60
        world: {{gravity: [0, 0, 0]}}
        bodies:
          floor: {{type: static, shape: {{type: plane}}, position: [0, -10, 0]}}
          it: {{shape: {shape}, velocity: [1, 0, 0], angular_velocity: [0, 1, 0], {body}}}
        metrics: {{x: initial(it.cx), y: initial(it.cy), z: initial(it.cz), low: "initial(gap(it, floor))"}}
        """)
    mass = results["momentum/linear"][0, 0, 0]
    centre = [results["metrics"][axis][0] for axis in "xyz"]
    return [mass, *centre, 2 * results["energy/kinetic"][0, 0] - mass, results["metrics/low"][0] - 10]


@pytest.mark.parametrize("shape, body, volume, centre, gyration, low", [
    ("{type: cylinder, radius: 1, length: 3}", "", 3 * np.pi, (0, 0, 0), 1 / 2, -1.5),
    ("{type: cylinder, radius: 1, length: 3, axis: x}", "", 3 * np.pi, (0, 0, 0), 1 / 4 + 9 / 12, -1),
    ("{type: cone, radius: 1, length: 4}", "", 4 * np.pi / 3, (0, -1, 0), 0.3, -2),
    ("{type: cone, radius: 1, length: 4, axis: z}", "", 4 * np.pi / 3, (0, 0, -1), 0.15 + 0.6, -1),
    ("{type: torus, radius: 2, tube: 1}", "", 4 * np.pi**2, (0, 0, 0), 4.75, -1),
    ("{type: circle, radius: 2}", "", 0.2 * np.pi, (0, 0, 0), 1 + 0.05**2 / 12, -2),
    ("{type: rectangle, size: 2, thickness: 1}", "", 4, (0, 0, 0), 5 / 12, -1),
    ("{type: rectangle, size: [2, 4]}", "", 0.4, (0, 0, 0), (4 + 0.05**2) / 12, -2),
    ("{type: cylinder, radius: 1, length: 1, axis: x, position: [1, 0, 0]}", "scale: [3, 2, 2]",
     12 * np.pi, (3, 0, 0), 1 + 9 / 12, -2),
    ("{type: box, size: [1, 2, 3], rotation: {euler: [0, 0, 90 deg]}}", "scale: [2, 1, 1]",
     12, (0, 0, 0), 25 / 12, -0.5),
    ("{type: box, size: 2, rounding: 1}", "", 4 * np.pi / 3, (0, 0, 0), 0.4, -1),
    ("{type: sphere, radius: 1, scale: [1, 2, 3]}", "", 8 * np.pi, (0, 0, 0), 2, -2),
    ("{type: hull, points: [[0, 0, 0], [4, 0, 0], [0, 400 cm, 0], [0, 0, 4], [1, 1, 1]]}", "",
     32 / 3, (1, 1, 1), 1.2, 0),
    ("{type: mesh, convex: true, vertices: [[0, 0, 0], [4, 0, 0], [0, 4, 0], [0, 0, 4]]}", "",
     32 / 3, (1, 1, 1), 1.2, 0),
])
def test_a_shape_has_the_mass_and_size_of_its_formulas(shape, body, volume, centre, gyration, low):
    expected = [1000 * volume, *centre, 1000 * volume * gyration, low]
    assert weigh(shape, body) == pytest.approx(expected, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("name", ["a.obj", "a.STL", "a.ply", "a.gltf", "embedded.gltf", "a.glb", "a.fbx"])
def test_each_format_is_read_and_replays_from_the_results_alone(name):
    write_cube(f"models/{name}")
    assert weigh(f"{{type: hull, file: models/{name}, scale: [1, 2, 3]}}") == pytest.approx(
        [6000, 0.5, 1, 1.5, 5000, 0], rel=1e-5, abs=1e-5)
    shutil.rmtree("models")
    assert tumble("run", "out.h5", "-o", "again.h5", "--quiet").stderr == ""
    assert Path("again.h5").read_bytes() == Path("out.h5").read_bytes()


def test_swept_files_of_one_name_stay_apart_in_a_replay():
    write(obj(("cube", 1, (0, 0, 0))), "low/step.obj")
    write(obj(("cube", 1, (0, 1, 0))), "high/step.obj")
    first = run("""
        duration: 2
        bodies:
          step: {type: static, shape: {type: mesh, file: low/step.obj}}
          ball: {shape: {type: sphere, radius: 0.1}, position: [0.5, 3, 0.5]}
        sweep: {bodies.step.shape.file: [low/step.obj, high/step.obj]}
        """)
    assert first["final/position"][:, 1, 1] == pytest.approx([1.1, 2.1], abs=1e-3)
    shutil.rmtree("low")
    shutil.rmtree("high")
    assert list(run(Path("out.h5"), output="again.h5")["hash"]) == list(first["hash"])


def test_parts_nodes_and_fits():
    write(obj(("small", 1, (0, 0, 0)), ("large", 2, (3, 0, 0))), "two.obj")
    assert weigh("{type: hull, file: two.obj, parts: true}")[:2] == pytest.approx([9000, 32.5 / 9])
    assert weigh("{type: hull, file: two.obj, parts: true, mass: 9}")[:2] == pytest.approx([9, 32.5 / 9])
    assert weigh("{type: hull, file: two.obj, node: large}")[:4] == pytest.approx([8000, 4, 1, 1])
    assert weigh("{type: box, fit: two.obj, scale: 0.5}")[:4] == pytest.approx([2500, 1.25, 0.5, 0.5])
    assert weigh("{type: sphere, fit: two.obj, node: large}")[5] == pytest.approx(1 - 3**0.5, abs=1e-6)


def test_a_hull_depends_on_its_points_and_not_on_their_order():
    points = np.random.default_rng(1).normal(size=(300, 3))
    points = np.round(points / np.linalg.norm(points, axis=1, keepdims=True), 6).tolist()
    whole, few, reversed_few = (weigh(f"{{type: hull, points: {p}, {more}}}") for p, more in
                                ((points, ""), (points, "max_points: 40"), (points[::-1], "max_points: 40")))
    assert few == reversed_few
    assert 0.8 * whole[0] < few[0] < whole[0] < 4000 * np.pi / 3


def test_points_follow_parameters_on_every_engine_and_thread_count():
    scene = write("""
        parameters: {h: 1}
        duration: 1
        bodies:
          floor: {type: static, shape: {type: plane}}
          it: {shape: {type: hull, points: [[0, 0, 0], [1, 0, 0], [0, 0, 1], [0.3, h, 0.3]]}}
          top: {shape: {type: cone, radius: 0.1, length: 0.2}, position: [0.3, 3, 0.35], rotation: random}
        sweep: {h: {from: 0.5, to: 2, count: 20}}
        metrics: {centre: initial(it.cy)}
        expect: [abs(centre - h / 4) < 1e-6]
        """)
    hashes = {run(scene, "--simd", name, "--threads", 1 + i % 2, output=f"{name}.h5")["hash"][:].tobytes()
              for i, name in enumerate(engines())}
    assert len(hashes) == 1


def test_frames_from_files_deform_a_mesh():
    for number in range(2):
        write(obj(("cube", 1, (0, number / 2, 0))), f"lift{number}.obj")
    results = run("""
        duration: 2
        bodies:
          lift: {type: static, shape: {type: mesh, frames: [lift0.obj, lift1.obj], frame_rate: 1}}
          ball: {shape: {type: sphere, radius: 0.1}, position: [0.5, 1.1, 0.5]}
        """)
    assert results["final/position"][0, 1] == pytest.approx([0.5, 1.6, 0.5], abs=1e-3)


@pytest.mark.parametrize("shape, message", [
    ("{type: hull, file: absent.obj}", "cannot read 'absent.obj'"),
    ("{type: hull, file: empty.stl}", "'empty.stl': the file is empty"),
    ("{type: hull, file: broken.glb}", "'broken.glb', which is broken"),
    ("{type: hull, file: stray.obj}", "'stray.obj'"),
    ("{type: hull, file: flat.obj}", "'flat.obj' is flat"),
    ("{type: box, fit: flat.obj}", "'flat.obj' is flat"),
    ("{type: hull, file: scene.yaml}", "must end in .obj"),
    ("{type: hull, file: cube.obj, node: cub}", "no node 'cub' with vertices; did you mean 'cube'"),
    ("{type: mesh, file: cube.obj}", "a mesh cannot be dynamic"),
    ("{type: hull}", "'points' or 'file' is missing"),
    ("{type: box}", "'size' is missing"),
    ("{type: hull, points: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]}", "is flat"),
    ("{type: hull, points: [[0, 0, 1 kg]]}", "wrong kind of unit"),
    ("{type: mesh, vertices: [[0, 0, 0], [1, 0, 0], [0, 1, 0]], triangles: [[1, 2, 3]]}", "from 0 to 2"),
    ("{type: mesh, frames: [cube.obj, flat.obj]}", "frame 1 has 4 vertices"),
    ("{type: torus, radius: 1, tube: 2}", "cannot be more than 'radius'"),
    ("{type: box, size: 1, rounding: 0.6}", "half the shortest edge"),
    ("{type: box, size: [1, 2]}", "expected 3 numbers"),
    ("{type: cone, radius: 1, length: 0}", "must be above 0"),
])
def test_a_bad_shape_is_refused_with_its_cause(shape, message):
    write("", "empty.stl")
    write("glTF and then nothing of use", "broken.glb")
    write("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "stray.obj")
    write(obj(("side", 1, (0, 0, 0)), quads=QUADS[:1]), "flat.obj")
    write_cube("cube.obj")
    assert message in tumble("check", write(f"bodies: {{it: {{shape: {shape}}}}}"), status=2).stderr


def test_the_hull_of_an_open_model_has_a_warning():
    write(obj(("tray", 1, (0, 0, 0)), quads=QUADS[:5]), "tray.obj")
    scene = write("bodies: {it: {shape: {type: hull, file: tray.obj}}}")
    assert "'tray.obj' is an open surface" in tumble("check", scene).stderr
