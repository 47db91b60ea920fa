"""The past of the agent, in lanes: goals, actions, replans and facts."""
