#nullable enable

using System.Collections.Generic;
using System.Linq;

namespace Goap.Internal
{
    /// <summary>
    /// Finds where a game's code does not fit a domain. Each method yields one message for each mistake.
    /// </summary>
    internal static class WiringChecks
    {
        /// <summary>Finds names that the game's own domain lacks. A reload may remove them later.</summary>
        public static IEnumerable<string> UnknownNames(Wiring wiring)
        {
            Domain domain = wiring.Domain;
            foreach (string name in wiring.Code.Keys.Where(name => name != Wiring.OtherActions))
                if (!domain.Actions.Any(action => action.Name == name || action.Template == name))
                    yield return $"unknown action '{name}'";
            foreach (string name in FactsFromGame(wiring))
            {
                FactSpec? fact = domain.FindFact(name);
                if (fact == null) yield return $"unknown fact '{name}'";
                else if (fact.Belief != null) yield return $"'{name}' is a belief, so it cannot be bound or sensed";
            }
            foreach (Provider provider in wiring.Providers)
            {
                if (domain.FindKind(provider.Kind) == null) yield return $"unknown kind '{provider.Kind}'";
                else if (provider.User is string user
                    && !domain.Parameters.Any(each => each.Kind.Name == provider.Kind && each.Declaration.Name == user))
                    yield return $"no action or goal named '{user}' takes a {provider.Kind}";
            }
            foreach (string name in wiring.Callables.Keys.Except(domain.Callables.Select(each => each.Name)))
                yield return $"unknown callable '{name}'";
            foreach ((string name, bool isGoal, _) in wiring.Hooks)
                if (isGoal ? domain.FindGoal(name) == null : domain.FindAction(name) == null)
                    yield return $"unknown {(isGoal ? "goal" : "action")} '{name}'";
        }

        /// <summary>Finds what a domain needs, and the game has not given.</summary>
        public static IEnumerable<string> MissingCode(Wiring wiring, Domain domain)
        {
            foreach (string fact in wiring.SensedFacts(domain).Intersect(wiring.Bindings.Select(each => each.Fact)))
                yield return $"fact '{fact}' is bound, and also fed by a sensor or a memory";
            ActionSpec? going = domain.Actions.FirstOrDefault(action => action.Go);
            if (going != null && wiring.Locate == null && (wiring.Move != null || !wiring.Simulates))
                yield return $"action '{going}' has `go`, but the owner has no position; call Locate";
            if (wiring.Simulates) yield break;
            if (going != null && wiring.Move == null)
                yield return $"action '{going}' has `go`, but the owner cannot move; call Travel";
            foreach (ActionSpec action in domain.Actions.Where(action => wiring.CodeOf(action) == null))
                yield return $"action '{action}' has no code; call Perform or SimulateTheRest";
            foreach (TargetParameter each in domain.Parameters)
                if (!each.Kind.IsListed && wiring.ProviderOf(each.Kind.Name, each.Declaration.Name) == null)
                    yield return $"targets of the kind '{each.Kind}' have no provider; call Targets";
            foreach (CallableSpec callable in domain.Callables)
                if (callable.IsUsed && !wiring.Callables.ContainsKey(callable.Name))
                    yield return $"callable '{callable.Name}' has no function; call Callable";
        }

        /// <summary>Finds the facts that the game's code could no longer use after an edit.</summary>
        public static IEnumerable<string> IncompatibleFacts(Wiring wiring, Domain old, Domain edited)
        {
            var fromGame = new HashSet<string>(FactsFromGame(wiring));
            foreach (FactSpec before in wiring.HasNoGame ? Enumerable.Empty<FactSpec>() : old.Facts)
            {
                bool isClamped = fromGame.Contains(before.Name);
                FactSpec? after = edited.FindFact(before.Name);
                if (after == null && isClamped)
                    yield return $"fact '{before}' cannot be removed: the game binds or senses it";
                if (after != null && Narrowing(before, after, isClamped) is string change)
                    yield return $"fact '{before}' cannot {change} while the game runs; add another in its place";
            }
            foreach (CallableSpec before in wiring.Domain.Callables)
            {
                CallableSpec? after = edited.Callables.FirstOrDefault(each => each.Name == before.Name && each.IsUsed);
                if (after == null || !before.IsUsed || !wiring.Callables.ContainsKey(before.Name)) continue;
                if (after.Type!.Kind != before.Type!.Kind)
                    yield return $"the game has no callable {before.Name}() that gives {after.Type}";
                IEnumerable<string> kept = after.Reads.Select(fact => edited.Facts[fact].Name);
                foreach (string fact in before.Reads.Select(fact => wiring.Domain.Facts[fact].Name).Except(kept))
                    yield return $"{before.Name}() may read '{fact}', so that must stay among its `reads`";
            }
        }

        private static IEnumerable<string> FactsFromGame(Wiring wiring) =>
            wiring.Bindings.Select(binding => binding.Fact).Concat(wiring.Sensors.SelectMany(sensor => sensor.Facts));

        /// <summary>Describes an edit after which a fact cannot hold all its old values, or returns null.</summary>
        private static string? Narrowing(FactSpec before, FactSpec after, bool isClamped)
        {
            (FactType old, FactType now) = (before.Type, after.Type);
            if (before.Belief == null && after.Belief != null) return "become a belief";
            if (old.Kind != now.Kind && (old.Kind, now.Kind) != (FactKind.Int, FactKind.Float)) return $"become {now}";
            if (old.IsOptional && !now.IsOptional) return "stop being optional";
            if (old.Values.Except(now.Values).FirstOrDefault() is string value) return $"lose the value {value}";
            bool isRaised = !after.Min.IsNone && Arithmetic.IsLess(before.Lowest, after.Min);
            bool isLowered = !after.Max.IsNone && Arithmetic.IsLess(after.Max, before.Highest);
            return (isRaised || isLowered) && !isClamped ? "have a narrower range" : null;
        }
    }
}
