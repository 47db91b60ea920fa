// Prints the bytes that a warm crowd allocates while it listens with no studio, and how many plans it made meanwhile.

using System;
using System.IO;
using Goap;

var crowd = new Crowd();
foreach (string file in args)
{
    Domain domain = Domain.Load(File.ReadAllText(file));
    for (int count = 0; count < 2; count++) crowd.Add(domain);
}
int plans = 0;
crowd.EventReported += happened => plans += happened.Kind == AgentEventKind.PlanStarted ? 1 : 0;
using var link = new StudioLink(crowd, "Listening", LinkControls.All);

var allocated = (Func<long>)Delegate.CreateDelegate(typeof(Func<long>), typeof(GC), "GetAllocatedBytesForCurrentThread");
while (crowd.Time < 3000) crowd.Tick(0.1);
plans = 0;
long bytes = allocated();
while (crowd.Time < 4000) crowd.Tick(0.1);
bytes = allocated() - bytes;
Console.WriteLine($"{bytes} {plans}");
