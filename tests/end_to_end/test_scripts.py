"""Lua scripts."""

import csv
import textwrap

import numpy as np
import pytest
from conftest import run, texts, tumble, write

SCENE = """
parameters: {gain: 1, label: abc}
duration: 1
bodies:
  floor: {type: static, shape: {type: plane}}
  gate: {type: static, sensor: true, shape: {type: box, size: [2, 0.1, 2]}, position: [0, 1, 0]}
  box: {type: static, shape: {type: box, size: 0.2}, mass: 2, position: [0, 2, 0]}
  ball: {enabled: false, shape: {type: sphere, radius: 0.1}}
scripts: [{file: logic.lua, body: box}]
"""


def scripted(source, *arguments, status=0, scene=SCENE):
    write(source, "logic.lua")
    return run(scene, *arguments, status=status)


def events(results, kind):
    rows = results["events/kind"][:] == texts(results["events/kinds"]).index(kind)
    return results["events/value"][:][rows].tolist()


BUSY = """
    local steps, stays, memory = 0, 0, {}
    return {
      start = function() tumble.set("bodies." .. tumble.body .. ".type", "dynamic") end,
      fixed_update = function(dt)
        steps = steps + 1
        memory["at" .. steps] = math.random() ^ 0.3 + math.sin(steps)
        tumble.act{action = "force", body = "box", value = {2 * tumble.get("gain"), 0, 0}}
        if steps % 10 == 0 then
          local sum = 0
          for _, value in pairs(memory) do sum = sum / 2 + value end
          local name = tumble.act{action = "spawn", body = "ball", max = 3, position = {steps, sum, 0}}
          tumble.emit("made", name and 1 or 0)
        end
        if steps == 1 then
          local hit = tumble.probe{type = "ray", frame = "box", to = {0, -9, 0}, hits = {types = "static"}}
          assert(hit.body == "floor" and not tumble.probe{type = "ray", from = {0, 5, 0}, to = {0, 6, 0}})
          tumble.emit("height", hit.distance)
        end
        if steps == 60 then print("counts", tumble.get("impacts(box) + 10 * events(made)")) end
      end,
      on_overlap_enter = function(e) tumble.emit("gate", e.other == "gate" and e.time or -1) end,
      on_overlap_exit = function(e) tumble.emit("gate", e.time) end,
      on_contact_enter = function(e) tumble.emit("landed", e.other == "floor" and e.time or -1) end,
      on_contact_stay = function() stays = stays + 1 tumble.emit("stay", stays) end,
      on_impact = function(hit) tumble.emit("hit", hit.impulse * hit.normal.y) end,
    }"""


def test_a_script_releases_steers_spawns_probes_and_reacts():
    results = scripted(BUSY)
    fall = np.sqrt(2 * np.array([0.85, 1.15, 1.9]) / 9.81)
    assert np.allclose(results["trajectory/position"][0, 30, 0], [0.125, 2 - 9.81 / 8, 0], atol=1e-5)
    assert events(results, "made") == [1, 1, 1, 0, 0, 0] and events(results, "height") == [2]
    assert np.allclose(events(results, "gate") + events(results, "landed"), fall, atol=1e-3)
    assert np.allclose(events(results, "hit"), 2 * 9.81 * fall[2], rtol=0.01)
    assert events(results, "stay")[-1] == 60 - np.ceil(60 * fall[2]) and events(results, "print") == [51]


def test_a_scripted_scene_verifies_and_can_be_stepped_back():
    write(BUSY, "logic.lua")
    scene = write(SCENE + "sweep: {gain: [1, 2, 3]}")
    tumble("verify", scene, "--update")
    tumble("verify", scene)
    run(scene, output="first.h5").close()
    tumble("run", "first.h5", "-o", "again.h5")
    tumble("diff", "first.h5", "again.h5")


def test_the_library_is_the_same_in_every_run():
    source = """
        local order, first, second = {}, {}, {}
        for key in pairs{[second] = 1, b = 1, [true] = 1, a = 1, [2.5] = 1, [first] = 1, 1} do
          order[#order + 1] = key == first and "1st" or key == second and "2nd" or tostring(key)
        end
        assert(table.concat(order, " ") == "1 2.5 a b true 1st 2nd")
        assert(next({b = 1, a = 2, c = 3}, "a") == "b" and next({}) == nil)
        assert(not string.format("%s", {}):find("0x") and not pcall(string.format, "%p", {}))
        local list = {}
        for i = 1, 500 do list[i] = {math.random(9), i} end
        table.sort(list, function(a, b) return a[1] < b[1] end)
        for i = 2, 500 do assert(list[i - 1][1] * 1000 + list[i - 1][2] < list[i][1] * 1000 + list[i][2]) end
        assert(io == nil and os == nil and load == nil)
        assert(math.log(8, 2) == 3 and 2 ^ 10 == 1024 and tumble.get("label") == "abc")
        tumble.emit("draw", math.random())
        return {}"""
    draws = events(scripted(source, "--sweep", "seed=1,2,1"), "draw")
    assert draws[0] == draws[2] != draws[1]


