// Stand-ins for the few types of Unity that the package uses, and a player that sends their messages. This is not Unity.

using System;
using System.Collections;
using System.IO;
using System.Reflection;
using Goap;
using UnityEngine;

Debug.isDebugBuild = args[1] == "development";
var (host, worker) = (new CrowdHost(), new Transform());
var camp = new Camp { export = new TextAsset { text = File.ReadAllText(args[0]) }, sibling = host };
camp.transform.children.Add(worker);
Send(host, "OnEnable");
Send(camp, "Start");
for (int frame = 0; frame < 100; frame++) Send(host, "Update");
Console.Write($"{host.Crowd.Agents[0]["Deliveries"]} {host.Link != null} {Application.runInBackground} ");
Send(host, "OnDisable");
Console.Write(Application.runInBackground);

static void Send(object to, string message) =>
    to.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(to, null);

namespace UnityEngine
{
    public class MonoBehaviour
    {
        public string name = "Camp";
        public Transform transform = new();
        public object sibling;

        public T GetComponent<T>() => (T)sibling;
    }

    public class Transform : IEnumerable
    {
        public Vector3 position;
        public ArrayList children = new();

        public IEnumerator GetEnumerator() => children.GetEnumerator();
    }

    public struct Vector3
    {
        public Vector3(float x, float y, float z) { }

        public static Vector3 MoveTowards(Vector3 current, Vector3 target, float maxDistanceDelta) => target;

        public static float Distance(Vector3 a, Vector3 b) => 0;
    }

    public class TextAsset { public string text; }

    public class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }

    public class RequireComponent : Attribute { public RequireComponent(Type requiredComponent) { } }

    public static class Time { public static float deltaTime => 0.1f; }

    public static class Application
    {
        public static string productName => "Game";
        public static bool runInBackground { get; set; }
    }

    public static class Debug
    {
        public static bool isDebugBuild { get; set; }

        public static void LogError(object message) => Console.WriteLine(message);
    }
}
