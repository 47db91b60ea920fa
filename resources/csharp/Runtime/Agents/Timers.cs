#nullable enable

using System;

namespace Goap.Internal
{
    /// <summary>Repeating timers, whose phases spread the agents' work over frames. Times are in seconds.</summary>
    internal static class Timers
    {
        public const double Never = double.PositiveInfinity;

        /// <summary>The rounding error to ignore, so that ten ticks of 0.1 s make one second.</summary>
        public const double Tolerance = 1e-6;

        /// <summary>The time between tests of other goals that have no plan, or read a callable or targets.</summary>
        public const double PollSeconds = 0.1;

        /// <summary>Up to this many targets are cheap enough to read as often as any other input.</summary>
        public const int FewTargets = 100;

        private const double SecondsPerTarget = 2.5e-4;
        private static readonly double GoldenRatio = (Math.Sqrt(5) - 1) / 2;

        public static bool IsDuration(double seconds) => seconds is >= 0 and < Never;

        public static double After(double t, double seconds) => Numbers.RoundToSix(t + seconds);

        /// <summary>Returns the nth agent's offset, from 0 to 1 of an interval. Offsets spread evenly.</summary>
        public static double PhaseOf(long serial) => serial * GoldenRatio % 1;

        /// <summary>Returns the first time after <paramref name="t"/> at which a repeating timer fires.</summary>
        public static double NextDue(double t, double every, double phase) => every == 0
            ? BitConverter.Int64BitsToDouble(BitConverter.DoubleToInt64Bits(t) + 1)
            : Numbers.RoundToSix((Math.Floor(t / every - phase + Tolerance) + 1 + phase) * every);

        /// <summary>Returns the least time between two checks that each read this many targets.</summary>
        public static double PollInterval(int targets) => targets <= FewTargets ? 0 : targets * SecondsPerTarget;
    }

    /// <summary>A wait that doubles with each failure, from 1 to 8 seconds. The default has had no failure.</summary>
    internal struct Backoff
    {
        private const int MostDoublings = 3;

        public double Since, Until;
        public int Failures;

        /// <summary>Counts a failure and starts the wait. The first <paramref name="free"/> cause none.</summary>
        public void Fail(double t, int free = 0, double scale = 1)
        {
            int doublings = Math.Min(Failures++ - free, MostDoublings);
            (Since, Until) = (t, Timers.After(t, doublings < 0 ? 0 : (1 << doublings) * scale));
        }
    }

    /// <summary>
    /// Spaces out the checks of goals that have no plan, where targets make them slow. The default does not.
    /// </summary>
    internal readonly struct RetryThrottle
    {
        private const int ChecksPerBackoff = 4;

        private readonly double until;
        private readonly ulong outline;

        /// <summary>Creates the delay after a check. It grows with the back-off.</summary>
        public RetryThrottle(CompiledBrain brain, PendingSelection check, in Backoff retry, double t) : this()
        {
            if (check.TargetCount <= Timers.FewTargets && !brain.MovesOrChangesTargets) return;
            double wait = Math.Max(Timers.PollSeconds, Timers.PollInterval(check.TargetCount));
            until = Timers.After(t, Math.Max(wait, (retry.Until - retry.Since) / ChecksPerBackoff));
            outline = brain.HashOutline(check.Decision.State);
        }

        public bool Delays(Agent agent, double t) => t < until && agent.Brain.HashOutline(agent.Facts.State) == outline;
    }
}
