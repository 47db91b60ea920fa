"""Each of our parsers as a function of bytes. Anything that it raises but `GoapError` is a bug."""

import json
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import goap
from goap.formats.load import decode_text
from goap.formats.pddl.translation import translate
from goap.formats.scalars import parse_setting
from goap.formats.writer import dumps
from goap.link.protocol import Protocol

TESTS = Path(__file__).parents[1]
EVERY_KEY = TESTS / "formats" / "format1" / "every_key.yaml"
FACTS = {
    "Axe": False,
    "Wood": 3,
    "Heat": {"type": "float", "optional": True},
    "Alert": {"values": ["Calm", "Off", "None"]},
    "At": {"type": "target"},
    "two words": 1,
}
TARGETS = {"Tree": {"oak": {"position": [1, 2], "girth": 2, "sort": "hard"}}}
WORDS = """
    and or not NOT if else in is none null true yes target start( distance( min( curve( Mathf.
    Axe Wood Heat Alert At Calm oak .girth == += /= ++ <= && // 1,5 1e999 .inf .nan 1e-9 -0.0
    9223372036854775807 &a *a <<: --- [] {} |- >- \\ud800 \\u0000 é ≥ (either (and (not (= object
    (or (imply (forall (exists (when (assign (increase (decrease (scale-up (scale-down (/ (* (- (<=
    (:derived total-time maximize -room ?x 0.5 1e18 (!= jug- #t
""".split()  # noqa: SIM905
PDDL = b"""(define (domain d) (:requirements :typing) (:types room ball - object)
(:constants hall - room) (:predicates (at ?b - ball ?r - room) (lit)) (:functions (far ?r))
(:action move :parameters (?b - ball ?f ?t - (either room))
 :precondition (and (at ?b ?f) (not (= ?f ?t)) (not (lit)))
 :effect (and (not (at ?b ?f)) (at ?b ?t) (increase (total-cost) (far ?t)))))
|(define (problem p) (:domain d) (:objects b - ball den - room)
(:init (at b hall) (= (far den) 2)) (:goal (at b den)) (:metric minimize (total-cost)))"""
NUMERIC_PDDL = b"""(define (domain d) (:types jug) (:predicates (open ?j - jug) (wet) (full ?j))
(:functions (level ?j - jug) (size ?j) (spare) (spent) - number)
(:derived (full ?j - jug) (>= (level ?j) (size ?j)))
(:action pour :parameters (?a ?b -jug)
 :precondition (and (imply (wet) (exists (?c - jug) (not (full ?c)))) (or (open ?a) (> spare 1)))
 :effect (and (scale-down (level ?a) 2) (increase (level ?b) (/ (level ?a) (size ?b)))
  (forall (?c - jug) (when (open ?c) (and (not (open ?c)) (wet) (increase (spent) 0.5))))))
(:action fill :parameters (?j - jug) :precondition (forall (?c) (< (* 2 (level ?c) 1) (- 9)))
 :effect (and (open ?j) (assign (spare) (+ 1 (size ?j) 2)) (when (wet) (decrease (spare) 1)))))
|(define (problem p) (:domain d) (:objects a b - jug)
(:init (open a) (= (level a) -3) (= (level b) 1.5) (= (size a) 3) (= (size b) 4) (= (spent) 2))
(:goal (or (full b) (not (= (spare) 6)))) (:metric minimize (+ (spent) (* 2 (total-time)))))"""


def expression(data):
    """The text in each place where an expression can stand, and as a `--set`."""
    text = data.decode(errors="replace")
    base = {"facts": FACTS, "targets": TARGETS}
    for key in ("requires", "effects", "cost"):
        with suppress(goap.GoapError):
            _round_trip(
                json.dumps(base | {"actions": {"Go": {"target": "Tree", key: text}}}), "json"
            )
    with suppress(goap.GoapError):
        _round_trip(json.dumps(base | {"goals": {"Aim": {"wants": text}}}), "json")
    with suppress(goap.GoapError):
        parse_setting(goap.loads(json.dumps(base), "fuzz.json"), text)


def yaml_file(data):
    with suppress(goap.GoapError):
        _round_trip(decode_text(data, "fuzz.yaml"), "yaml")


def json_file(data):
    with suppress(goap.GoapError):
        _round_trip(decode_text(data, "fuzz.json"), "json")


def pddl(data):
    domain, _, problem = data.decode(errors="replace").partition("|")
    with suppress(goap.GoapError):
        loaded = translate({"domain.pddl": domain, "problem.pddl": problem})
        try:
            again = goap.loads(dumps(loaded, "out.json"), "out.json")
        except goap.GoapError as error:
            raise AssertionError(f"what was written does not load: {error}") from error
        assert again == loaded


def protocol(data):
    """The bytes as each end would read them, a line at a time."""
    for game in (True, False):
        end = Protocol(game=game)
        for line in data.splitlines(keepends=True):
            with suppress(goap.GoapError):
                end.feed(line)
                list(end.messages())


def _round_trip(source, suffix):
    """What loads must also be written as a file that loads as an equal domain."""
    domain = goap.loads(source, str(EVERY_KEY.with_name(f"fuzz.{suffix}")))
    for file in ("out.yaml", "out.json"):
        try:
            again = goap.loads(dumps(domain, file), file)
        except goap.GoapError as error:
            raise AssertionError(f"what was written does not load: {error}") from error
        assert again == domain


def seeds(subject):
    """Sound inputs for the fuzzer to start from."""
    domains = [goap.sample("farmer"), goap.load(EVERY_KEY)]
    transcripts = (file.read_bytes() for file in sorted(TESTS.glob("link/**/*.jsonl")))
    return {
        expression: [
            b"!Axe && 0 < Wood <= 2.5f || Alert not in (Alert.Calm, None) or At is none",
            b"`two words` = max(Wood - 1, 0) // 2 if target.sort == 'hard' else start(Wood)",
            b"curve(Heat, (0, 1), (5, 3)) * distance(At, target) % -clamp(1e3, 0, target.girth)",
            b"Wood++",
            b"At=oak",
        ],
        yaml_file: [
            EVERY_KEY.read_bytes(),
            b"x-a: &a {cost: 2}\nfacts: {A: no, N: 1}\nactions:\n- {name: B, <<: *a, effects: !A}",
            b"facts: {At: {type: target}, E: {values: [a, b]}}\ntargets: {T: {t: {n: 1}}}\n"
            b"scenarios: {s: {At: t, E: a}}\ntests: {t: {chosen: null, plan: []}}",
        ],
        json_file: [dumps(domain, "seed.json").encode() for domain in domains],
        pddl: [PDDL, NUMERIC_PDDL],
        protocol: list(_one_of_each_kind(transcripts)),
    }[subject]


def _one_of_each_kind(transcripts):
    """The first and the last. One that refers to a domain comes after the lines that hold one."""
    for transcript in transcripts:
        lines = transcript.splitlines(keepends=True)
        domains = b"".join(line for line in lines if b'"goap":' in line)
        kinds = defaultdict(list)
        for line in lines:
            data = json.loads(line)
            refers = isinstance(data.get("domain"), int)
            kinds[data.get("type"), data.get("event")].append(domains * refers + line)
        yield from dict.fromkeys(some[end] for some in kinds.values() for end in (0, -1))


SUBJECTS = {each.__name__: each for each in (expression, yaml_file, json_file, pddl, protocol)}
