"""The runtime: agents that sense, choose, plan, act and report, a tick at a time."""
