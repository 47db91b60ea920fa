// What an engine would give the two games: files, a frame loop, and characters that walk.

using System;
using System.Globalization;
using System.IO;
using System.Threading;
using System.Threading.Tasks;
using Goap;

static class Engine
{
    const int FramesPerSecond = 30;

    public static Domain Load(string name) =>
        Domain.Load(File.ReadAllText(Path.Combine(AppContext.BaseDirectory, $"{name}.goap.json")));

    /// <summary>Plays until Enter is pressed; or, given a number, for that many seconds of game time at once.</summary>
    public static void Play(Crowd crowd, StudioLink link, string[] arguments, Action<double> update = null)
    {
        bool isLive = arguments.Length == 0;
        double end = isLive ? double.PositiveInfinity : double.Parse(arguments[0], CultureInfo.InvariantCulture);
        Task enter = isLive ? Task.Run(() => Console.ReadLine()) : Task.Delay(Timeout.Infinite);
        if (isLive) Console.WriteLine("Attach with `goap-studio --attach`. Press Enter to quit.");
        while (crowd.Time < end && !enter.IsCompleted)
        {
            double deltaTime = link.Speed / FramesPerSecond;
            crowd.Tick(deltaTime); // Also while paused, so that the link is served.
            if (!link.IsPaused) update?.Invoke(deltaTime);
            if (isLive) Thread.Sleep(1000 / FramesPerSecond);
        }
    }
}

class Walker
{
    public string Name;
    public Position Position;
    public double Speed = 4;

    /// <summary>Walks in a straight line for one frame, and returns true on arrival.</summary>
    public bool WalkTo(Position place, double deltaTime)
    {
        double distance = Position.DistanceTo(place), share = Speed * deltaTime / distance;
        Position = distance <= Speed * deltaTime
            ? place
            : new Position(Position.X + share * (place.X - Position.X), Position.Y + share * (place.Y - Position.Y));
        return Position.Equals(place);
    }
}
