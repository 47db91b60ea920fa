// Stand-ins for the few types of Unity that the package uses. This is not Unity.

using System;
using System.Collections;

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

    public struct Vector2
    {
        public float x, y;

        public Vector2(float x, float y) => (this.x, this.y) = (x, y);
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);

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
