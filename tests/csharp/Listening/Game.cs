// Opens a link in the middle of its agents' plans, and serves it until its input ends. Then it prints the bytes that
// the warm crowd allocates with no studio, and how many plans it made meanwhile.

using System;
using System.IO;
using System.Threading.Tasks;
using Goap;

var crowd = new Crowd();
foreach (string file in args)
{
    Domain domain = Domain.Load(File.ReadAllText(file));
    for (int count = 0; count < 2; count++) crowd.Add(domain);
}
int plans = 0;
crowd.EventReported += happened => plans += happened.Kind == AgentEventKind.PlanStarted ? 1 : 0;
while (crowd.Time < 3) crowd.Tick(0.1);
using var link = new StudioLink(crowd, "Listening", LinkControls.SetFact | LinkControls.PushDomain);
while (crowd.Time < 20) crowd.Tick(0.1);
Console.WriteLine("listening");
for (Task input = Task.Run(() => Console.ReadLine()); !input.Wait(2);) crowd.Tick(0);

var allocated = (Func<long>)Delegate.CreateDelegate(typeof(Func<long>), typeof(GC), "GetAllocatedBytesForCurrentThread");
while (crowd.Time < 3000) crowd.Tick(0.1);
plans = 0;
long bytes = allocated();
while (crowd.Time < 4000) crowd.Tick(0.1);
bytes = allocated() - bytes;
Console.WriteLine($"{bytes} {plans}");
