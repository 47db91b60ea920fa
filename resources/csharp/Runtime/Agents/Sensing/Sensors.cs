#nullable enable

using System;

namespace Goap.Internal
{
    /// <summary>A function of the game that sets facts every so many seconds.</summary>
    internal sealed class Sensor
    {
        public Sensor(string name, double every, Action<Agent> run, string[] facts) =>
            (Name, Every, Run, Facts) = (name, every, run, facts);

        public string Name { get; }
        public double Every { get; }
        public Action<Agent> Run { get; }
        public string[] Facts { get; }
    }

    /// <summary>Runs one agent's sensors: each in the agent's first tick, and then at its interval.</summary>
    internal struct SensorRunner
    {
        private const double Now = double.NegativeInfinity;

        private readonly (double Due, double? Ran)[] times;
        private double firstDue;

        public SensorRunner(int sensors) : this()
        {
            times = sensors == 0 ? Array.Empty<(double, double?)>() : new (double, double?)[sensors];
            MakeAllDue();
        }

        /// <summary>Returns when a sensor last ran outside its schedule.</summary>
        public double? LastUnscheduledRun(int sensor) => times[sensor].Ran;

        public void MakeDue(int sensor) => times[sensor].Due = firstDue = Now;

        public void MakeAllDue()
        {
            for (int at = 0; at < times.Length; at++) MakeDue(at);
        }

        public void RunDue(Agent agent, double t)
        {
            if (t < firstDue) return;
            for (int at = 0; at < times.Length; at++)
                if (t >= times[at].Due) Run(agent, agent.Brain.Sensors[at], ref times[at], t);
            firstDue = Timers.Never;
            foreach ((double due, _) in times) firstDue = Math.Min(firstDue, due);
        }

        private static void Run(Agent agent, Sensor sensor, ref (double Due, double? Ran) time, double t)
        {
            if (time.Due == Now && (sensor.Every > 0 || time.Ran == null))
            {
                time.Ran = t;
                agent.Observer?.SensorRan(agent, sensor);
            }
            time.Due = Timers.NextDue(t, sensor.Every, agent.Phase);
            using EventStream.WriterScope scope = agent.Crowd.Stream.Writing(sensor.Name);
            agent.Facts.IsSensing = true;
            try
            {
                sensor.Run(agent);
            }
            catch (Exception error)
            {
                throw CallbackException.From($"the sensor {sensor.Name}", error);
            }
            finally
            {
                agent.Facts.IsSensing = false;
            }
        }
    }
}
