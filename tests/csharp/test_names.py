"""The typed names that `goap export --csharp` writes compile, and lead back to the domain's own."""

import base64
import re

import goap
from goap.export.csharp_names import csharp_names
from goap.export.file import export_text
from tests.support import dotnet

AWKWARD = [
    *("class", "Class", "has axe", "has_axe", "HasAxe", "3 logs", "Facts", "Actions", "ToString"),
    *("дерево", "木", "किताब", "🪓", "🌲", 'say "hi" \\', "*/ // <b>", "a\u2028b", "x" * 600),
]
GAME = """
using System;
using System.Linq;
using System.Text;
using static Names;

static class Game
{
    static void Main(string[] files)
    {
        var domain = Goap.Domain.Load(System.IO.File.ReadAllText(files[0]));
        foreach (Type section in new[] { typeof(Facts), typeof(Actions), typeof(Goals) })
        {
            var names = section.GetFields().Select(field => $"{field.GetValue(null)}");
            var encoded = names.Select(Encoding.UTF8.GetBytes).Select(Convert.ToBase64String);
            Console.WriteLine(string.Join(" ", encoded));
        }
        Goap.Fact<Enums.Mood?> mood = Facts.Mood;
        Goap.AttributeName<long> logs = Attributes.Logs;
        Console.WriteLine($"{mood.Converter.ToValue(Enums.Mood.HasAxe)} {domain.Fact(mood).Index}");
        Console.WriteLine($"{domain.Kind(Kinds.OldTree)} {domain.Mode(Modes.Namespace)} {logs}");
    }
}
"""


def awkward_domain():
    builder = goap.DomainBuilder("awkward")
    builder.targets("old tree", goap.Target("oak", logs=2))
    for name in AWKWARD:
        fact = builder.fact(name, False)
        builder.action(name, effects=fact.set(True), target="old tree")
        builder.goal(name, wants=fact)
    builder.enum("mood", AWKWARD, optional=True)
    builder.mode("namespace")
    return builder.build()


@dotnet.needs_dotnet
def test_names_of_any_script_with_keywords_and_clashes_compile_and_stay_text(tmp_path):
    domain = awkward_domain()
    files = {"Names.cs": csharp_names(domain, "Names"), "Game.cs": GAME}
    for name, text in (files | {"export.json": export_text(domain)}).items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    game = dotnet.build_game(*(tmp_path / name for name in files))
    *sections, mood, others = dotnet.run("dotnet", game, tmp_path / "export.json").splitlines()
    names = [[base64.b64decode(each).decode() for each in line.split()] for line in sections]
    assert names == [[*domain.facts], [*domain.actions], [*domain.goals]]
    assert (mood, others) == (f"HasAxe {len(AWKWARD)}", "old tree namespace logs")


def test_an_identifier_never_passes_to_another_name():
    def identifiers(*names):
        builder = goap.DomainBuilder("camp")
        for name in names:
            builder.fact(name, False)
        return dict(re.findall(r'> (\S+) = new\("(.*?)"', csharp_names(builder.build(), "Camp")))

    assert identifiers("has axe") == {"HasAxe": "has axe"}
    assert identifiers("has axe", "has_axe") == identifiers("has_axe", "has axe")
    assert "HasAxe" not in identifiers("has axe", "has_axe")
    assert "किताब" in identifiers("किताब")
