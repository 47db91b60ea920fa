using Goap;
using UnityEngine;

/// <summary>Makes each child of this object a woodcutter, who walks between a tree and this object.</summary>
/// <remarks>Run `goap export woodcutter -o Assets/woodcutter.goap.json`, and drag that file onto Export.</remarks>
[RequireComponent(typeof(CrowdHost))]
public sealed class Camp : MonoBehaviour
{
    public TextAsset export;
    public Vector3 tree = new Vector3(6, 0, 4);
    public float speed = 4;

    private void Start()
    {
        CrowdHost host = GetComponent<CrowdHost>();
        Brain<Transform> brain = new Brain<Transform>(Domain.Load(export.text))
            .Perform("ChopWood", (worker, step) => Walk(worker, tree, step))
            .Perform("DeliverWood", (worker, step) => Walk(worker, transform.position, step))
            .SimulateTheRest();
        foreach (Transform worker in transform) host.Crowd.Add(brain, worker);

        host.Link?.Command("Break the axes", () =>
        {
            foreach (Agent agent in host.Crowd.Agents) agent["HasAxe"] = false;
        });
    }

    private StepStatus Walk(Transform worker, Vector3 place, Step step)
    {
        worker.position = Vector3.MoveTowards(worker.position, place, speed * (float)step.DeltaTime);
        return Vector3.Distance(worker.position, place) < 0.1f ? StepStatus.Success : StepStatus.Running;
    }
}
