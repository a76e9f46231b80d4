import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agy_slack.errors import BadInput
from agy_slack.models import Person
from agy_slack.parse.links import Link, parse_link, parse_message
from agy_slack.parse.names import matching, parse_name
from agy_slack.store.cache import Cache


def colliding_people():
    rng = random.Random(7)
    named = [(f"alex{n}", f"Alex {rng.choice(['Kim', 'Novak', 'Okafor'])}", "Alex") for n in range(50)]
    named += [(f"j.smith.{n}", "J Smith", "") for n in range(20)]
    named += [(f"obrien{n}", f"{first} O'Brien", "") for n, first in enumerate(["Niamh", "Conor", "Conor"])]
    named += [("jgarcia", "José García", ""), ("slund", "Søren Lund", ""), ("lwei", "李伟", "")]
    named += [("ann", "Ann Lee", ""), ("anna", "Anna Lee", "ann"), ("annabelle", "Annabelle Lee", "")]
    firsts, lasts = ["Kai", "Noor", "Ines", "Ravi", "Mei"], ["Diaz", "Roy", "Sato", "Berg"]
    named += [(f"p{n}", f"{rng.choice(firsts)} {rng.choice(lasts)}", "") for n in range(1000 - len(named) - 2)]
    people = [Person(f"U{n:04}", *names, deleted=n > 100 and n % 9 == 0) for n, names in enumerate(named)]
    return [
        *people,
        Person("U8000", "jose", "Jose Left", deleted=True),
        Person("U8001", "ann", "Ann Other", external=True),
    ]


PEOPLE = colliding_people()
ACTIVE = [person for person in PEOPLE if not person.deleted and not person.external]
CACHE = Cache(None)
CACHE.remember("people", PEOPLE)
spellings = st.sampled_from([str.upper, str.lower, str.title])


def handles(name):
    found = matching(name, CACHE.people_called(name.partition(" (")[0]))
    return [person.handle for person in found]


@given(st.sampled_from(ACTIVE), spellings)
def test_an_exact_handle_wins(person, spell):
    assert matching(spell(person.handle), PEOPLE) == [person]
    assert handles(spell(person.handle)) == [person.handle]


@given(st.sampled_from(ACTIVE), spellings)
def test_a_shared_name_gives_everyone_who_has_it(person, spell):
    namesakes = sorted(other.handle for other in ACTIVE if other.real_name == person.real_name)
    assert handles(spell(person.real_name)) == namesakes


@given(st.sampled_from(PEOPLE), st.sampled_from(["handle", "real_name", "display_name"]), st.randoms())
def test_order_does_not_matter_and_the_cache_agrees(person, field, rng):
    name = getattr(person, field) or person.real_name.split()[0]
    expected = matching(name, PEOPLE)
    assert matching(name, random.Random(rng.random()).sample(PEOPLE, len(PEOPLE))) == expected
    assert handles(name) == [found.handle for found in expected]
    assert all(found.handle == name for found in expected if found.deleted)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ann", ["ann"]),
        ("annab", []),
        ("ann (Ann Lee)", ["ann"]),
        ("ann (design)", []),
        ("jose", ["jose"]),
        ("josé", ["jgarcia"]),
        ("JOSE\u0301  GARCI\u0301A", ["jgarcia"]),
        ("soren", ["slund"]),
        ("李伟", ["lwei"]),
        ("niamh o’brien", ["obrien0"]),
        ("Conor O'Brien", ["obrien1", "obrien2"]),
        ("j.smith.1", ["j.smith.1"]),
        ("j.smith", []),
    ],
)
def test_hard_names(name, expected):
    assert handles(name) == expected


def test_fifty_alexes_are_all_candidates():
    assert len(handles("alex")) == 50


def test_an_outsider_is_reached_as_results_print_them():
    assert [person.id for person in matching("ann (external)", PEOPLE)] == ["U8001"]


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        (" '#eng' ", "channel", "eng"),
        ("eng", "bare", "eng"),
        ("<#C0ENG|eng>", "channel_id", "C0ENG"),
        ("<@U1>", "user_id", "U1"),
        ("@sam (you)", "person", "sam"),
        ("Maya@Example.com", "email", "maya@example.com"),
        ("<mailto:a@b.co|a@b.co>", "email", "a@b.co"),
        ("https://x.slack.com/team/U1", "user_id", "U1"),
    ],
)
def test_forms_of_a_name(text, kind, value):
    name = parse_name(text)
    assert (name.kind, name.value) == (kind, value)


AT, ROOT = 1700000000123456, 1690000000000100


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://x.slack.com/archives/C1/p1700000000123456", Link("C1", AT)),
        ("x.slack.com/archives/C1/p1700000000123456.", Link("C1", AT)),
        (
            "<https://x.slack.com/archives/C1/p1700000000123456?cid=C1&amp;thread_ts=1690000000.000100>",
            Link("C1", AT, ROOT),
        ),
        ("[here](https://org.enterprise.slack.com/archives/G1/)", Link("G1")),
        ("https://x.slack-gov.com/archives/D1", Link("D1")),
        ("https://app.slack.com/client/T1/C1", Link("C1")),
        ("https://app.slack.com/client/E1/C9/thread/C1-1700000000.123456", Link("C1", AT)),
        ("slack://channel?team=T1&id=C1", Link("C1")),
        ("https://x.slack.com/files/U1/F1/a.png", Link(file="F1")),
    ],
)
def test_links(text, expected):
    assert parse_link(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "https://slack.com.example/archives/C1",
        "https://x.slack.com/help",
        "http://[",
        "17.5",
        "https://x.slack.com/archives/C1?thread_ts=17.5",
    ],
)
def test_what_is_not_a_message_is_refused(text):
    with pytest.raises(BadInput):
        parse_message(text)