@pytest.mark.parametrize("code, message", [
    ("while true do end", "limit of 10000000 instructions"),
    ("while true do pcall(function() while true do end end) end", "limit of 10000000 instructions"),
    ("while true do tumble.emit('again') end", "limit of 10000000 instructions"),
    ("local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(1000) .. i end", "more memory than the limit"),
    ("local s = 'x' while true do s = s .. s end", "more memory than the limit"),
    ("local s = '' while true do s = s .. 'more' end", "limit of 10000000 instructions"),
    ("local t = {} while true do table.insert(t, 1, 0) end", "limit of 10000000 instructions"),
    ("table.move({}, 1, 1e12, 2)", "limit of 10000000 instructions"),
    ("local s = (''):rep(1e12)", "limit of 10000000 instructions"),
    ("local x = ('a'):rep(40):find(('a?'):rep(40) .. ('a'):rep(40))", "limit of 10000000 instructions"),
    ("local x = ('a'):rep(99):match(('(.-)'):rep(12) .. '%1b')", "limit of 10000000 instructions"),
    ("for _ in ('a'):rep(99):gmatch(('[%w]*'):rep(12) .. 'b') do end", "limit of 10000000 instructions"),
    ("local x = ('('):rep(1e6):gsub('%b()', '')", "limit of 10000000 instructions"),
    ("local x = ('a'):rep(1e6):gsub('', ('%0'):rep(1e6))", "limit of 10000000 instructions"),
    ("local x = ('a'):rep(2e6):find(('a'):rep(1e6) .. 'b', 1, true)", "limit of 10000000 instructions"),
    ("local x = ('a'):find('[a')", "malformed pattern"),
    ("coroutine.yield()", "attempt to yield"),
    ("io.open('scene.yaml')", "'io' is not available"),
    ("os.time()", "'os' is not available"),
    ("require 'os'", "'require' is not available"),
    ("tumble.get('bx.y')", "unknown body 'bx'; did you mean 'box'?"),
    ("tumble.set('world.rate', 30)", "cannot change during a run"),
    ("tumble.act{action = 'impulse', body = 'box', value = {1, 2}}", "expected 3 numbers, not 2"),
    ("tumble.act{action = 'impulse', body = 'box', value = {0 / 0, 0, 0}}", "a finite number"),
    ("error({})", "an error that is not a text"),
])
def test_a_bad_script_fails_its_variant_alone_with_file_and_line(code, message):
    source = f"return {{fixed_update = function()\nif tumble.get('gain') == 2 then\n{code}\nend end}}"
    results = scripted(source, "--sweep", "gain=1,2,3", status=1)
    assert (results["status"][:] != 0).tolist() == [False, True, False]
    assert texts(results["failures/message"])[0].startswith("logic.lua:3: ")
    assert message in texts(results["failures/message"])[0]


def test_an_inline_script_is_reported_at_its_line_in_the_scene():
    scene = textwrap.dedent("""\
        bodies: {a: {mass: 1, type: dynamic}}
        scripts:
          - source: |
              local x = 1
              return {start = function() return x.y end%s""")
    assert texts(run(scene % "}", status=1)["failures/message"])[0].startswith("scene.yaml:5: ")
    assert "scene.yaml:5: '}' expected" in tumble("check", write(scene % ""), status=2).stderr


def test_a_script_starts_when_it_is_enabled_and_its_events_fire_actions():
    scene = SCENE.replace("body: box", "enabled: false") + textwrap.dedent("""
        actions: [{at: 0.5, do: set, path: scripts.0.enabled, value: true}, {upon: {event: done}, do: stop}]
        metrics: {end: final(t)}""")
    results = scripted("return {start = function() tumble.emit('done') end}", scene=scene)
    assert results["metrics/end"][0] == pytest.approx(0.5 + 1 / 60)


@pytest.mark.parametrize("before, keys, copies, room", [
    ("local MOST, KIND = 4, 'ball'", "body = KIND, max = MOST", 4, 256),
    ("local MOST = 4 local KIND = 'ball'", "body = KIND, max = MOST", 4, 4),
    ("", "body = 'ball', max = 2 + tumble.get('gain')", 3, 256),
    ("local kinds = {'ball', 'floor'}", "body = kinds[1], max = 5", 5, 5),
])
def test_a_spawn_may_compute_its_body_and_its_max(before, keys, copies, room):
    results = scripted(f"""{before}
        return {{fixed_update = function()
          if tumble.act{{action = "spawn", {keys}, position = {{5 + 60 * tumble.get("t"), 1, 0}}}} then
            tumble.emit("made")
          end
        end}}""")
    assert len(events(results, "made")) == copies and len(results["body"]) == 3 + room


