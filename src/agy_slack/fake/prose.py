"""Invented names and chat for generated workspaces."""

from random import Random

_FIRST_NAMES = """Aaliyah Aarav Adam Aiko Alex Alice Amara Amir Ana Anders Ann Anna Annabelle Ben Bianca Carlos Chen
    Chloé Daniel Deepa Diego Elena Emeka Emma Farah Felix Fiona Gabriel Grace Hana Hassan Ines Isaac Ivan Jamal Jin
    Jordan José Julia Kai Karim Kate Kofi Lars Laura Leila Liam Lucía Marco Maria Mateo Mei Mohammed Nadia Naomi
    Nikhil Nora Olga Omar Oscar Paulo Rachel Rafael Ravi Rosa Sara Sofia Søren Tariq Thomas Uma Victor Wei Yuki Zoë"""
_LAST_NAMES = """Abbott Adeyemi Ahmed Almeida Andersson Bauer Bennett Brown Campbell Castillo Chen Cohen Costa Das
    Dubois Edwards Eriksen Fernández Fischer Foster García Gupta Haddad Hansen Hoang Ibrahim Ito Ivanova Jackson Jensen
    Johnson Kang Kaplan Khan Kim Kowalski Kumar Larsen Lee Lopez Martin Mensah Meyer Moreau Müller Murphy Nakamura
    Nguyen Novak O'Brien Okafor Olsen Park Patel Petrov Popescu Quinn Rahman Reyes Rossi Santos Sato Schmidt Shah Silva
    Singh Smith Suzuki Tanaka Taylor Torres Tran Vargas Walker Wang Weber Williams Wu Yamamoto Yilmaz Young Zhang"""
_SUBJECTS = """analytics android api auth billing brand checkout compliance data design docs email finance growth hiring
    identity infra ios legal maps marketing mobile onboarding partners payments platform pricing privacy release
    reliability research routing sales search security storage support testing training web"""
FIRST_NAMES, LAST_NAMES, SUBJECTS = _FIRST_NAMES.split(), _LAST_NAMES.split(), _SUBJECTS.split()

CHANNEL_PREFIXES = ("team", "proj", "help", "alerts", "feed", "wg", "inc", "ask", "announce", "tmp")
TITLES = ("Engineer", "Senior Engineer", "Designer", "Product Manager", "Analyst", "Account Executive", "Recruiter", "")
ZONES = ("America/Los_Angeles", "America/New_York", "Europe/London", "Europe/Berlin", "Asia/Kolkata", "Asia/Tokyo")

_THINGS = ("dashboard", "migration", "deploy", "service", "rollout", "report", "queue", "proposal", "cache", "job")
_WHENS = ("this afternoon", "before the release", "after lunch", "by tomorrow", "next sprint", "once CI is green")
_STATEMENTS = (
    "The {thing} is failing again in staging.",
    "I pushed a fix for the {thing}.",
    "Can someone review the {thing} {when}?",
    "Latency on the {thing} is down {number}% since the last change.",
    "We should hold the {thing} until we hear back from {subject}.",
    "Does anyone know who owns the {thing} now?",
    "Rolled back the {thing} after {number} errors in five minutes.",
    "I wrote up three options for the {thing}.",
    "A customer asked about the {thing} on today's call.",
    "The {thing} needs a schema change first.",
    "Is the {thing} still planned for this quarter?",
    "Ticket {number} turned out to be the {thing} timing out.",
    "Moved the {thing} to the new cluster.",
    "About {number} accounts are still on the old {thing}.",
)
_FOLLOW_UPS = (
    "I'll take another look {when}.",
    "It only happens under load.",
    "No action needed from anyone else.",
    "Happy to pair on it {when}.",
    "My guess is a stale config value.",
    "The {subject} team has already signed off.",
    "Let me know if that breaks anything for you.",
    "Details are in the doc.",
    "That should save about {number} minutes a run.",
    "Not urgent, but it blocks the {subject} work.",
)


def chat_line(random: Random) -> str:
    """One to three sentences, about 18 tokens on average."""
    sentences = [random.choice(_STATEMENTS), *random.sample(_FOLLOW_UPS, random.choice((0, 0, 1, 1, 1, 1, 2)))]
    return " ".join(sentences).format(
        thing=f"{random.choice(SUBJECTS)} {random.choice(_THINGS)}",
        subject=random.choice(SUBJECTS),
        when=random.choice(_WHENS),
        number=random.randint(11, 95),
    )
