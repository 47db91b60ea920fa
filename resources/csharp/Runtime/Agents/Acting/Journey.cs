#nullable enable

using System;

namespace Goap.Internal
{
    /// <summary>Takes an agent to the target of a step with <c>go</c>, and keeps it there while it works.</summary>
    /// <remarks>A method returns false if the agent cannot get there. <see cref="Failure"/> then says why.</remarks>
    internal sealed class Journey
    {
        private const string Cannot = "cannot reach {1}: ";
        private const double Tolerance = 1e-6;

        /// <summary>
        /// An agent that moves but gets no nearer has this many times the patience of one that is stuck.
        /// </summary>
        private const int MostChecksOnADetour = 6;

        /// <summary>
        /// A longer path to a target within reach means that something, such as a wall, is in between.
        /// </summary>
        private const int LongestPathInReaches = 2;

        /// <summary>How often a target may get out of reach during the work.</summary>
        private const int MostEscapes = 3;

        private readonly Agent agent;
        private readonly Step step;
        private Position point, lastPosition; // Where the target was last seen, and the agent at the last check.
        private double nextCheck;
        private int escapes, checksLeft;
        private bool isSimulated, hasPoint, hasMoved;
        private bool follows; // The target has moved, so the agent follows it during the work too.
        private bool isMoving; // The game has been told to move the agent, and not yet to stop.

        public Journey(Agent agent, Step step) => (this.agent, this.step) = (agent, step);

        public bool IsTravelling { get; private set; }

        /// <summary>The shortest way to the target that has been measured since the agent set out.</summary>
        public double LeastDistance { get; private set; }

        public Detail Failure { get; private set; }

        private double Reach => agent.Domain.Travel.Reach;

        /// <summary>Starts to travel, unless the target is within reach.</summary>
        public bool Begin()
        {
            isSimulated = agent.Brain.Wiring.Move == null;
            (IsTravelling, hasPoint, follows, escapes) = (false, false, false, 0);
            return Locate() && (HasArrived(Reach) || SetOut());
        }

        /// <summary>
        /// Goes on towards the target for one tick. With no game, that is all the way, in a straight line.
        /// </summary>
        public bool Travel(double dt)
        {
            if (!Locate()) return false;
            double near = isSimulated ? 0 : Reach;
            StepStatus walk = HasArrived(near) ? StepStatus.Running : Move(dt);
            if (walk == StepStatus.Failure) return false;
            if (walk == StepStatus.Success || IsWithin(near))
            {
                step.Target = agent.ActivePlan.Targets.Refresh(agent.ActivePlan.Index);
                if (!Locate()) return false;
                if (walk == StepStatus.Success ? IsWithin(near) : HasArrived(near))
                {
                    IsTravelling = false;
                    if (!follows) StopMoving();
                    return true;
                }
                if (walk == StepStatus.Success && !hasMoved)
                    return Fail(Cannot + "the walk ended {3} away, but `reach` is {4}", Math.Round(Gap(), 2), near);
            }
            return agent.Crowd.Time < nextCheck || CheckProgress();
        }

        /// <summary>Follows the target during the work, and sets out again if it gets away.</summary>
        public bool StayInReach(double dt)
        {
            if (!Locate() || (follows && Move(dt) == StepStatus.Failure)) return false;
            return IsWithin(Reach)
                || (++escapes > MostEscapes ? Fail(Cannot + "it keeps getting out of reach") : SetOut());
        }

        public void End()
        {
            IsTravelling = false;
            StopMoving();
        }

        private static Position Towards(in Position start, in Position end, double length)
        {
            double gap = start.DistanceTo(end);
            if (gap <= length + Tolerance) return end;
            double x = start.X + (end.X - start.X) * length / gap, y = start.Y + (end.Y - start.Y) * length / gap;
            return start.HasZ || end.HasZ
                ? new Position(x, y, start.Z + (end.Z - start.Z) * length / gap)
                : new Position(x, y);
        }

        private void StopMoving()
        {
            if (!isMoving) return;
            isMoving = false;
            try
            {
                agent.Brain.Wiring.StopMoving?.Invoke(agent.Owner);
            }
            catch (Exception error)
            {
                agent.Warn("the end of a walk threw", error);
            }
        }

        private bool Fail(string format, double first = 0, double second = 0, object? part = null)
        {
            Failure = new Detail(format, part, first, second);
            return false;
        }

        private bool SetOut()
        {
            (IsTravelling, LeastDistance) = (true, double.PositiveInfinity);
            return CheckProgress();
        }

        private bool Locate()
        {
            if (step.Target!.Position is not Position now) return Fail(Cannot + "it has no position");
            hasMoved = hasPoint && !point.Equals(now);
            (point, hasPoint, follows) = (now, true, follows || hasMoved);
            return true;
        }

        private double Gap() => agent.Position.DistanceTo(point);

        private bool IsWithin(double length) => Gap() <= length + Tolerance;

        private bool HasArrived(double near) => IsWithin(near) && (agent.Brain.Wiring.Measure == null || IsWithin(0)
            || agent.Measure(agent.Position, point) <= near * LongestPathInReaches);

        /// <summary>Moves the agent for one tick. Success means that the game says it has arrived.</summary>
        private StepStatus Move(double dt)
        {
            if (isSimulated)
            {
                agent.SimulatedPosition = Towards(agent.Position, point, agent.Domain.Travel.Speed * dt);
                return StepStatus.Running;
            }
            (step.DeltaTime, isMoving) = (dt, true);
            using EventStream.WriterScope scope = agent.Crowd.Stream.Writing(step.Planned);
            try
            {
                StepStatus status = agent.Brain.Wiring.Move!(agent.Owner, step);
                if (status <= StepStatus.Success) return status;
                Fail(Cannot + "{2}", part: step.Reason ?? "the game reported failure");
            }
            catch (Exception error)
            {
                agent.Warn("the walk threw", error);
                Fail(Cannot + "{2}", part: CallbackException.From("the walk", error).Message);
            }
            return StepStatus.Failure;
        }

        /// <summary>Fails if there is no way, or the agent has got no nearer for too long.</summary>
        private bool CheckProgress()
        {
            (Position position, double patience) = (agent.Position, agent.Brain.Wiring.Patience);
            double length = agent.Measure(position, point), leastChange = Math.Max(Reach / 100, Tolerance);
            if (double.IsPositiveInfinity(length)) return Fail(Cannot + "there is no way");
            if (length < LeastDistance - leastChange)
                (LeastDistance, checksLeft) = (length, MostChecksOnADetour);
            else if (position.DistanceTo(lastPosition) < leastChange)
                return Fail(Cannot + "it has not moved for {3} s", patience);
            else if (--checksLeft == 0)
                return Fail(Cannot + "it has got no nearer for {3} s", patience * MostChecksOnADetour);
            (lastPosition, nextCheck) = (position, Timers.After(agent.Crowd.Time, patience));
            return true;
        }
    }
}