def test_a_script_may_have_methods_and_disable_itself():
    results = scripted("""
        local script = {steps = 0}
        function script:fixed_update(dt)
          tumble.emit("step", dt)
          self.steps = self.steps + 1
          self.enabled = self.steps < 3
        end
        return script""")
    assert events(results, "step") == pytest.approx([1 / 60] * 3)


def test_an_event_may_have_any_kind_and_name_a_body():
    results = scripted("tumble.emit('bounce', 2) tumble.emit('hit the gate', 'gate') return {}")
    assert events(results, "bounce") == [2] and list(results["events/other"][:2]) in ([-1, 1], [1, -1])


@pytest.mark.parametrize("source, message", [
    ("local x = 1\nreturn {Start = function() end}", "none of its functions is a callback"),
    ("local x = 1\nreturn {start = x}", "'start' must be a function"),
    ("local x = 1\nx = 2", "the script must return a table"),
])
def test_a_script_that_would_do_nothing_is_an_error(source, message):
    assert texts(scripted(source, status=1)["failures/message"])[0].startswith("logic.lua:2: " + message)


def test_ordinary_patterns_work_on_long_texts():
    scripted("""
        local text, words = ("key = (a (b)) 'c'; "):rep(5000), 0
        for _ in text:gmatch("%f[%w]%w+") do words = words + 1 end
        assert(words == 20000 and select(2, text:gsub("%b()", "")) == 5000)
        assert(select(2, text:match("(['])(.-)%1", -9)) == "c" and text:find("'c'", 1, true) == 15)
        assert(text:match("^%s*(.-)%s*$") == text:sub(1, -2) and not text:find("^[^k]"))
        return {}""")


@pytest.mark.parametrize("ground, top, point", [
    ("type: static, shape: {type: plane}", "shape: {type: sphere, radius: 0.5}", [1, 0, 2]),
    ("type: static, shape: {type: box, size: [9, 1, 9]}, position: [0, -0.5, 0]",
     "shape: {type: box, size: 1}, center_of_mass: [0.2, 0, 0]", [1.2, 0, 2]),
    ("type: static, shape: {type: box, size: 0.4}, position: [1.1, -0.2, 2]",
     "shape: {type: box, size: 1}", [1, 0, 2]),
    ("type: kinematic, shape: {type: sphere, radius: 1}, position: [1, -1, 2]",
     "shape: {type: box, size: 1}", [1, 0, 2]),
])
def test_a_contact_is_where_the_bodies_press(ground, top, point):
    scene = f"""
        duration: 0.4
        bodies: {{ground: {{{ground}}}, top: {{{top}, position: [1, 0.55, 2]}}}}
        scripts: [{{file: logic.lua, body: top}}]"""
    results = scripted("""
        return {on_contact_enter = function(e) tumble.emit("height", e.point.y) end,
                on_contact_stay = function(e) for i = 1, 3 do tumble.emit("at", e.point[i]) end end}""",
                       scene=scene)
    assert np.allclose(events(results, "at")[-3:], point, atol=5e-3)
    assert np.allclose(events(results, "height")[0], 0, atol=5e-3)


def test_printed_text_is_kept_through_errors_shards_and_export():
    source = r"""
        print("gain", tumble.get("gain"), nil, "a\255b")
        return {start = function() print(("\u{e9}"):rep(200)) assert(tumble.get("gain") == 1) end}"""
    results = scripted(source, "--sweep", "gain=1,2", status=1)
    lines = ["gain\t1.0\tnil\ta?b", "\xe9" * 119, "gain\t2.0\tnil\ta?b", "\xe9" * 119]
    assert texts(results["prints/text"]) == lines and list(results["prints/variant"]) == [0, 0, 1, 1]
    for part in 0, 1:
        run(SCENE, "--sweep", "gain=1,2", "--shard", f"{part}/2", status=part, output=f"{part}.h5").close()
    tumble("merge", "0.h5", "1.h5", "-o", "merged.h5", status=1)
    tumble("diff", "out.h5", "merged.h5")
    tumble("export", "merged.h5", "--table", "prints", "-o", "prints.csv")
    with open("prints.csv", encoding="utf-8") as file:
        assert [row["text"] for row in csv.DictReader(file)] == lines
