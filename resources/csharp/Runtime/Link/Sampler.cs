#if !GOAP_NO_LINK
#nullable enable

using System;

namespace Goap.Internal
{
    /// <summary>Samples a game's map markers, step progress and planning load; less often if it is large.</summary>
    internal sealed class Sampler : IMarkerMap
    {
        private const double IntervalSeconds = 0.03, MostCoordinate = 1e15;
        private const int ItemsPerTick = 96;

        private readonly ILinkedGame game;
        private readonly MessageBuffer sample = new();
        private (int Ticks, double Seconds, double Longest, long Expansions, int Waiting, int Searches, int Hits) load;
        private double sampleTime = double.NegativeInfinity;
        private bool isDrawing, hasWarned;

        /// <summary>The markers and progress values of the latest sample, less those of each tick since.</summary>
        private int unpaidItems;

        public Sampler(ILinkedGame game) => this.game = game;

        /// <summary>Returns true if it is time for a sample. Call it once in each tick.</summary>
        public bool IsDue(double speed, bool isPaused)
        {
            unpaidItems = Math.Max(unpaidItems - ItemsPerTick, 0);
            return isPaused ? game.Time != sampleTime
                : unpaidItems == 0 && game.Time - sampleTime > IntervalSeconds * speed;
        }

        public void CountPlanning(double seconds, long expansions, int waiting, int searches, int cacheHits) =>
            load = (load.Ticks + 1, load.Seconds + seconds, Math.Max(load.Longest, seconds),
                load.Expansions + expansions, Math.Max(load.Waiting, waiting), load.Searches + searches,
                load.Hits + cacheHits);

        /// <summary>Returns a new sample. The next call overwrites it.</summary>
        public MessageBuffer Take()
        {
            sample.Clear();
            (sampleTime, unpaidItems) = (game.Time, 0);
            JsonWriter json = sample.Begin("sample").Key("t").Value(sampleTime).Key("markers").BeginArray();
            DrawMarkers();
            json.EndArray().Key("progress").BeginObject();
            foreach (ILinkedAgent agent in game.Agents)
            {
                if (agent.Progress is not (>= 0 and var progress)) continue;
                json.Key(agent.Name).Value(Math.Round(Math.Min(progress, 1), 6));
                unpaidItems++;
            }
            json.EndObject();
            if (load.Ticks > 0)
            {
                json.Key("telemetry").BeginObject().Key("ticks").Value(load.Ticks).Key("seconds").Value(load.Seconds)
                    .Key("longest").Value(load.Longest).Key("expansions").Value(load.Expansions)
                    .Key("waiting").Value(load.Waiting).Key("searches").Value(load.Searches)
                    .Key("cache_hits").Value(load.Hits).EndObject();
            }
            load = default;
            sample.End();
            return sample;
        }

        public void Add(double x, double y, string? label, string? kind, string? agent, double targetX, double targetY)
        {
            if (!isDrawing || !IsPoint(x, y)) return;
            JsonWriter json = WritePoint(sample.Json.BeginObject().Key("position"), x, y);
            json.Key("label").Value(label ?? "").Key("kind").Value(kind ?? "");
            if (agent != null) json.Key("agent").Value(agent);
            if (IsPoint(targetX, targetY)) WritePoint(json.Key("target"), targetX, targetY);
            json.EndObject();
            unpaidItems++;
        }

        private static bool IsPoint(double x, double y) => Math.Abs(x) < MostCoordinate && Math.Abs(y) < MostCoordinate;

        private static JsonWriter WritePoint(JsonWriter json, double x, double y) =>
            json.BeginArray().Value(Math.Round(x, 6)).Value(Math.Round(y, 6)).EndArray();

        /// <summary>Asks the game for its markers. If it throws, those that it gave so far are kept.</summary>
        private void DrawMarkers()
        {
            isDrawing = true;
            try
            {
                game.DrawMarkers(this);
            }
            catch (Exception error)
            {
                if (!hasWarned) game.Warn($"drawing the markers threw, and its later errors are not reported: {error}");
                hasWarned = true;
            }
            isDrawing = false;
        }
    }
}
#endif
