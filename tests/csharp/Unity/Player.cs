// Sends Unity's messages to the host component and the sample.

using System;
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
