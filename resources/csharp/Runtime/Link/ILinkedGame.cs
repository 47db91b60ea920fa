#nullable enable

using System.Collections.Generic;

namespace Goap.Internal
{
    /// <summary>What the link reads from a game, whichever planner it has.</summary>
    internal interface ILinkedGame
    {
        /// <summary>The game's time in seconds. It never decreases.</summary>
        double Time { get; }

        /// <summary>The agents that exist now. Their names differ.</summary>
        IReadOnlyList<ILinkedAgent> Agents { get; }

        /// <summary>Draws the world. It is called only while a studio is attached.</summary>
        void DrawMarkers(IMarkerMap map);

        /// <summary>Tells the game's programmer that one of the game's functions threw.</summary>
        void Warn(string warning);
    }

    /// <summary>A game that the studio can change. To refuse a request, throw a GoapException.</summary>
    internal interface IControlledGame : ILinkedGame
    {
        /// <summary>Sets a fact that each of these agents has.</summary>
        void SetFact(IReadOnlyList<ILinkedAgent> agents, string fact, JsonNode value);

        void Replan(ILinkedAgent agent);

        /// <summary>Reloads an exported domain, in place of the one with its own name or with another.</summary>
        void PushDomain(string export, string? replaces);
    }

    /// <summary>What the link reads from an agent.</summary>
    internal interface ILinkedAgent
    {
        string Name { get; }
        ILinkedDomain Domain { get; }

        /// <summary>How far the running step has got, from 0 to 1, or null.</summary>
        double? Progress { get; }

        /// <summary>Writes the keys of a snapshot, except t, agent, event and domain.</summary>
        void WriteSnapshot(JsonWriter json);

        bool TryGetFact(string name, out Value value);
    }

    /// <summary>What the link reads from a domain. It never changes, and each client gets it once.</summary>
    internal interface ILinkedDomain
    {
        bool HasAction(string name);
        bool HasGoal(string name);

        /// <summary>Writes the domain as the JSON of a domain file.</summary>
        void WriteDocument(JsonWriter json);
    }
}
