#if UNITY_2021_3_OR_NEWER
#nullable enable

using UnityEngine;

namespace Goap
{
    /// <summary>Ticks a crowd in every frame. In the editor and in development builds, the studio can attach to it.</summary>
    [DefaultExecutionOrder(-100)]
    public sealed class CrowdHost : MonoBehaviour
    {
        /// <summary>What the studio may do besides watching. It is read when the component is enabled.</summary>
        public LinkControls allow;

        private bool ranInBackground;

        /// <summary>The crowd. Add your agents to it.</summary>
        public Crowd Crowd { get; } = new() { Log = (text, error) => Debug.LogError($"{text}\n{error}") };

        /// <summary>The link, for commands and markers. It is null in a release build, and while this is disabled.</summary>
        public StudioLink? Link { get; private set; }

        /// <summary>The seconds that this frame gave the crowd: scaled by the studio's speed, and 0 while it pauses.</summary>
        public float DeltaTime { get; private set; }

        private void OnEnable()
        {
            if (!Debug.isDebugBuild) return;
            Link = new StudioLink(Crowd, $"{Application.productName}: {name}", allow);

            // Otherwise the game would stop whenever the studio's window has the focus.
            (ranInBackground, Application.runInBackground) = (Application.runInBackground, true);
        }

        private void Update()
        {
            DeltaTime = Time.deltaTime * (float)(Link?.Speed ?? 1);
            Crowd.Tick(DeltaTime);
            if (Link?.IsPaused == true) DeltaTime = 0;
        }

        private void OnDisable()
        {
            if (Link == null) return;
            Link.Dispose();
            (Link, Application.runInBackground) = (null, ranInBackground);
        }
    }
}
#endif
